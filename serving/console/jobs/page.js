// The Jobs page.

import { amend, link } from "../shared/address.js";
import { html } from "../shared/preact.js";
import { Icon } from "../shared/widgets.js";
import { JobList, referenceOf } from "./list.js";
import { Pipeline } from "./pipeline.js";

export function JobsPage({ params }) {
  if (params.id) return html`<${Pipeline} key=${params.id} ...${params} />`;
  const { text = "", closed } = params;
  const tab = (words, value) => html`<a href=${link("jobs", { text, closed: value })} aria-current=${Boolean(closed) === Boolean(value) ? "true" : null}>${words}</a>`;
  const row = (job) => html`<div class="line">
    <div><a class="title" dir="auto" href=${link("jobs", { id: job.id })}>${job.title}</a><p class="facts">${referenceOf(job)}</p></div>
    ${!job.closed && html`<a class="button small" href=${link("search", { job_id: job.id })} aria-label="Find people for ${job.title}">Find people</a>`}
  </div>`;
  return html`<div class="page stack narrow">
    <header><h1>Jobs</h1></header>
    <div class="box" role="search">
      <${Icon} name="search" />
      <input aria-label="Find a job" placeholder="Title or id" autocomplete="off" maxlength="200" value=${text} onInput=${(event) => amend({ text: event.target.value }, { replace: true })} />
    </div>
    <nav class="tabs" aria-label="Which jobs">${tab("Open")}${tab("Closed", "1")}</nav>
    <section class="panel" aria-label="Jobs"><${JobList} text=${text} closed=${Boolean(closed)} row=${row} /></section>
  </div>`;
}
