// One person's way through the funnel.

import { h } from "../dom.js";
import { brief, count, featureName, modelName, signed } from "../format.js";
import { table } from "../widgets.js";

const STAGES = {
  bm25: ["Keywords", "BM25, as a share of the best", "Not found this way"],
  vector: ["Meaning", "Cosine between query and profile", "Not found this way"],
  fused: ["Fusion", "Both lists, merged", "Not seen"],
  l1: ["First ranker (L1)", "Weighs the features below", "Not seen"],
  l2: ["Reranker (L2)", "Reads the finalists beside the query", "Not scored"],
  final: ["Final order", "L1 and L2 blended; near-ties are shuffled a little", "Not seen"],
};
const SMALLEST = 0.005;

export function why({ result, answer }) {
  const { stages, features, contributions } = result.explanation;
  const { baseline = 0, ...shares } = contributions;
  const telling = Object.entries(shares)
    .filter(([, share]) => Math.abs(share) >= SMALLEST)
    .sort(([, a], [, b]) => Math.abs(b) - Math.abs(a));
  const largest = Math.abs(telling[0]?.[1] ?? 1);
  const rows = telling.map(([name, share]) => [
    h("span", { title: name }, featureName(name)),
    features[name] == null ? h("span.muted", "unknown") : brief(features[name]),
    h(`span.swing.${share < 0 ? "down" : "up"}`, { "--share": Math.abs(share) / largest, "aria-hidden": true }),
    signed(share),
  ]);
  const total = stages.l1 ? ` In all, ${stages.l1.score.toFixed(2)}.` : "";
  return h(
    "div.stack.why",
    h("p.muted", `Their place after each stage, among the ${count(answer.ranked)} that ${modelName(answer.model).toLowerCase()} ranked.`),
    h("ol.funnel", Object.entries(STAGES).map(([name, words]) => stage(words, stages[name]))),
    h(
      "section",
      h("h3", "What moved L1's score"),
      h("p.muted", `What each feature adds to a baseline of ${baseline.toFixed(2)}.${total} Names and contact details are never read.`),
      rows.length > 0 && table(["Feature", ">Value", "", ">Adds"], rows),
    ),
  );
}

function stage([title, meaning, absent], standing) {
  return h(
    standing ? "li" : "li.absent",
    h("div", h("strong", title), h("p.muted", meaning)),
    h("div.number", standing ? [h("strong", `#${count(standing.rank)}`), h("p.muted", brief(standing.score))] : h("span.muted", absent)),
  );
}
