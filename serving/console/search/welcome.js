// What Search shows before the first search.

import { ImportButton } from "../people/upload.js";
import { get } from "../shared/api.js";
import { useLoad } from "../shared/loading.js";
import { html } from "../shared/preact.js";
import { Button, State } from "../shared/widgets.js";

export function Welcome({ browse, pickJob }) {
  // Only suggestions: a search will say what is wrong.
  const { data: jobs = [] } = useLoad(() => get("jobs", { limit: 3 }));
  const text = "Describe them in a sentence, paste a job description, or pick a job. What you then shortlist, reject and hire teaches the ranking.";
  return html`<div class="welcome">
    <${State} title="Who are you looking for?" text=${text}>
      ${jobs.map((job) => html`<${Button} icon="job" onClick=${() => pickJob(job)}><span class="cut">${job.title}</span><//>`)}
    <//>
    <div class="row"><${Button} look="quiet" icon="search" onClick=${browse}>Browse everyone<//><${ImportButton} look="quiet" /></div>
  </div>`;
}
