// Promoting and rolling back, and their record.

import { path, post } from "../shared/api.js";
import { joined, modelName, when } from "../shared/format.js";
import { Ask, Field, Opens } from "../shared/forms.js";
import { html, useRef } from "../shared/preact.js";
import { toast } from "../shared/toast.js";
import { Notice, Panel } from "../shared/widgets.js";

function Move({ title, send, needsReason, changed, close, children }) {
  async function act({ reason }) {
    try {
      toast(`${modelName((await send(reason || null)).version)} is the champion`);
    } finally {
      changed();
    }
  }
  return html`<${Ask} title=${title} act=${act} onClose=${close}>
    ${children}
    <${Field} label=${needsReason ? "Reason" : "Reason, for the record (optional)"}><input name="reason" autofocus autocomplete="off" required=${needsReason} maxlength="1000" /><//>
  <//>`;
}

export function Promote({ version, passed, changed }) {
  const send = (reason) => post(path`models/${version}/promote`, { reason });
  const dialog = (close) => html`<${Move} title="Promote ${modelName(version).toLowerCase()}" send=${send} needsReason=${!passed} changed=${changed} close=${close}>
    ${passed ? html`<p>It will rank every search within seconds.</p>` : html`<${Notice} tone="warn" text="It did not pass the gate, so serving it needs a reason." />`}
  <//>`;
  return html`<${Opens} look="small" aria-label="Promote ${modelName(version)}" dialog=${dialog}>Promote<//>`;
}

export function RollBack({ models, changed }) {
  return models.rollback_to && html`<${Opens} dialog=${(close) => html`<${RollBackDialog} models=${models} changed=${changed} close=${close} />`}>Roll back<//>`;
}

function RollBackDialog({ models, changed, close }) {
  // As of its opening: if a colleague moves the champion meanwhile, the server refuses.
  const { champion, rollback_to: target } = useRef(models).current;
  const [from, to] = [modelName(champion), modelName(target.version)];
  return html`<${Move} title="Roll back to ${to.toLowerCase()}" send=${(reason) => post("rollback", { champion, reason })} changed=${changed} close=${close}>
    <p>${from} stops serving, and ${to.toLowerCase()} ranks every search within seconds.</p>
    ${!target.passed && html`<${Notice} tone="warn" text="${to} did not pass the gate. It served only because somebody overrode that." />`}
  <//>`;
}

export function Moves({ moves }) {
  const row = ({ at, action, previous, version, by, reason }) => html`<li>
    <strong>${action === "promote" ? "Promoted" : "Rolled back"}: ${modelName(previous)} → ${modelName(version)}</strong>
    <p class="facts">${joined(when(at), by)}</p>
    ${reason && html`<p class="text" dir="auto">${reason}</p>`}
  </li>`;
  return moves.length > 0 && html`<${Panel} title="Promotions and rollbacks"><ol class="rows moves">${moves.toReversed().map(row)}</ol><//>`;
}
