// The four ways to say who is wanted: words, a job, a description, and example people.

import { JobPicker, useJob } from "../jobs/list.js";
import { get, path } from "../shared/api.js";
import { nameOf } from "../shared/format.js";
import { Dialog, Field, Form, Opens, useDraft } from "../shared/forms.js";
import { useLoad } from "../shared/loading.js";
import { html, useLayoutEffect } from "../shared/preact.js";
import { Button, Chip, Icon } from "../shared/widgets.js";
import { Help } from "./help.js";
import { goToFilters, goToResults } from "./keyboard.js";

export function Box({ input, query, asked, change, pickJob }) {
  const [text, setText] = useDraft(query.text ?? "");
  // Held here, so that closing its dialog loses nothing.
  const [description, setDescription] = useDraft(query.job_description ?? "");
  const job = useJob(query.job_id);
  useLayoutEffect(() => void (asked || input.current.focus()), [asked]);

  function describe(close) {
    const use = () => (close(), change({ job_description: description.trim() }));
    const keyDown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && use();
    return html`<${Dialog} title="Search with a job description" onClose=${close}>
      <${Form} look="stack" onSubmit=${use}>
        <${Field} label="Job description">
          <textarea rows="14" autofocus placeholder="Paste the posting as it is." value=${description} onInput=${(event) => setDescription(event.target.value)} onKeyDown=${keyDown}></textarea>
        <//>
        <div class="row end"><${Button} look="primary" type="submit">Search with it<//></div>
      <//>
    <//>`;
  }

  const example = (id) => html`<${Example} key=${id} id=${id} onRemove=${() => change({ like: query.like.filter((one) => one !== id) })} />`;
  return html`<div class="asking" role="search">
    <${Form} look="box" onSubmit=${() => change({})}>
      <${Icon} name="search" />
      <input ref=${input} type="text" enterkeyhint="search" aria-label="Search people" placeholder="A title, a sentence or a boolean string" autocomplete="off" spellcheck=${false} value=${text} onInput=${(event) => setText(event.target.value)} />
      <${Button} look="primary" type="submit">Search<//>
    <//>
    <div class="row ways">
      <${Button} look="skip" onClick=${goToFilters}>Go to the filters<//>
      <${Button} look="skip" onClick=${goToResults}>Go to the results<//>
      <${Opens} look="quiet" icon="job" dialog=${(close) => html`<${JobPicker} onPick=${pickJob} close=${close} />`}>Pick a job<//>
      <${Opens} look="quiet" icon="page" dialog=${describe}>Description<//>
      <div class="row sources">
        ${query.job_id && html`<${Chip} label="Job: ${job?.title ?? query.job_id}" onRemove=${() => change({ job_id: null, requirements: null, filters: { ...query.filters, applied: undefined } })} />`}
        ${query.job_description && html`<${Chip} label="Description: ${query.job_description.slice(0, 60)}" onRemove=${() => change({ job_description: null })} />`}
        ${query.like?.map(example)}
      </div>
      <${Opens} look="quiet last help-button" icon="keys" dialog=${(close) => html`<${Help} close=${close} />`}>Help<//>
    </div>
  </div>`;
}

/** Only the id is in the address, so the browser's history keeps no name. */
function Example({ id, onRemove }) {
  const { data } = useLoad(() => get(path`candidates/${id}/profile`));
  return html`<${Chip} label="Like ${nameOf(data ?? { id })}" onRemove=${onRemove} />`;
}
