// Records that could not be processed: viewed, replayed or dismissed.

import { get, post } from "../shared/api.js";
import { count, joined, when } from "../shared/format.js";
import { Ask, Dialog, Opens } from "../shared/forms.js";
import { useAction, useLoad } from "../shared/loading.js";
import { html } from "../shared/preact.js";
import { toast } from "../shared/toast.js";
import { Button, Loaded, Notice, Panel, Problem, State, prose } from "../shared/widgets.js";

const REFRESH_MS = 5000;

export const topicName = (topic) => topic.split(".").at(-1);

export function DeadLetters() {
  const list = useLoad(() => get("dead-letters"), [], { every: REFRESH_MS });
  const replay = useAction(async (ids) => {
    const { sent, left } = await post("dead-letters/replay", { ids });
    const reasons = [...new Set(Object.values(left))];
    toast(`Sent ${count(sent.length)} again.`, reasons.length > 0 && prose(` Not ${count(Object.keys(left).length)}: ${reasons[0]}`));
    await list.refresh();
  });
  const dismissing = (letter) => (close) => html`<${Ask} title="Dismiss this dead letter" submit="Dismiss" act=${() => post("dead-letters/dismiss", { ids: [letter.id] }).then(list.refresh)} onClose=${close}>
    <p>It leaves this list and is never replayed. Whatever it said has to be sent anew from its source.</p>
  <//>`;
  const row = (letter) => html`<li class="line" key=${letter.id} aria-label=${letter.key}>
    <div><p>${prose(letter.reason)}</p><p class="facts">${joined(when(letter.at), topicName(letter.topic), letter.key)}</p></div>
    <div class="row whole">
      <${Opens} look="small" dialog=${(close) => html`<${Letter} ...${letter} close=${close} />`}>View<//>
      <${Button} look="small" busy=${replay.busy} onClick=${() => replay.run([letter.id])}>Replay<//>
      <${Opens} look="small" dialog=${dismissing(letter)}>Dismiss<//>
    </div>
  </li>`;
  const show = ({ total, letters }) => {
    if (!total) return html`<${State} title="No dead letters" text="A record that cannot be processed will wait here with its reason." />`;
    const rest = total > letters.length && html`<p class="muted padded">${prose(`These are the newest ${letters.length}. \`talentloop dead-letters list\` shows more.`)}</p>`;
    return html`<ul class="rows">${letters.map(row)}</ul>${rest}`;
  };
  const all = list.data?.total > 0 && html`<${Button} look="small" busy=${replay.busy} onClick=${() => replay.run(null)}>Replay all ${count(list.data.total)}<//>`;
  return html`<${Panel} look="letters" title="Dead letters" aside=${all}><${Problem} error=${replay.error} /><${Loaded} from=${list} what="The dead letters" show=${show} /><//>`;
}

function Letter({ id, reason, value, encoding, hidden, cut, close }) {
  return html`<${Dialog} title="Dead letter ${id}" onClose=${close}>
    <p>${prose(reason)}</p>
    ${cut && html`<${Notice} tone="warn" text="The record was too large to keep whole. This is its beginning." />`}
    ${encoding !== "utf-8" && html`<p class="muted">It is not text, so it is shown in base64.</p>`}
    ${value ? html`<pre>${value}</pre>` : html`<p class="muted">${hidden ? "It is about someone who was erased, so its text is hidden." : "It is empty."}</p>`}
  <//>`;
}
