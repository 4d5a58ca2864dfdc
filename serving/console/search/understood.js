// What the query was read as, for the recruiter to correct.

import { h } from "../dom.js";
import { capital } from "../format.js";
import { button, field } from "../widgets.js";
import { tokens } from "./tokens.js";

const LEVELS = ["intern", "junior", "mid", "senior", "lead", "manager", "director", "executive"];

export function understoodPanel(changed) {
  let preferences;
  const set = (name) => (value) => changed((preferences = { ...preferences, [name]: value }));
  const levels = [h("option", { value: "" }, "Any"), LEVELS.map((value) => h("option", { value }, capital(value)))];
  const inputs = {
    title: h("input", { type: "text", placeholder: "Any" }),
    seniority: h("select", levels),
    years: h("input", { type: "number", min: 0, max: 80, step: "any", placeholder: "Any" }),
  };
  for (const [name, input] of Object.entries(inputs)) {
    const value = () => (name === "years" ? Number(input.value) : input.value.trim()) || null;
    input.addEventListener("change", () => input.reportValidity() && set(name)(value()));
  }
  const skills = tokens("Add a preferred skill", "Add", set("skills"));
  const keywords = tokens("Add a keyword", "Add", set("keywords"));
  const keywordCount = h("summary");
  const more = h("details.keywords", keywordCount, keywords.element);
  const reset = button(".link", () => changed(null), "Undo my edits");
  const element = h(
    "section.understood.panel",
    { hidden: true, "aria-label": "Understood as" },
    h("header", h("h2", "Understood as"), h("span.muted", "These order people and exclude nobody. Edit any."), reset),
    h(
      "div.parts",
      field("Title", inputs.title),
      field("Level", inputs.seniority),
      field("Years", inputs.years),
      h("div.field", h("span", "Skills"), skills.element),
    ),
    more,
  );

  function show(shown, edited) {
    preferences = shown;
    element.hidden = !shown;
    if (!shown) return;
    for (const [name, input] of Object.entries(inputs)) {
      if (input !== document.activeElement) input.value = shown[name] ?? "";
    }
    skills.show(shown.skills);
    keywords.show(shown.keywords);
    keywordCount.textContent = `Keywords (${shown.keywords.length})`;
    more.hidden = !shown.keywords.length;
    reset.hidden = !edited;
  }

  return { element, show };
}
