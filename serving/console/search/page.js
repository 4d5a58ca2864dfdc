// The Search page. `query` is the truth: every control changes it through `change`, and is redrawn from it.

import { post, turns } from "../api.js";
import { fill, h } from "../dom.js";
import { searchBox } from "./box.js";
import { Feedback } from "./feedback.js";
import { FACETS, filterPanel } from "./filters.js";
import { shortcuts } from "./keyboard.js";
import { resultList } from "./results.js";
import { understoodPanel } from "./understood.js";
import { welcome } from "./welcome.js";

const BLANK = { text: "", job: null, description: "", like: [], preferences: null, filters: {} };
const WHAT_IS_WANTED = ["text", "job", "description", "like"];

export function searchPage(caller) {
  let query = BLANK;
  const start = turns();
  const feedback = new Feedback(caller.name);
  const box = searchBox(change);
  const understood = understoodPanel((preferences) => change({ preferences }));
  const filters = filterPanel((filters) => change({ filters }));
  const results = resultList({
    feedback,
    nextPage: (cursor) => post("search", { cursor, explain: true, actor: caller.name }),
    moreLike: (person) => change({ like: [...query.like.filter((one) => one.id !== person.id), person] }),
    again: () => run(query),
  });

  function change(changes) {
    const next = { ...query, text: box.input.value.trim(), ...changes };
    // Edits to how one query was understood must not outlive that query.
    if (wanted(next) !== wanted(query)) next.preferences = null;
    return run(next);
  }

  async function run(next) {
    const current = start();
    query = next;
    box.show(query);
    filters.show(query.filters);
    results.waiting();
    try {
      const [answer] = await Promise.all([
        post("search", {
          text: query.text || null,
          job_id: query.job?.id,
          job_description: query.description || null,
          like: query.like.length ? query.like.map((person) => person.id) : null,
          preferences: query.preferences,
          filters: query.filters,
          facets: FACETS,
          explain: true,
          actor: caller.name,
        }),
        query.job && feedback.recall(query.job.id),
      ]);
      if (!current()) return;
      understood.show(answer.query.preferences, Boolean(query.preferences));
      filters.show(query.filters, answer);
      const narrowed = Object.keys(query.filters).length > 0;
      results.show(answer, { jobId: query.job?.id, about: wanted(query) }, narrowed && (() => change({ filters: {} })));
    } catch (error) {
      if (!current()) return;
      if (!query.preferences) understood.show(null);
      results.fail(error);
    }
  }

  box.show(query);
  filters.show(query.filters);
  fill(results.element, welcome(change));
  const found = h("div.found", understood.element, filters.active, results.element);
  return {
    element: h("div.search", h("h1.hidden", "Search"), box.element, h("div.columns", found, filters.element)),
    shown: () => query === BLANK && box.input.focus(),
    pressed: shortcuts(box.input, results.element, feedback),
  };
}

const wanted = (query) => JSON.stringify(WHAT_IS_WANTED.map((part) => query[part]));
