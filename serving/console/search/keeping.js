// What outlasts a search: a job with its pipeline, and a saved search.

import { carryOver } from "../decisions/stages.js";
import { useJob } from "../jobs/list.js";
import { savedSearchesChanged } from "../saved/page.js";
import { go, link } from "../shared/address.js";
import { post } from "../shared/api.js";
import { capital } from "../shared/format.js";
import { Ask, Field, Opens } from "../shared/forms.js";
import { html } from "../shared/preact.js";
import { caller } from "../shared/session.js";
import { toast } from "../shared/toast.js";
import { about } from "./query.js";

export function Keeping({ query: { sort, ...query }, answer }) {
  const job = useJob(query.job_id);
  const role = answer.query.requirements?.find((one) => one.kind === "role" && one.need !== "exclude")?.any_of[0];
  const named = (label, name) => html`<${Field} label=${label}><input name="name" required autofocus autocomplete="off" maxlength="200" defaultValue=${capital(name ?? "")} /><//>`;

  async function makeJob({ name }) {
    const made = await post("jobs", { title: name, search: query });
    const left = await carryOver(about(query), made.id);
    go("search", { job_id: made.id, sort });
    toast(`${made.title} is a job now.`, left.length > 0 && ` Decide again on ${left.map((one) => one.name).join(", ")}: that was not saved.`);
  }

  async function save({ name }) {
    await post("saved-searches", { name, search: query, actor: caller.get().name });
    savedSearchesChanged();
    toast(`Saved. New people who meet it will show under Saved.`);
  }

  const making = (close) => html`<${Ask} title="Make a job from this search" submit="Make the job" act=${makeJob} onClose=${close}>
    <p>It keeps these requirements and filters, and the decisions that you made here. Your colleagues see it too.</p>${named("Job title", role)}
  <//>`;
  const saving = (close) => html`<${Ask} title="Save this search" submit="Save" act=${save} onClose=${close}>
    <p>Each new or changed profile is checked against its musts and filters, and listed if it meets them.</p>${named("Name", job?.title ?? query.text?.slice(0, 200) ?? role)}
  <//>`;
  return html`<div class="keeping">
    ${query.job_id
      ? html`<p>Decisions go to the pipeline of <a href=${link("jobs", { id: query.job_id })}>${job?.title ?? "this job"}</a>${job?.closed && ", which is closed"}.</p>`
      : html`<p>No list is kept until this search is a job.</p>`}
    <div class="row">
      ${!query.job_id && html`<${Opens} look="small" icon="job" dialog=${making}>Make a job<//>`}
      <${Opens} look="small" icon="bell" dialog=${saving}>Save search<//>
    </div>
  </div>`;
}
