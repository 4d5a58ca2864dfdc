// The Models page: which version serves, the others, and how it came to be so.

import { get, post, turns } from "../api.js";
import { fill, h } from "../dom.js";
import { modelName, signed, when } from "../format.js";
import { badge, button, dialog, failed, field, form, loading, notice, outside, panel, stat, state, table, toast } from "../widgets.js";
import { chart } from "./chart.js";
import { comparison } from "./compare.js";
import { gateBadge, reportPanel } from "./report.js";

const SWAP_MS = 1500;

export function modelsPage(caller) {
  const start = turns();
  const [top, bottom] = [h("div.stack", loading("Reading the registry…")), h("div")];
  const [report, sideBySide] = [reportPanel(), comparison(caller)];
  const links = h("div.row");
  const element = h("div.page.stack", h("header", h("h1", "Models"), links), top, report.element, sideBySide.element, bottom);

  async function load() {
    const current = start();
    try {
      const models = await get("models");
      if (!current()) return;
      show(models);
      if (models.serving !== models.champion && !models.refused) setTimeout(() => element.isConnected && load(), SWAP_MS);
    } catch (error) {
      if (current()) fill(top, failed("The models cannot be listed", error, load));
    }
  }

  function show(models) {
    const { serving, champion, challenger, versions, moves } = models;
    const back = () => move("Roll back", "rollback", `The champion before ${modelName(champion).toLowerCase()} will serve again.`);
    fill(links, outside(models.mlflow, "MLflow"), champion !== "0" && button("", back, { "data-key": "back" }, "Roll back"));
    const advice = "The cold start ranks until recruiters have given feedback. Then `talentloop train`, or the schedule, registers a version here.";
    fill(
      top,
      models.refused && notice("bad", `Workers refuse the champion. ${models.refused}`),
      h(
        "dl.stats",
        stat("Serving", modelName(serving), serving === champion ? "The champion" : `The champion is ${modelName(champion).toLowerCase()}`),
        stat("Challenger", challenger ? modelName(challenger) : "None", challenger ? "Passed the gate" : "The next version to pass the gate"),
        stat("Versions trained", versions.length, versions.length > 0 && `Latest ${when(versions[0].created)}`),
      ),
      versions.length ? h("div.split.versions", versionTable(models), progress(models)) : state("No version has been trained yet", advice),
    );
    report.offer(versions.map((one) => one.version), challenger ?? champion);
    sideBySide.offer(models);
    const row = (one) => [when(one.at), one.action === "promote" ? "Promoted" : "Rolled back", `${modelName(one.previous)} → ${modelName(one.version)}`, one.by, one.reason];
    fill(bottom, moves.length > 0 && panel("Promotions and rollbacks", null, table(["When", "What", "Champion", "By", "Reason"], moves.toReversed().map(row))));
  }

  function versionTable({ versions, metrics, champion, challenger }) {
    const alias = (version) => (version === champion ? badge("accent", "Champion") : version === challenger && badge("plain", "Challenger"));
    const promote = (version, passed) => {
      const warning = passed ? "It will rank every search within seconds." : "It failed the gate, so serving it needs a reason.";
      const ask = () => move(`Promote ${modelName(version).toLowerCase()}`, `models/${version}/promote`, warning, !passed);
      return version !== champion && button(".small", ask, { "aria-label": `Promote ${modelName(version)}`, "data-key": `promote ${version}` }, "Promote");
    };
    const rows = versions.map(({ version, created, passed }) => {
      const { final_ndcg10: own, final_ndcg10_champion: rival } = metrics[version] ?? {};
      const name = button(".link", () => report.open(version), { "data-key": `open ${version}` }, modelName(version));
      const score = own != null && [own.toFixed(3), rival != null && h("span.muted", ` ${signed(own - rival, 3)}`)];
      return [h("span.row", name, alias(version)), when(created), gateBadge(passed), score, promote(version, passed)];
    });
    rows.push([h("span.row", modelName("0"), alias("0")), h("span.muted", "Built in"), "", "", promote("0", true)]);
    return panel("Versions", null, table(["Version", "Trained", "Gate", ">nDCG@10", ">"], rows));
  }

  function move(title, path, warning, needsReason = false) {
    const reason = h("input", { type: "text", required: needsReason, maxlength: 1000 });
    const [problem, submit] = [h("div"), h("button.primary", title)];
    async function send() {
      submit.disabled = true;
      try {
        const { version } = await post(path, { reason: reason.value });
        modal.close();
        toast(`${modelName(version)} is the champion`);
        load();
      } catch (error) {
        fill(problem, notice("bad", error.message));
        submit.disabled = false;
      }
    }
    const label = needsReason ? "Reason" : "Reason, for the record (optional)";
    const modal = dialog("", title, form(".stack", send, h("p", warning), field(label, reason), problem, h("div.row.end", submit)));
    reason.focus();
  }

  return { element, shown: load };
}

function progress({ metrics }) {
  const line = (name, metric) => ({
    name,
    points: Object.entries(metrics).flatMap(([version, found]) => (found[metric] == null ? [] : [[Number(version), found[metric]]])),
  });
  const lines = [line("That version", "final_ndcg10"), line("The champion then", "final_ndcg10_champion")];
  const words = { title: "nDCG@10 on held-out searches", x: "Version", y: "nDCG@10" };
  return lines[0].points.length > 0 && h("section.panel.padded", chart(words, lines));
}
