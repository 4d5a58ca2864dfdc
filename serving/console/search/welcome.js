// What Search shows before the first search.

import { get } from "../api.js";
import { h } from "../dom.js";
import { button, icon, state } from "../widgets.js";

export function welcome(change) {
  const element = state(
    "Who are you looking for?",
    "Type a title and a few skills, paste a job description, or pick a stored job. What you then shortlist, reject and hire teaches the ranking.",
    button("", () => change({}), "Browse everyone"),
  );
  const offer = (job) => button("", () => change({ job }), icon("job"), h("span.cut", job.title));
  get("jobs?limit=3").then(
    (jobs) => element.querySelector(".row").prepend(...jobs.map(offer)),
    () => {}, // only suggestions: a search will say what is wrong
  );
  return element;
}
