// One person in a list: who they are, which requirements they meet, and the decision on them.

import { DecisionButtons, DecisionLine } from "../decisions/buttons.js";
import { useStage } from "../decisions/stages.js";
import { PersonLink } from "../people/drawer.js";
import { ago, capital, joined, place, plural } from "../shared/format.js";
import { html, useState } from "../shared/preact.js";
import { Badge, Button, Icon, Marked } from "../shared/widgets.js";

const VERDICTS = { met: ["check", "Met"], missed: ["cross", "Missed"], unknown: ["unknown", "Not shown"] };
const QUOTES_SHOWN = 2;

/** `result` is absent for someone whom a search would not show. `children` are links below the proof. */
export function Card({ rank, person, result, subject, children }) {
  const { now } = useStage(subject);
  const title = result?.evidence.find((quote) => quote.field === "title" && quote.text === person.title);
  const { location, years_experience: years, last_active: active } = person;
  return html`<article class="card ${now?.stage === "reject" ? "rejected" : ""} ${rank ? "" : "unranked"}" tabindex="-1" aria-label=${subject.name}>
    ${rank && html`<span class="rank">${rank}</span>`}
    <div class="who">
      <div class="row">
        <h3><${PersonLink} id=${subject.id} name=${subject.name} /></h3>
        ${person.do_not_contact && html`<${Badge} tone="bad">Do not contact<//>`}
        ${result?.hired && html`<${Badge} tone="warn">Already hired<//>`}
        ${result?.finalist && html`<${Badge} tone="accent">Past finalist<//>`}
      </div>
      <p dir="auto">${title ? html`<${Marked} ...${title} />` : person.title}${person.company && html`<span class="muted"> at ${person.company}</span>`}</p>
      <p class="facts">${joined(place(location), location?.remote && "Open to remote", years != null && plural(Math.round(years), "year"), active && `Active ${ago(active)}`)}</p>
    </div>
    <${DecisionButtons} subject=${subject} />
    <div class="proof">
      ${result && html`<${Proof} result=${result} />`}
      <div class="card-foot"><div class="row links">${children}</div><${DecisionLine} subject=${subject} /></div>
    </div>
  </article>`;
}

function Proof({ result: { criteria, evidence, profile, reason } }) {
  const quotes = evidence.filter((quote) => quote.field !== "title").slice(0, QUOTES_SHOWN);
  const skills = !quotes.length && profile.skills.length > 0 && html`<dt>Skills</dt><dd>${profile.skills.join(", ")}</dd>`;
  return html`
    <${Ticks} criteria=${criteria} />
    ${(quotes.length > 0 || skills) && html`<dl class="evidence">${quotes.map((quote) => html`<${Quote} quote=${quote} />`)}${skills}</dl>`}
    ${!criteria.length && reason && html`<p class="muted">${reason}</p>`}`;
}

const source = (field) => ({ resume: "Résumé", years_experience: "Experience" })[field] ?? capital(field.match(/^[a-z]*/)[0]);
const Quote = ({ quote }) => html`<dt>${source(quote.field)}</dt><dd dir="auto"><${Marked} ...${quote} /></dd>`;

/** Pressing one shows the words that prove it, or why there are none. */
export function Ticks({ criteria }) {
  const [opened, setOpened] = useState(null);
  const label = (one) => (one.need === "exclude" ? `No ${one.label}` : capital(one.kind === "seniority" ? `${one.label} level` : one.label));
  const shown = criteria.find((one) => label(one) === opened);
  const tick = (one) => html`<li>
    <${Button} look="tick ${one.verdict} ${one.need}" aria-expanded=${one === shown} onClick=${() => setOpened(one === shown ? null : label(one))}>
      <${Icon} name=${VERDICTS[one.verdict][0]} /><span class="hidden">${VERDICTS[one.verdict][1]}: </span><span class="cut">${label(one)}</span>
    <//>
  </li>`;
  return criteria.length > 0 && html`
    <ul class="criteria">${criteria.map(tick)}</ul>
    ${shown && html`<dl class="evidence opened">
      ${(shown.note || !shown.proof) && html`<dt>${VERDICTS[shown.verdict][1]}</dt><dd>${capital(shown.note ?? label(shown))}</dd>`}
      ${shown.proof && html`<${Quote} quote=${shown.proof} />`}
    </dl>`}`;
}
