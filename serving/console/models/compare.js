// Two versions side by side on one query.

import { Degraded } from "../search/results.js";
import { path, post } from "../shared/api.js";
import { joined, modelName, nameOf, plural } from "../shared/format.js";
import { Field, Form, Select } from "../shared/forms.js";
import { useLoad } from "../shared/loading.js";
import { html, useState } from "../shared/preact.js";
import { Badge, Button, Loading, Notice, Panel } from "../shared/widgets.js";

const [SHOWN, FETCHED] = [10, 100];

export function Comparison({ models: { versions, champion, challenger } }) {
  const all = [...versions.map((one) => one.version), "0"];
  const [sides, setSides] = useState([champion, challenger ?? all.find((version) => version !== champion)]);
  const [asked, ask] = useState(null);
  const rank = (version) => post(path`models/${version}/search`, { text: asked.text, size: FETCHED }).catch((error) => ({ error, model: version }));
  const { data, busy } = useLoad(() => asked && Promise.all(asked.sides.map(rank)), [asked]);
  const options = Object.fromEntries(all.map((version) => [version, modelName(version)]));
  const side = (label, index) => html`<${Field} label=${label}><${Select} options=${options} value=${sides[index]} onChange=${(version) => setSides(sides.with(index, version))} /><//>`;

  let outcome = html`<p class="muted padded">Type a query to see whom each version puts first. It is not logged as a search.</p>`;
  if (asked && busy) outcome = html`<div class="padded"><${Loading} rows="1" /></div>`;
  else if (data) outcome = html`<div class="halves"><${Column} own=${data[0]} other=${data[1]} /><${Column} own=${data[1]} other=${data[0]} /></div>`;
  return html`<${Panel} title="Side by side">
    <${Form} look="compare padded" onSubmit=${({ text }) => ask({ text, sides, at: Date.now() })}>
      <${Field} label="Query"><input name="text" required autocomplete="off" placeholder="senior data engineer" /><//>
      ${side("Left", 0)}${side("Right", 1)}
      <${Button} look="primary" type="submit">Compare<//>
    <//>
    ${outcome}
  <//>`;
}

function Column({ own, other }) {
  const row = (result, index) => {
    const { title, years_experience: years } = result.profile;
    const there = other.results?.findIndex((one) => one.candidate_id === result.candidate_id);
    return html`<li>
      <span class="rank">${index + 1}</span>
      <div><strong>${nameOf(result)}</strong><p class="muted">${joined(title, years != null && plural(years, "year"))}</p></div>
      ${other.results && html`<${Shift} here=${index} there=${there} version=${other.model} />`}
    </li>`;
  };
  return html`<div class="padded stack side">
    <h3>${modelName(own.model)}</h3>
    ${own.error ? html`<${Notice} tone="bad" text=${own.error.message} />` : html`
      <${Degraded} parts=${own.degraded} />
      ${own.results.length ? html`<ol class="ranking">${own.results.slice(0, SHOWN).map(row)}</ol>` : html`<p class="muted">Nobody found.</p>`}`}
  </div>`;
}

function Shift({ here, there, version }) {
  const elsewhere = `in ${modelName(version).toLowerCase()}`;
  if (there < 0) return html`<${Badge} tone="good">Beyond ${FETCHED} ${elsewhere}<//>`;
  return there === here ? html`<${Badge}>Same<//>` : html`<${Badge} tone=${there > here ? "good" : "warn"}>#${there + 1} ${elsewhere}<//>`;
}
