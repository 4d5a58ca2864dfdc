// The Models page: which version serves, the others, and how it came to be so.

import { get } from "../shared/api.js";
import { modelName, signed, when } from "../shared/format.js";
import { useLoad } from "../shared/loading.js";
import { html, useState } from "../shared/preact.js";
import { Badge, Button, Loaded, Notice, Outside, Panel, Stat, State, Table } from "../shared/widgets.js";
import { Chart } from "./chart.js";
import { Comparison } from "./compare.js";
import { Moves, Promote, RollBack } from "./moves.js";
import { Outcomes } from "./outcomes.js";
import { GateBadge, Report } from "./report.js";

const REFRESH_MS = 4000;
const STAGES = { final: "the final order", fusion: "fusion alone", encoder: "the encoder alone" };

export function ModelsPage() {
  const models = useLoad(() => get("models"), [], { every: REFRESH_MS });
  const [chosen, choose] = useState(null);
  const show = (data) => {
    const { versions, champion, challenger } = data;
    const opened = versions.find((one) => one.version === (chosen ?? challenger ?? champion)) ?? versions[0];
    const advice = "The cold start ranks until recruiters have given feedback. Then `talentloop train`, or the schedule, registers a version here.";
    return html`
      ${data.refused && html`<${Notice} tone="bad" text="Workers refuse the champion. ${data.refused}" />`}
      <${Figures} ...${data} />
      ${opened
        ? html`<div class="split versions"><${Versions} models=${data} open=${choose} changed=${models.refresh} /><${Progress} headlines=${data.headlines} /></div>
          <${Report} key=${opened.version} version=${opened.version} focused=${Boolean(chosen)} />
          <${Comparison} models=${data} />`
        : html`<${State} title="No version has been trained yet" text=${advice} />`}
      <${Outcomes} />
      <${Moves} moves=${data.moves} />`;
  };
  return html`<div class="page stack">
    <header>
      <h1>Models</h1>
      ${models.data && html`<div class="row"><${Outside} href=${models.data.mlflow}>MLflow<//><${RollBack} models=${models.data} changed=${models.refresh} /></div>`}
    </header>
    <${Loaded} from=${models} what="The models" show=${show} />
  </div>`;
}

function Figures({ serving, champion, challenger, versions }) {
  const passed = versions.find((one) => one.version === challenger)?.passed;
  const standing = challenger ? (passed ? "Passed the gate" : "Did not pass the gate") : "The next version to pass the gate";
  return html`<dl class="stats">
    <${Stat} label="Serving" value=${modelName(serving)} note=${serving === champion ? "The champion" : `The champion is ${modelName(champion).toLowerCase()}`} />
    <${Stat} label="Challenger" value=${challenger ? modelName(challenger) : "None"} note=${standing} />
    <${Stat} label="Versions trained" value=${versions.length} note=${versions.length > 0 && `Latest ${when(versions[0].created)}`} />
  </dl>`;
}

function Versions({ models: { versions, headlines, champion, challenger }, open, changed }) {
  const alias = (version) => (version === champion ? html`<${Badge} tone="accent">Champion<//>` : version === challenger && html`<${Badge}>Challenger<//>`);
  const promote = (version, passed) => version !== champion && html`<${Promote} key=${version} version=${version} passed=${passed} changed=${changed} />`;
  const score = (found) => found && html`${found.agreement.toFixed(3)} <span class="muted">${signed(found.agreement - found.champion, 3)}</span><p class="facts">of ${STAGES[found.stage]}</p>`;
  const rows = versions.map(({ version, created, passed }) => [
    html`<span class="row"><${Button} look="link" onClick=${() => open(version)}>${modelName(version)}<//>${alias(version)}</span>`,
    when(created),
    html`<${GateBadge} result=${passed ? "passed" : "held_back"} />`,
    score(headlines[version]),
    promote(version, passed),
  ]);
  rows.push([html`<span class="row">${modelName("0")}${alias("0")}</span>`, html`<span class="muted">Built in</span>`, "", "", promote("0", true)]);
  return html`<${Panel} title="Versions"><${Table} label="All versions" headings=${["Version", "Trained", "Gate", ">Agreement", ">Action~"]} rows=${rows} /><//>`;
}

/** Only the versions that were judged on the final order: a figure from another stage is on another scale. */
function Progress({ headlines }) {
  const judged = Object.entries(headlines).filter(([, found]) => found.stage === "final");
  const line = (name, figure) => ({ name, points: judged.map(([version, found]) => [Number(version), found[figure]]) });
  const lines = [line("That version", "agreement"), line("The champion then", "champion")];
  return judged.length > 0 && html`<div class="panel padded"><${Chart} title="Agreement with recruiters on held-out searches" x="Version" y="Agreement" lines=${lines} /></div>`;
}
