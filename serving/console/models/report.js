// One version: what the gate found, and what it learned.

import { get, turns } from "../api.js";
import { fill, h } from "../dom.js";
import { brief, capital, featureName, modelName, plural } from "../format.js";
import { badge, bar, failed, icon, loading, outside, panel, table } from "../widgets.js";
import { chart } from "./chart.js";

const FEATURES_SHOWN = 8;

export const gateBadge = (passed) => (passed ? badge("good", icon("check"), "Passed") : badge("bad", icon("cross"), "Failed"));

export function reportPanel() {
  const start = turns();
  const element = h("div.report", { tabindex: -1 });
  let opened = null;

  async function load(version) {
    const current = start();
    opened = version;
    fill(element, loading(`Reading ${modelName(version).toLowerCase()}…`, 2));
    try {
      const report = await get(`models/${version}`);
      if (current()) fill(element, view(report));
    } catch (error) {
      if (current()) fill(element, failed("The version cannot be read", error, () => load(version)));
    }
  }

  return {
    element,
    open: (version) => load(version).then(() => element.focus()),
    offer(versions, preferred) {
      if (versions.length && !versions.includes(opened)) load(versions.includes(preferred) ? preferred : versions[0]);
    },
  };
}

function view({ version, gate, curves, importance, metrics, data, mlflow }) {
  const links = h("div.row", outside(mlflow.version, "Version in MLflow"), mlflow.run && outside(mlflow.run, "Run"));
  const amount = (part) => `${plural(part.searches, "search", "searches")} for ${plural(part.jobs, "job")}`;
  const learned = data.training && data.held_out && `Learned from ${amount(data.training)}, and judged on a later ${amount(data.held_out)}.`;
  const features = Object.entries(importance).slice(0, FEATURES_SHOWN);
  const weights = features.map(([name, value]) => [featureName(name), bar(value / features[0][1]), value.toFixed(2)]);
  const checks = gate.map((check) => [capital(check.name), gateBadge(check.passed), check.detail]);
  const figures = Object.entries(metrics).map(([name, value]) => [h("dt", h("code", name)), h("dd", value == null ? "unknown" : brief(value))]);
  return panel(
    modelName(version.version),
    links,
    h("div.padded", h("p", version.verdict), h("p.muted", learned)),
    checks.length > 0 && table(["Gate check", "Result", "Found"], checks),
    h(
      "div.halves.learned",
      weights.length > 0 && table(["Feature", "", ">Importance"], weights),
      curves.filter((curve) => curve.points.length).map((curve) => h("div.padded", chart(curve, [{ points: curve.points }]))),
    ),
    figures.length > 0 && h("details.padded", h("summary", "All metrics"), h("dl.pairs", figures)),
  );
}
