// The list of results, a page at a time.

import { fill, h } from "../dom.js";
import { count, modelName, plural } from "../format.js";
import { button, failed, loading, notice, state } from "../widgets.js";
import { card } from "./card.js";

const DEGRADED = {
  outcomes: "past outcomes",
  vector: "search by meaning",
  l2: "the reranker",
  llm: "the language model",
  paging: "further pages",
  decision_log: "its record for training",
  champion: "the newest model",
};

export function resultList({ feedback, nextPage, moreLike, again }) {
  const element = h("section.results", { "aria-label": "Results" });
  let cards = [];
  feedback.changed = () => cards.forEach((one) => one.refresh());

  function settle(...content) {
    element.ariaBusy = "false";
    fill(element, content);
  }

  function waiting() {
    element.ariaBusy = "true";
    if (!element.querySelector(".card")) fill(element, loading("Searching…"));
  }

  function show(first, context, clearFilters) {
    cards = [];
    if (!first.results.length) return settle(nobody(first, clearFilters));
    const list = h("ol.cards");
    const foot = h("div.foot");

    function add(page) {
      const hit = (result, index) => ({ result, rank: cards.length + index + 1, searchId: page.search_id, answer: first, ...context });
      const fresh = page.results.map((result, index) => card(hit(result, index), feedback, moreLike));
      cards.push(...fresh);
      list.append(...fresh.map((one) => h("li", one.element)));
      const shown = `${count(cards.length)} of ${count(first.ranked)} shown`;
      fill(foot, page.cursor && button(".more", () => more(page.cursor), "Show more"), h("span.muted", shown));
      return fresh;
    }

    async function more(cursor) {
      fill(foot, loading("Loading more…", 1));
      try {
        const page = await nextPage(cursor);
        if (list.isConnected) add(page)[0]?.element.focus();
      } catch (error) {
        const lapsed = error.code === "expired";
        fill(foot, failed("No more could be loaded", error, lapsed ? again : () => more(cursor)));
      }
    }

    add(first);
    const lacking = first.degraded.map((part) => DEGRADED[part] ?? part).join(", ");
    settle(summary(first), lacking && notice("warn", `This search was answered without ${lacking}. Health says which service is down.`), list, foot);
    if (scrollY > element.offsetTop) scrollTo(0, 0);
  }

  const fail = (error) => settle(failed("The search failed", error, ["invalid", "not_found"].includes(error.code) ? null : again));
  return { element, waiting, show, fail };
}

function summary({ total, ranked, model, timings_ms: timings }) {
  const of = total > ranked && h("span.muted", ` of ${count(total)} eligible`);
  return h(
    "div.summary",
    h("p", { role: "status" }, h("strong", `${plural(ranked, "person", "people")} ranked`), of),
    h("p.muted", `${modelName(model)} · ${Math.round(timings.total)} ms`),
  );
}

function nobody({ query, job_filters: ofJob }, clearFilters) {
  if (clearFilters) {
    const advice = "Filters are strict: someone whose value is unknown does not pass. Remove one, or clear them.";
    return state("Nobody passes these filters", advice, button("", clearFilters, "Clear filters"));
  }
  if (ofJob) return state("Nobody passes this job's filters", "Loosen them in your ATS, or search without the job.");
  const load = "`talentloop import FILE` loads people.";
  if (!query.text) return state("There is nobody to show yet", load);
  return state("Nobody found", `Quotes, AND, + and fields are strict: try plain words. If the pool is empty, ${load}`);
}
