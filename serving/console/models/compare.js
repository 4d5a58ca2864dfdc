// Two versions side by side on one query.

import { post, turns } from "../api.js";
import { fill, h } from "../dom.js";
import { modelName, nameOf, plural } from "../format.js";
import { badge, failed, field, form, loading, panel, state } from "../widgets.js";

const [SHOWN, FETCHED] = [10, 100];

export function comparison(caller) {
  const start = turns();
  const text = h("input", { type: "text", required: true, placeholder: "senior data engineer" });
  const sides = [h("select"), h("select")];
  const outcome = h("div", h("p.muted.padded", "Type a query to see whom each version puts first."));
  const controls = form(".compare.padded", compare, field("Query", text), field("Left", sides[0]), field("Right", sides[1]), h("button.primary", "Compare"));
  const element = panel("Side by side", null, controls, outcome);
  element.hidden = true;

  async function compare() {
    const current = start();
    const search = { text: text.value, size: FETCHED, explore: false, actor: caller.name };
    fill(outcome, h("div.padded", loading("Ranking with both…", 1)));
    try {
      const [left, right] = await Promise.all(sides.map((side) => post(`models/${side.value}/search`, search)));
      if (!current()) return;
      if (!left.results.length && !right.results.length) fill(outcome, state("Nobody found", "Try plainer words."));
      else fill(outcome, h("div.halves", column(left, right), column(right, left)));
    } catch (error) {
      if (current()) fill(outcome, failed("The comparison failed", error, compare));
    }
  }

  function offer({ versions, champion, challenger }) {
    const all = [...versions.map((one) => one.version), "0"];
    const defaults = [champion, challenger ?? all.find((version) => version !== champion)];
    element.hidden = all.length < 2;
    sides.forEach((side, index) => {
      const chosen = side.value || defaults[index];
      if (!element.hidden) fill(side, all.map((value) => h("option", { value, selected: value === chosen }, modelName(value))));
    });
  }

  return { element, offer };
}

function column(own, other) {
  const theirs = new Map(other.results.map((result, index) => [result.candidate_id, index]));
  const row = (result, index) => {
    const { title, years_experience: years } = result.profile;
    const facts = [title, years != null && plural(years, "year")].filter(Boolean).join(" · ");
    return h("li", h("span.rank", index + 1), h("div", h("strong", nameOf(result)), h("p.muted", facts)), shift(index, theirs.get(result.candidate_id), other.model));
  };
  return h("section.padded", h("h3", modelName(own.model)), h("ol.ranking", own.results.slice(0, SHOWN).map(row)));
}

function shift(here, there, version) {
  const elsewhere = `in ${modelName(version).toLowerCase()}`;
  if (there === undefined) return badge("good", `Beyond ${FETCHED} ${elsewhere}`);
  if (there === here) return badge("plain", "Same");
  return badge(there > here ? "good" : "warn", `#${there + 1} ${elsewhere}`);
}
