// One job's pipeline. A person who is decided on stays in place until the list is opened again, so that
// nothing moves under the pointer and the decision can be undone where it was made.

import { STAGES, learning, recall, saved, stageOf } from "../decisions/stages.js";
import { PersonDrawer } from "../people/drawer.js";
import { Card } from "../search/card.js";
import { useShortcuts } from "../search/keyboard.js";
import { link } from "../shared/address.js";
import { download, get, path, post } from "../shared/api.js";
import { count, nameOf } from "../shared/format.js";
import { Ask, Opens } from "../shared/forms.js";
import { useAction, useEvery, useLoad, usePages } from "../shared/loading.js";
import { html } from "../shared/preact.js";
import { caller } from "../shared/session.js";
import { Badge, Button, Loaded, More, Notice, Problem, State } from "../shared/widgets.js";
import { isMadeHere } from "./list.js";

const COLLEAGUES_MS = 10_000;
/** Counting reads all of a job's feedback, so a longer pipeline's tabs follow less often. Its cards do not. */
const COUNTED_EACH_TIME = 500;
const PAGE = 20;
const ORDER = "Those who came furthest are first. Applicants are ranked by how well they fit the job.";

const everyone = (counts = {}) => Object.values(counts).reduce((sum, people) => sum + people, 0);

/** Decisions move people out of their place, so the next page starts early and drops those already shown. */
async function nextPage(jobId, stage, shown = []) {
  const learn = learning();
  const known = new Set(shown.map((one) => one.candidate_id));
  const unmoved = shown.filter((one) => stageOf({ id: one.candidate_id, jobId }) === one.stage).length;
  const limit = shown.length ? 2 * PAGE : PAGE;
  for (let offset = Math.max(0, unmoved - PAGE); ; offset += limit) {
    const { people, more, ranked } = await get(path`jobs/${jobId}/pipeline`, { stage, offset, limit });
    people.forEach(({ candidate_id: id, stage, by, at, reason }) => learn({ id, jobId }, { stage, by, at, reason }));
    const items = people.filter((one) => !known.has(one.candidate_id));
    if (items.length || !more) return { items, more, ranked, stage, shown: [...shown, ...items] };
  }
}

export function Pipeline({ id, stage, person }) {
  const overview = useLoad(() => get(path`jobs/${id}/pipeline`, { limit: 0 }));
  useEvery(COLLEAGUES_MS * Math.ceil(Math.max(1, everyone(overview.data?.counts)) / COUNTED_EACH_TIME), overview.refresh);
  const people = usePages((_, last) => nextPage(id, stage, last?.shown), [stage]);
  const decisions = saved.use();
  useLoad(() => overview.data && overview.refresh(), [decisions]);
  useEvery(COLLEAGUES_MS, () => recall(id, people.items.map((one) => one.candidate_id)).catch(() => {}));
  useShortcuts();

  const subjectOf = (member) => ({ id: member.candidate_id, name: nameOf(member), jobId: id });
  const card = (member, index) => html`<li key=${member.candidate_id}>
    <${Card} rank=${people.data.stage === "apply" && index + 1} subject=${subjectOf(member)} result=${member.result} person=${{ location: { city: member.city }, ...member.result?.profile, ...member }} />
  </li>`;
  const empty = html`<${State} title="Nobody here yet" text="People appear when they apply, and when you or a colleague decide on them." />`;
  const list = () => (people.items.length ? html`<ol class="cards">${people.items.map(card)}</ol>` : empty);
  const opened = people.items.find((one) => one.candidate_id === person);
  const show = ({ job, counts }) => html`
    <${Heading} job=${job} changed=${overview.refresh} />
    <${StageTabs} id=${id} stage=${stage} counts=${counts} />
    <section class="results" aria-label="People" aria-busy=${people.busy}>
      <h2 class="muted order">${stage === "apply" ? "Ranked by how well they fit the job." : stage ? "The latest first." : ORDER}</h2>
      ${people.data?.ranked === false && html`<${Notice} tone="warn" text="Applicants cannot be ranked just now, so the latest come first." />`}
      <${Loaded} from=${people} what="The pipeline" show=${list} />
      <${More} next=${people.next} />
    </section>`;
  return html`<div class="page stack narrow">
    <${Loaded} from=${overview} what="The job" show=${show} />
    ${person && html`<${PersonDrawer} key=${person} id=${person} subject=${opened && subjectOf(opened)} />`}
  </div>`;
}

function Heading({ job, changed }) {
  const exporting = useAction(() => download(path`jobs/${job.id}/pipeline.csv`, `${job.title.slice(0, 80)} pipeline.csv`));
  const closable = !job.closed && (isMadeHere(job) || caller.get().role === "admin");
  const closing = (close) => html`<${Ask} title="Close ${job.title}" submit="Close the job" act=${() => post(path`jobs/${job.id}/close`).then(changed)} onClose=${close}>
    <p>It moves to the closed jobs. Its pipeline stays, and decisions in it can still be changed.</p>
  <//>`;
  return html`
    <header>
      <div class="row"><h1 dir="auto">${job.title}</h1>${job.closed && html`<${Badge}>Closed<//>`}</div>
      <div class="row">
        ${closable && html`<${Opens} look="quiet" dialog=${closing}>Close the job<//>`}
        <${Button} icon="down" busy=${exporting.busy} onClick=${exporting.run}>Export CSV<//>
        ${!job.closed && html`<a class="button primary" href=${link("search", { job_id: job.id })}>Find people</a>`}
      </div>
    </header>
    <${Problem} error=${exporting.error} />`;
}

function StageTabs({ id, stage, counts }) {
  const tab = (name, words, people) => html`<a key=${words} href=${link("jobs", { id, stage: name })} aria-current=${name === stage ? "true" : null}>${words} <span class="tally">${count(people)}</span></a>`;
  const named = Object.entries(STAGES).filter(([name]) => name !== "contact" || counts.contact > 0 || stage === name);
  return html`<nav class="tabs" aria-label="Stages">
    ${tab(undefined, "Everyone", everyone(counts))}${named.map(([name, words]) => tab(name, words, counts[name]))}
  </nav>`;
}
