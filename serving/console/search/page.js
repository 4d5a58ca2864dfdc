// The Search page. The address is the truth: every control changes it, and is drawn from it.

import { recall } from "../decisions/stages.js";
import { PersonDrawer } from "../people/drawer.js";
import { go } from "../shared/address.js";
import { post } from "../shared/api.js";
import { nameOf } from "../shared/format.js";
import { useEvery, usePages } from "../shared/loading.js";
import { html, useRef, useState } from "../shared/preact.js";
import { caller } from "../shared/session.js";
import { Box } from "./box.js";
import { ActiveFilters } from "./active.js";
import { FACETS, Filters } from "./filters.js";
import { useShortcuts } from "./keyboard.js";
import { Keeping } from "./keeping.js";
import { about, fromParams, keepingCorrections, tidy, toParams } from "./query.js";
import { Requirements } from "./requirements.js";
import { Results } from "./results.js";
import { Welcome } from "./welcome.js";

const COLLEAGUES_MS = 10_000;

async function search(query, cursor) {
  const answer = await post("search", { ...(cursor ? { cursor } : { ...query, facets: FACETS }), explain: true, actor: caller.get().name });
  const ids = answer.results.map((result) => result.candidate_id);
  // Marks that cannot be read now come with the next look, and a decision is checked against the server's anyway.
  if (query.job_id) await recall(query.job_id, ids).catch(() => {});
  const subject = (result) => ({ id: result.candidate_id, name: nameOf(result), jobId: query.job_id, searchId: answer.search_id, about: about(query) });
  return { answer, query, items: answer.results.map((result) => ({ result, subject: subject(result) })), more: answer.cursor };
}

export function SearchPage({ params }) {
  const query = fromParams(params);
  const asked = Boolean(params.everyone) || Object.keys(query).length > 0;
  const [round, setRound] = useState(0);
  const found = usePages((_, last) => asked && search(query, last?.more), [asked, query, round]);
  const answer = found.data?.answer;
  const [box, changes] = [useRef(null), useRef(0)];
  const shownJob = found.data?.query?.job_id;
  useEvery(shownJob && COLLEAGUES_MS, () => recall(shownJob, found.items.map((hit) => hit.subject.id)).catch(() => {}));
  useShortcuts(box);

  async function change(parts) {
    const turn = ++changes.current;
    const typed = { ...query, text: box.current.value.trim() };
    const next = "requirements" in parts ? { ...typed, ...parts } : await keepingCorrections(query, tidy({ ...typed, ...parts }));
    if (turn !== changes.current) return;
    if (asked && JSON.stringify(tidy(next)) === JSON.stringify(query)) setRound(round + 1);
    go("search", toParams(next));
  }

  // A job is a search of its own: what was typed or filtered for someone else must not steer it.
  const pickJob = (job) => ((box.current.value = ""), box.current.dispatchEvent(new Event("input")), go("search", { job_id: job.id }));
  const setFilters = (filters) => change({ filters });
  const hit = found.items.find(({ subject }) => subject.id === params.person);
  return html`<div class="search">
    <h1 class="hidden">Search</h1>
    <${Box} input=${box} query=${query} asked=${asked} change=${change} pickJob=${pickJob} />
    <div class="columns">
      <${Filters} query=${query} facets=${answer?.facets} onChange=${setFilters} />
      <div class="found">
        ${asked && (answer || query.requirements) && html`<${Requirements} query=${query} answer=${answer} busy=${found.busy} onChange=${(requirements) => change({ requirements })} />`}
        <${ActiveFilters} filters=${query.filters} ofJob=${answer?.job_filters} onChange=${setFilters} />
        ${answer && html`<${Keeping} query=${query} answer=${answer} />`}
        ${asked ? html`<${Results} found=${found} query=${query} change=${change} />` : html`<${Welcome} browse=${() => change({})} pickJob=${pickJob} />`}
      </div>
    </div>
    ${params.person && html`<${PersonDrawer} id=${params.person} subject=${hit?.subject} key=${params.person} />`}
  </div>`;
}
