// A whole profile.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { ago, place, plural } from "../format.js";
import { failed, loading } from "../widgets.js";

export function profile(id) {
  const element = h("div.profile.stack");

  async function load() {
    fill(element, loading("Loading the profile…"));
    try {
      fill(element, sections(await get(`candidates/${encodeURIComponent(id)}/profile`)));
    } catch (error) {
      fill(element, failed("The profile cannot be shown", error, error.code === "not_found" ? null : load));
    }
  }

  load();
  return element;
}

function sections(person) {
  const facts = Object.entries({
    Title: person.title,
    Location: [place(person.location), person.location?.remote && "open to remote"].filter(Boolean).join(" · "),
    Experience: person.years_experience != null && plural(person.years_experience, "year"),
    Languages: person.languages.join(", "),
    "May work in": person.work_authorization.join(", "),
    Clearances: person.clearances.join(", "),
    "Available from": person.available_from,
    "Last active": person.last_active && ago(person.last_active),
    Id: person.id,
  });
  return [
    h("dl.pairs", facts.map(([label, value]) => value && [h("dt", label), h("dd", value)])),
    person.skills.length > 0 && h("section", h("h3", "Skills"), h("div.row", person.skills.map((skill) => h("span.chip.fixed", skill)))),
    person.summary && h("section", h("h3", "Summary"), h("p.text", { dir: "auto" }, person.summary)),
    person.experience.length > 0 && h("section", h("h3", "Experience"), h("ol.jobs", person.experience.map(job))),
  ];
}

function job({ title, company, start, end, description }) {
  const period = (start || end) && `${start?.slice(0, 7) ?? "?"} to ${end?.slice(0, 7) ?? "now"}`;
  return h(
    "li",
    h("strong", title),
    h("p.muted", [company, period].filter(Boolean).join(" · ")),
    description && h("p.text", { dir: "auto" }, description),
  );
}
