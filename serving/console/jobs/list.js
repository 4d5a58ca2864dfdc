// Finding a job, on the Jobs page and from Search.

import { get, path } from "../shared/api.js";
import { Dialog, Field, Form } from "../shared/forms.js";
import { useAction, useLoad, usePages, useSettled } from "../shared/loading.js";
import { html, useState } from "../shared/preact.js";
import { Button, Loaded, More, Problem, State } from "../shared/widgets.js";

const PAGE = 20;

export const isMadeHere = (job) => job.id.startsWith("desk-");
/** An id from the ATS tells jobs of one title apart. Ours means nothing to a recruiter. */
export const referenceOf = (job) => (isMadeHere(job) ? "Made from a search" : job.id);

export function useJob(id) {
  const { data } = useLoad(() => id && get(path`jobs/${id}/summary`), [id]);
  return data?.id === id ? data : null;
}

/** `row(job)` draws each. */
export function JobList({ text, closed = false, row }) {
  const settled = useSettled(text);
  const load = async (offset) => {
    const jobs = await get("jobs", { text: settled, closed, offset, limit: PAGE + 1 });
    return { items: jobs.slice(0, PAGE), more: jobs.length > PAGE };
  };
  const jobs = usePages(load, [settled, closed]);
  const advice = settled ? "Try fewer words of its title, or its id." : "Jobs come from your applicant tracking system, and you can make one from any search.";
  const none = html`<${State} title="No ${closed ? "closed" : "open"} job found" text=${advice} />`;
  const show = () => (jobs.items.length ? html`<ul class="rows" aria-busy=${jobs.busy}>${jobs.items.map((job) => html`<li key=${job.id}>${row(job)}</li>`)}</ul>` : none);
  return html`<${Loaded} from=${jobs} what="The jobs" show=${show} /><${More} next=${jobs.next} label="Show more jobs" />`;
}

export function JobPicker({ onPick, close }) {
  const [text, setText] = useState("");
  const pick = (job) => (close(), onPick(job));
  // Asked afresh, since the list may still show the answer to fewer letters.
  const first = useAction(async () => (await get("jobs", { text, limit: 1 })).forEach(pick));

  function arrows(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    const stops = [...event.currentTarget.querySelectorAll("input, button")];
    stops[stops.indexOf(document.activeElement) + step]?.focus();
    event.preventDefault();
  }

  const row = (job) => html`<${Button} look="quiet choice" onClick=${() => pick(job)}><span class="cut">${job.title}</span><span class="muted cut">${referenceOf(job)}</span><//>`;
  return html`<${Dialog} title="Search for a job" onClose=${close}>
    <div class="stack picker" onKeyDown=${arrows}>
      <${Form} onSubmit=${first.run}>
        <${Field} label="Title or id"><input autofocus autocomplete="off" maxlength="200" value=${text} onInput=${(event) => setText(event.target.value)} /><//>
      <//>
      <${Problem} error=${first.error} />
      <${JobList} text=${text} row=${row} />
    </div>
  <//>`;
}
