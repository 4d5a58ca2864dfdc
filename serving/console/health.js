// The Health page: the services, lag, freshness, latency and dead letters.

import { get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { count, duration, modelName, plural, when } from "./format.js";
import { badge, bar, button, dialog, failed, icon, loading, notice, panel, prose, stat, state, table, toast } from "./widgets.js";

const REFRESH_MS = 5000;
const SERVICES = { kafka: "Kafka", opensearch: "OpenSearch", redis: "Redis", mlflow: "MLflow" };
const STAGES = { understand: "Understand", retrieve: "Retrieve", fuse: "Fuse", l1: "L1", l2: "L2", llm: "LLM", present: "Present", total: "Whole search" };

const sum = (values) => values.reduce((total, value) => total + value, 0);
const topicName = (topic) => topic.split(".").at(-1);

export function healthPage() {
  const [figures, letters, services] = [h("div.stack", loading("Asking the services…")), h("div.letters"), h("div.row")];
  const element = h("div.page.stack", h("header", h("h1", "Health"), services), figures, letters);
  let timer;

  async function refresh() {
    try {
      if (!document.hidden) {
        const health = await get("health");
        const light = ([name, problem]) => badge(problem ? "bad" : "good", icon(problem ? "cross" : "check"), SERVICES[name], h("span.hidden", problem ? " is down" : " is up"));
        fill(services, Object.entries(health.services).map(light));
        fill(figures, overview(health));
      }
    } catch (error) {
      fill(services);
      fill(figures, failed("Health cannot be read", error, refresh));
    }
    clearTimeout(timer);
    timer = setTimeout(() => element.isConnected && refresh(), REFRESH_MS);
  }

  async function listLetters() {
    const show = (actions, ...content) => fill(letters, panel("Dead letters", h("div.row", actions), content));
    const again = button(".small", listLetters, { "data-key": "refresh" }, "Refresh");
    show(again, h("div.padded", loading("Reading the dead-letter topic…", 1)));
    try {
      const { total, letters: newest } = await get("dead-letters");
      if (!total) return show(again, state("No dead letters", "A record that cannot be processed will wait here with its reason."));
      const rows = newest.map((letter) => [
        h("span.whole", when(letter.at)),
        topicName(letter.topic),
        letter.key,
        prose(letter.reason),
        h("span.row.whole", button(".small", () => view(letter), "View"), button(".small", () => replay([letter.id]), "Replay")),
      ]);
      const rest = total > newest.length && h("p.muted.padded", prose(`These are the newest ${newest.length}. \`talentloop dead-letters list\` shows more.`));
      show([again, button(".small", () => replay(null), `Replay all ${count(total)}`)], table(["When", "Topic", "Key", "Reason", ">"], rows), rest);
    } catch (error) {
      show(again, failed("Dead letters cannot be listed", error));
    }
  }

  async function replay(ids) {
    try {
      const { sent, left } = await post("dead-letters/replay", { ids });
      const stay = Object.keys(left).length;
      toast(`Sent ${count(sent.length)} again.`, stay > 0 && ` ${count(stay)} would only fail again: correct them at their source.`);
      listLetters();
    } catch (error) {
      toast(prose(`Not replayed. ${error.message}`));
    }
  }

  return { element, shown: () => (refresh(), listLetters()) };
}

function view({ id, reason, value, encoding }) {
  const record = value ? [encoding !== "utf-8" && h("p.muted", "It is not text, so it is shown in base64."), h("pre", value)] : h("p.muted", "It is empty, or about someone who was erased.");
  dialog("", `Dead letter ${id}`, h("p", prose(reason)), record);
}

function overview(health) {
  const { lag, latency, searches, candidates } = health;
  const backlogs = Object.values(lag ?? {});
  const oldest = Math.max(0, ...backlogs.map((one) => one.oldest_seconds));
  const asked = sum(Object.values(searches));
  const degraded = Object.entries(health.degraded).map(([part, times]) => `${count(times)} without ${part}`).join(", ");
  return [
    Object.entries(health.services).map(([name, problem]) => problem && notice("bad", `${SERVICES[name]} is down. ${problem}`)),
    health.model_problem && notice("warn", health.model_problem),
    oldest > 60 && notice("warn", `Events have waited ${duration(oldest)}. Unless an import is running, check the \`streams\` role with \`talentloop status\`.`),
    h(
      "dl.stats",
      stat("People", candidates === null ? "Unknown" : count(candidates), `Ranked by ${modelName(health.model).toLowerCase()}`),
      stat("Lag", lag ? plural(sum(backlogs.map((one) => one.waiting)), "event") : "Unknown", lag && (oldest ? `The oldest for ${duration(oldest)}` : "Caught up")),
      stat("Median search", latency.total ? duration(latency.total.p50) : "None yet", latency.total && `95% within ${duration(latency.total.p95)}`),
      stat("Searches", count(asked), [`${count(asked - (searches.ok ?? 0))} refused or failed`, degraded && `; ${degraded}`]),
    ),
    h("div.split.even", latencyPanel(latency), streamsPanel(health)),
  ];
}

function latencyPanel(latency) {
  const rows = Object.entries(STAGES)
    .filter(([stage]) => latency[stage])
    .map(([stage, name]) => [name, bar(latency[stage].mean / latency.total?.mean), ...["mean", "p50", "p95"].map((figure) => duration(latency[stage][figure]))]);
  const content = rows.length ? h("div.latency", table(["Stage", "", ">Mean", ">Median", ">p95"], rows)) : state("No searches yet", "Run one, and its stages appear here.");
  return panel("Latency by stage", h("span.muted", "This API process, since its start"), content);
}

function streamsPanel({ lag, freshness }) {
  const none = () => h("span.muted", "–");
  const row = ([topic, { waiting, oldest_seconds: oldest }]) => {
    const fresh = freshness?.[topic];
    return [topicName(topic), count(waiting), waiting ? duration(oldest) : none(), fresh ? duration(fresh.p50) : none(), fresh ? duration(fresh.p95) : none()];
  };
  const meaning = freshness ? "Freshness is the time from an event's arrival in Kafka to its write." : "No agent answers at `streams.metrics_port`, so freshness is only in Prometheus.";
  const content = lag
    ? [table(["Topic", ">Waiting", ">Oldest", ">Freshness", ">p95"], Object.entries(lag).map(row)), h("p.muted.padded", prose(meaning))]
    : state("Kafka does not answer", "Lag will show once it does.");
  return panel("Lag and freshness", null, content);
}
