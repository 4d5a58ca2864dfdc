// Why a person ranks where they do: a sentence, and for engineers their way through the funnel.

import { brief, count, featureName, modelName, nameOf, signed } from "../shared/format.js";
import { Dialog } from "../shared/forms.js";
import { html } from "../shared/preact.js";
import { Table } from "../shared/widgets.js";
import { Ticks } from "./card.js";

const STAGES = {
  bm25: ["Keywords", "BM25, as a share of the best", "Not found this way"],
  vector: ["Meaning", "Cosine between query and profile", "Not found this way"],
  fused: ["Fusion", "Both lists, merged", "Not seen"],
  l1: ["First ranker (L1)", "Weighs the features below", "Not seen"],
  l2: ["Reranker (L2)", "Reads the finalists beside the query", "Not scored"],
  final: ["Final order", "Those who meet every must first, then L1 and L2 blended", "Not seen"],
};
const SMALLEST = 0.005;

export function Why({ result, answer, rank, close }) {
  return html`<${Dialog} look="side why" title="Why is ${nameOf(result)} number ${rank}?" onClose=${close}>
    <p class="reason">${result.reason}</p>
    <${Ticks} criteria=${result.criteria} />
    <p class="muted">Names, contact details and age are never read for ranking.</p>
    <details><summary>Stages and weights</summary><${Funnel} explanation=${result.explanation} answer=${answer} /></details>
  <//>`;
}

function Funnel({ explanation: { stages, features, contributions }, answer }) {
  const { baseline = 0, ...shares } = contributions;
  const telling = Object.entries(shares)
    .filter(([, share]) => Math.abs(share) >= SMALLEST)
    .sort(([, a], [, b]) => Math.abs(b) - Math.abs(a));
  const rows = telling.map(([name, share]) => [
    html`<span title=${name}>${featureName(name)}</span>`,
    features[name] == null ? html`<span class="muted">unknown</span>` : brief(features[name]),
    html`<span class="swing ${share < 0 ? "down" : "up"}" style=${{ "--share": Math.abs(share / telling[0][1]) }}></span>`,
    signed(share),
  ]);
  const stage = ([name, [title, meaning, absent]]) => html`<li class=${stages[name] ? null : "absent"}>
    <div><strong>${title}</strong><p class="muted">${meaning}</p></div>
    <div class="number">${stages[name] ? html`<strong>#${count(stages[name].rank)}</strong><p class="muted">${brief(stages[name].score)}</p>` : html`<span class="muted">${absent}</span>`}</div>
  </li>`;
  return html`<div class="stack">
    <p class="muted">Their place after each stage, among the ${count(answer.ranked)} that ${modelName(answer.model).toLowerCase()} ranked in ${Math.round(answer.timings_ms.total)} ms.</p>
    <ol class="funnel">${Object.entries(STAGES).map(stage)}</ol>
    <section>
      <h3>What moved L1's score</h3>
      <p class="muted">What each feature adds to a baseline of ${baseline.toFixed(2)}.${stages.l1 && ` In all, ${stages.l1.score.toFixed(2)}.`}</p>
      ${rows.length > 0 && html`<${Table} label="Features" headings=${["Feature", ">Value", "Share~", ">Adds"]} rows=${rows} />`}
    </section>
  </div>`;
}
