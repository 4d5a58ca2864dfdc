// One version: what the gate found, and what it learned.

import { get, path } from "../shared/api.js";
import { brief, capital, featureName, modelName, plural } from "../shared/format.js";
import { useLoad } from "../shared/loading.js";
import { html, useLayoutEffect, useRef } from "../shared/preact.js";
import { Badge, Bar, Loaded, Outside, Panel, Table, prose } from "../shared/widgets.js";
import { Chart } from "./chart.js";

const FEATURES_SHOWN = 8;
const RESULTS = {
  passed: ["good", "check", "Passed"],
  failed: ["bad", "cross", "Failed"],
  held_back: ["bad", "cross", "Not passed"],
  not_shown: ["warn", "unknown", "Not shown"],
  not_measured: ["plain", "minus", "Not measured"],
};

export function GateBadge({ result }) {
  const [tone, icon, words] = RESULTS[result];
  return html`<${Badge} tone=${tone} icon=${icon}>${words}<//>`;
}

export function Report({ version, focused }) {
  const report = useLoad(() => get(path`models/${version}`));
  const element = useRef(null);
  useLayoutEffect(() => void (focused && element.current.focus()), [focused]);
  return html`<div class="report" tabindex="-1" ref=${element}><${Loaded} from=${report} what="The version" show=${(data) => html`<${Findings} ...${data} />`} /></div>`;
}

function Findings({ version, gate, curves, importance, metrics, data, slices, mlflow }) {
  const link = (href, words) => href && html`<${Outside} href=${href}>${words}<//>`;
  const amount = (part) => `${plural(part.searches, "search", "searches")} for ${plural(part.jobs, "job")}`;
  const learned = data.training && data.held_out && `Learned from ${amount(data.training)}, and judged on a later ${amount(data.held_out)}.`;
  const features = Object.entries(importance).slice(0, FEATURES_SHOWN);
  const weights = features.map(([name, value]) => [featureName(name), html`<${Bar} share=${value / features[0][1]} />`, value.toFixed(2)]);
  const check = ({ name, result, detail }) => html`<li><strong>${capital(name.replaceAll("_", " "))}</strong><span><${GateBadge} result=${result} /></span><p>${prose(detail)}</p></li>`;
  const slice = (one) => [html`${capital(one.by.replaceAll("_", " "))}: ${one.name} ${one.lost && html`<${Badge} tone="bad">Lost<//>`}`, one.jobs, one.agreement.toFixed(3), one.champion.toFixed(3)];
  const figures = Object.entries(metrics).map(([name, value]) => html`<dt><code>${name}</code></dt><dd>${value == null ? "unknown" : brief(value)}</dd>`);
  return html`<${Panel} title=${modelName(version.version)} aside=${html`<div class="row">${link(mlflow.version, "Version in MLflow")}${link(mlflow.run, "Run")}</div>`}>
    <div class="padded"><p>${prose(version.verdict)}</p><p class="muted">${learned}</p></div>
    ${gate.length > 0 && html`<ul class="rows checks" aria-label="The gate's checks">${gate.map(check)}</ul>`}
    <div class="halves learned">
      ${weights.length > 0 && html`<${Table} label="Features" headings=${["Feature", "Share~", ">Importance"]} rows=${weights} />`}
      ${curves.filter((curve) => curve.points.length).map((curve) => html`<div class="padded"><${Chart} ...${curve} lines=${[curve]} /></div>`)}
    </div>
    ${slices.length > 0 && html`<details class="padded"><summary>By job family, recruiter and language</summary><${Table} label="Slices" headings=${["Slice", ">Jobs", ">Agreement", ">The champion's"]} rows=${slices.map(slice)} /></details>`}
    ${figures.length > 0 && html`<details class="padded"><summary>All metrics</summary><dl class="pairs">${figures}</dl></details>`}
  <//>`;
}
