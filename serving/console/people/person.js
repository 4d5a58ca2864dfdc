// A person: how to reach them, their history with you, the jobs that suit them, and their profile.

import { DecisionButtons, DecisionLine, reasonInWords } from "../decisions/buttons.js";
import { STAGES, learning, saved } from "../decisions/stages.js";
import { Ticks } from "../search/card.js";
import { link } from "../shared/address.js";
import { get, path } from "../shared/api.js";
import { capital, joined, nameOf, place, plural, when } from "../shared/format.js";
import { useLoad } from "../shared/loading.js";
import { html, useRef } from "../shared/preact.js";
import { Badge, Loaded, Notice } from "../shared/widgets.js";
import { PossibleDuplicates } from "./duplicates.js";
import { Profile } from "./profile.js";

const JOBS_OFFERED = 5;

/** The API ranks every open job. One that they do not qualify for is worth a look only in their own line of work. */
const isInReach = ({ qualified, criteria }) => qualified !== false || criteria.some((one) => one.kind === "title" && one.need !== "exclude" && one.met);

export function usePerson(id) {
  const profile = useLoad(() => get(path`candidates/${id}/profile`), [id]);
  return { id, profile, name: profile.data && nameOf(profile.data) };
}

/** `subject` is the search or the job from which they were opened, if any. */
export function Person({ person: { id, name, profile }, subject }) {
  const show = (person) => html`<div class="person">
    <div class="stack lead">
      <${Contact} person=${person} />
      ${subject && html`<div class="deciding"><${DecisionButtons} subject=${subject} /><${DecisionLine} subject=${subject} /></div>`}
      <${PossibleDuplicates} person=${person} />
    </div>
    <div class="stack with-us"><${Jobs} id=${id} name=${name} decidedAbove=${subject?.jobId} offLimits=${person.do_not_contact || person.consent_lapsed} /></div>
    <${Profile} person=${person} />
  </div>`;
  return html`<${Loaded} from=${profile} what="The profile" show=${show} />`;
}

function Contact({ person }) {
  const { title, location, years_experience: years, emails, phones } = person;
  const barred = person.do_not_contact ? "They asked not to be contacted." : person.consent_lapsed && `Their consent ran out on ${person.consent_until}.`;
  const reach = (scheme, shown, target) => (barred ? html`<span class="muted">${shown}</span>` : html`<a href="${scheme}:${target}">${shown}</a>`);
  return html`
    <div>
      <p class="headline" dir="auto">${title}</p>
      <p class="muted">${joined(place(location), location?.remote && "Open to remote", years != null && `${plural(Math.round(years), "year")} of experience`)}</p>
      <p class="row reach">
        ${emails.map((email) => reach("mailto", email, encodeURIComponent(email).replace("%40", "@")))}
        ${phones.map((phone) => reach("tel", phone, phone.replace(/[^\d+]/g, "")))}
      </p>
    </div>
    ${barred && html`<${Notice} tone="bad" text="Do not contact. ${barred} Searches leave them out." />`}`;
}

function Jobs({ id, name, decidedAbove, offLimits }) {
  const history = useLoad(async () => {
    const learn = learning();
    const { jobs } = await get(path`candidates/${id}/history`);
    jobs.forEach(({ job, stage, by, at, reason }) => learn({ id, jobId: job.id }, { stage, by, at, reason }));
    return jobs;
  }, [saved.use()]);
  const suited = useLoad(() => (offLimits ? { results: [] } : get(path`candidates/${id}/jobs`, { limit: JOBS_OFFERED })));

  // A job keeps its place when a decision is made or undone, so that its buttons stay under the pointer.
  const listed = useRef(null);
  if (history.data) listed.current ??= history.data.map((entry) => entry.job);
  const known = (job) => listed.current?.some((one) => one.id === job.id);
  const past = (job) => html`<${JobRow} key=${job.id} job=${job} id=${id} name=${name} decidedAbove=${decidedAbove}><${Steps} steps=${history.data.find((entry) => entry.job.id === job.id)?.steps ?? []} /><//>`;
  const offered = ({ results }) => {
    const fresh = results.map((one) => ({ ...one, id: one.job_id })).filter((job) => !known(job) && isInReach(job));
    const row = (job) => html`<${JobRow} key=${job.id} job=${job} id=${id} name=${name} decidedAbove=${decidedAbove}><${Ticks} criteria=${job.criteria} /><//>`;
    return fresh.length ? html`<ul class="job-rows">${fresh.map(row)}</ul>` : html`<p class="muted">No other open job suits them now.</p>`;
  };
  return html`
    <section aria-label="History">
      <h2>History with you</h2>
      <${Loaded} from=${history} what="Their history" show=${() => (listed.current.length ? html`<ul class="job-rows">${listed.current.map(past)}</ul>` : html`<p class="muted">Not considered for a job yet.</p>`)} />
    </section>
    ${!offLimits && html`<section aria-label="Suitable jobs"><h2>Open jobs that suit them</h2><${Loaded} from=${suited} what="The jobs" show=${offered} /></section>`}`;
}

function JobRow({ job, id, name, decidedAbove, children }) {
  const subject = { id, name: `${name} for ${job.title}`, jobId: job.id };
  return html`<li>
    <div class="row"><a class="title" dir="auto" href=${link("jobs", { id: job.id })}>${job.title}</a>${job.closed && html`<${Badge}>Closed<//>`}</div>
    ${children}
    ${job.id !== decidedAbove ? html`<${DecisionButtons} subject=${subject} /><${DecisionLine} subject=${subject} />` : html`<p class="facts">The job that you are deciding on, above.</p>`}
  </li>`;
}

function Steps({ steps }) {
  const step = ({ action, by, at, reason }) => html`<li>${joined(STAGES[action] ?? capital(action), by, when(at), reason && reasonInWords(reason))}</li>`;
  return steps.length > 1 && html`<details class="steps"><summary>${steps.length} steps</summary><ol>${steps.map(step)}</ol></details>`;
}
