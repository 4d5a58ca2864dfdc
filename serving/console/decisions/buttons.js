// The buttons that decide on a person, and the line that says who decided, when and why.

import { ago, when } from "../shared/format.js";
import { Dialog, Field, Form, Opens } from "../shared/forms.js";
import { html } from "../shared/preact.js";
import { caller } from "../shared/session.js";
import { Button } from "../shared/widgets.js";
import { STAGES, decide, isDecision, undo, useStage } from "./stages.js";

const BUTTONS = {
  shortlist: { label: "Shortlist", icon: "star", keys: "Alt+S" },
  interview: { label: "Interview", icon: "talk" },
  hire: { label: "Hire", icon: "check" },
  reject: { label: "Reject", icon: "cross", keys: "Alt+R" },
};
/** The ranking learns nothing against a person from these two. */
const NO_FAULT = { withdrew: "Withdrew", position_filled: "Position filled" };
const USUAL_REJECTIONS = ["Lacks a must-have", "Too little experience", "Location", "Salary", ...Object.keys(NO_FAULT)];

export const reasonInWords = (reason) => (Object.hasOwn(NO_FAULT, reason) ? NO_FAULT[reason] : reason);

/** Pressing the lit button changes nothing: only Undo takes a decision back. */
export function DecisionButtons({ subject }) {
  const { now, pending } = useStage(subject);
  const button = ([stage, { label, icon, keys }]) => {
    const [lit, saving] = [now?.stage === stage, pending?.stage === stage];
    if (stage === "interview" && !subject.jobId) return null;
    const look = saving ? `${stage} saving` : stage;
    return html`<${Button} look=${look} icon=${icon} aria-pressed=${lit} aria-keyshortcuts=${keys} busy=${Boolean(pending)} onClick=${() => decide(subject, stage)}>${label}<//>`;
  };
  return html`<div class="actions" role="group" aria-label="Decide on ${subject.name}">${Object.entries(BUTTONS).map(button)}</div>`;
}

export function DecisionLine({ subject }) {
  const { now, pending, trouble } = useStage(subject);
  const why = (close) => html`<${Reason} subject=${subject} now=${now} close=${close} />`;
  return html`<div class="decision">
    <div class="row">
      <p role="status">${pending ? html`<span class="muted">Saving…</span>` : now && html`<${StageWords} ...${now} />`}</p>
      ${isDecision(now?.stage) && html`<div class="row amend">
        <${Opens} look="link" busy=${Boolean(pending)} dialog=${why}>${now.reason ? "Change reason" : "Add a reason"}<//>
        <${Button} look="link" busy=${Boolean(pending)} onClick=${() => undo(subject)}>Undo<//>
      </div>`}
    </div>
    ${trouble && html`<div class="notice warn" role="alert">
      <p>${trouble.text}</p>${trouble.again && html`<${Button} look="small" onClick=${trouble.again.run}>${trouble.again.label}<//>`}
    </div>`}
  </div>`;
}

function StageWords({ stage, by, at, reason }) {
  const who = isDecision(stage) && by && ` by ${by === caller.get()?.name ? "you" : by}`;
  const words = stage === "interview" ? "Moved to interview" : STAGES[stage];
  return html`<strong class="stage ${stage}">${words}</strong>${who}${at && html`<span class="muted"> · <time datetime=${at} title=${when(at)}>${ago(at)}</time></span>`}${reason && html`<span dir="auto"> · ${reasonInWords(reason)}</span>`}`;
}

function Reason({ subject, now, close }) {
  const coded = (words) => Object.keys(NO_FAULT).find((code) => NO_FAULT[code].toLowerCase() === words.toLowerCase()) ?? words;
  const give = (reason) => (close(), decide(subject, now.stage, coded(reason)));
  const usual = (reason) => html`<${Button} onClick=${() => give(reason)}>${reasonInWords(reason)}<//>`;
  return html`<${Dialog} title="${STAGES[now.stage]}: ${subject.name}" onClose=${close}>
    ${now.stage === "reject" && html`<div class="row">${USUAL_REJECTIONS.map(usual)}</div>`}
    <${Form} look="stack" onSubmit=${({ reason }) => give(reason.trim())}>
      <${Field} label="Reason, in your own words"><input name="reason" autofocus autocomplete="off" maxlength="1000" defaultValue=${reasonInWords(now.reason ?? "")} /><//>
      <div class="row end"><${Button} look="primary" type="submit">Save the reason<//></div>
    <//>
  <//>`;
}
