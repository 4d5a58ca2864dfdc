// One person among the results.

import { fill, h } from "../dom.js";
import { ago, capital, nameOf, place, plural } from "../format.js";
import { button, dialog, icon } from "../widgets.js";
import { DONE } from "./feedback.js";
import { profile } from "./profile.js";
import { why } from "./why.js";

const ACTIONS = { shortlist: "star", reject: "cross", hire: "check" };
const VERDICTS = { true: ["met", "check", "Met"], false: ["unmet", "minus", "Not met"], null: ["unknown", "unknown", "Unknown"] };

export function card(hit, feedback, moreLike) {
  const { result } = hit;
  const name = nameOf(result);
  const buttons = Object.keys(ACTIONS).map((action) => [
    action,
    button(`.${action}`, () => feedback.toggle(hit, action), { "aria-keyshortcuts": action[0] }),
  ]);

  function open() {
    feedback.opened(hit);
    dialog(".side", name, profile(result.candidate_id));
  }

  const quotes = result.evidence.filter((quote) => quote.field !== "title");
  const title = result.evidence.find((quote) => quote.field === "title");
  const element = h(
    "article.card",
    { tabindex: -1, "aria-label": `${hit.rank}. ${name}` },
    h("span.rank", hit.rank),
    h(
      "div.who",
      h("h3", button(".bare.name", open, { dir: "auto" }, name)),
      h("p.role", { dir: "auto" }, title?.text === result.profile.title ? marked(title) : result.profile.title, result.profile.company && h("span.muted", ` at ${result.profile.company}`)),
      h("p.facts", facts(result.profile).map((fact) => h("span", fact))),
    ),
    h("div.actions", buttons.map(([, one]) => one)),
    h(
      "div.proof",
      result.criteria.length > 0 && h("ul.criteria", result.criteria.map(criterion)),
      quotes.length > 0 && h("dl.evidence", quotes.map((quote) => [h("dt", source(quote.field)), h("dd", { dir: "auto" }, marked(quote))])),
      !quotes.length && result.profile.skills.length > 0 && h("dl.evidence", h("dt", "Skills"), h("dd", result.profile.skills.join(", "))),
      h(
        "div.row.links",
        button(".link", () => dialog(".side", `Why is ${name} number ${hit.rank}?`, why(hit)), { "aria-keyshortcuts": "w" }, "Why this rank?"),
        button(".link", () => moreLike({ id: result.candidate_id, name }), { "aria-keyshortcuts": "m" }, "More like this"),
      ),
    ),
  );

  function refresh() {
    const standing = feedback.on(hit);
    element.classList.toggle("rejected", Boolean(standing.reject));
    for (const [action, one] of buttons) {
      one.setAttribute("aria-pressed", Boolean(standing[action]));
      fill(one, icon(ACTIONS[action]), standing[action] ? DONE[action] : capital(action));
    }
  }

  refresh();
  return { element, refresh };
}

function facts({ location, years_experience: years, last_active: active }) {
  return [place(location), location?.remote && "Open to remote", years != null && plural(years, "year"), active && `Active ${ago(active)}`].filter(Boolean);
}

function criterion({ kind, wanted, met }) {
  const [tone, picture, verdict] = VERDICTS[met];
  const label = { years: `${wanted}+ years`, seniority: `${capital(wanted)} level` }[kind] ?? wanted;
  return h(`li.${tone}`, { title: `${capital(kind)}: ${verdict.toLowerCase()}` }, icon(picture), h("span.hidden", `${verdict}: `), h("span.cut", label));
}

const source = (field) => (field.startsWith("experience") ? "Experience" : capital(field));

/** Spans count code points, where JavaScript's strings count UTF-16 units. */
function marked({ text, spans }) {
  const points = [...text];
  const cut = (start, end) => points.slice(start, end).join("");
  const parts = spans.map(([start, end], index) => [cut(spans[index - 1]?.[1] ?? 0, start), h("mark", cut(start, end))]);
  return [parts, cut(spans.at(-1)?.[1] ?? 0)];
}
