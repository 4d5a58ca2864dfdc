// The list of results, a page at a time.

import { count, plural } from "../shared/format.js";
import { Opens, Select } from "../shared/forms.js";
import { html, useLayoutEffect, useRef } from "../shared/preact.js";
import { Button, Failed, Loading, More, Notice, State } from "../shared/widgets.js";
import { Card } from "./card.js";
import { Why } from "./why.js";

const DEGRADED = {
  outcomes: "past outcomes",
  vector: "search by meaning",
  l2: "the closer reading of the top profiles",
  llm: "the language model",
  paging: "further pages",
  decision_log: "its record for training",
  champion: "the newest model",
};
const SORTS = { best: "Best match", recent: "Recently active" };

export function Degraded({ parts }) {
  const lacking = parts.map((part) => DEGRADED[part] ?? part).join(", ");
  return lacking && html`<${Notice} tone="warn" text="This search was answered without ${lacking}. Filters held, but the order may differ from usual." />`;
}

export function Results({ found, query, change }) {
  const { data, error, busy, items } = found;
  const clear = query.filters && html`<${Button} onClick=${() => change({ filters: {} })}>Clear filters<//>`;
  let content = html`<${Loading} rows="3" label="Searching…" />`;
  if (error) content = html`<${Failed} title="The search did not work" error=${error} retry=${found.reload}>${!error.passing && clear}<//>`;
  else if (items.length) content = html`<${List} found=${found} query=${query} change=${change} />`;
  else if (data && !busy) content = html`<${State} title="Nobody found" text=${whyNobody(data)}>${clear}<//>`;
  return html`<section class="results" aria-label="Results" aria-busy=${busy} tabindex="-1">${data && html`<${BoxReading} box=${data.answer.box} />`}${content}</section>`;
}

function whyNobody({ answer, query }) {
  if (answer.notes.length) return answer.notes;
  if (query.filters || answer.job_filters) return "Filters are strict: someone whose value is unknown does not pass.";
  return answer.box ? "Quotes, AND and fields are strict. Try plain words." : "There is nobody here yet. Drop résumé files on this page to add them.";
}

function BoxReading({ box }) {
  if (!box) return null;
  return [box.required && html`<p class="read-as muted">Read as <code>${box.required}</code></p>`, box.unused.map((text) => html`<${Notice} tone="warn" text=${text} />`)];
}

function List({ found: { data, items, next, reload }, query, change }) {
  const { answer } = data;
  const [list, drawn] = [useRef(null), useRef({})];
  useLayoutEffect(() => {
    // After "Show more" the focus goes to the first new person, and after a new search the page to its top.
    if (drawn.current.data === data) list.current.querySelectorAll(".card")[drawn.current.people]?.focus();
    else if (list.current.getBoundingClientRect().top < 0) scrollTo(0, 0);
    drawn.current = { data, people: items.length };
  }, [data, items.length]);

  const moreLike = (id) => change({ like: [...new Set([...(query.like ?? []), id])] });
  const card = ({ result, subject }, index) => html`<li key=${subject.id}>
    ${result.qualified === false && items[index - 1]?.result.qualified && html`<p class="divide">From here on, people miss a must or do not show it</p>`}
    <${Card} rank=${index + 1} result=${result} person=${result.profile} subject=${subject}>
      <${Opens} look="link" aria-keyshortcuts="Alt+W" dialog=${(close) => html`<${Why} result=${result} answer=${answer} rank=${index + 1} close=${close} />`}>Why this rank?<//>
      <${Button} look="link" aria-keyshortcuts="Alt+M" onClick=${() => moreLike(subject.id)}>More like this<//>
    <//>
  </li>`;
  return html`
    <div class="summary">
      <h2 aria-live="polite">${plural(answer.total, "person", "people")}${answer.total > answer.ranked && html`<span class="muted"> · the best ${count(answer.ranked)} are ranked</span>`}</h2>
      <${Select} aria-label="Sort by" options=${SORTS} value=${query.sort ?? "best"} onChange=${(sort) => change({ sort: sort === "best" ? null : sort })} />
    </div>
    <${Degraded} parts=${answer.degraded} />
    ${answer.qualified !== 0 && answer.notes.map((text) => html`<${Notice} text=${text} />`)}
    <ol class="cards" ref=${list}>${items.map(card)}</ol>
    <${More} next=${next.error?.code === "expired" ? { ...next, load: reload } : next} label=${next.error?.code === "expired" ? "Search again" : "Show more"} />`;
}
