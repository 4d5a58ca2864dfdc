// The Health page: the services, the roles, lag, freshness and latency.

import { get } from "../shared/api.js";
import { count, duration, modelName, plural } from "../shared/format.js";
import { useLoad } from "../shared/loading.js";
import { html } from "../shared/preact.js";
import { caller } from "../shared/session.js";
import { Badge, Bar, Loaded, Notice, Panel, Stat, State, Table, prose } from "../shared/widgets.js";
import { DeadLetters, topicName } from "./letters.js";

const REFRESH_MS = 5000;
const SERVICES = { kafka: "Kafka", opensearch: "OpenSearch", redis: "Redis", mlflow: "MLflow" };
const STAGES = { understand: "Understand", retrieve: "Retrieve", fuse: "Fuse", l1: "L1", l2: "L2", llm: "LLM", present: "Present", total: "Whole search" };

const sum = (values) => values.reduce((total, value) => total + value, 0);

export function HealthPage() {
  const health = useLoad(() => get("health"), [], { every: REFRESH_MS });
  const light = (name, problem) => html`<${Badge} tone=${problem ? "bad" : "good"} icon=${problem ? "cross" : "check"}>${name}<span class="hidden"> is ${problem ? "down" : "up"}</span><//>`;
  const lights = ({ services, roles }) => [
    Object.entries(services).map(([name, problem]) => light(SERVICES[name], problem)),
    Object.entries(roles ?? {}).map(([name, { problem }]) => light(name, problem)),
  ];
  return html`<div class="page stack">
    <header><h1>Health</h1><div class="row">${health.data && !health.error && lights(health.data)}</div></header>
    <${Loaded} from=${health} what="Health" show=${(data) => html`<${Problems} ...${data} /><${Figures} ...${data} />`} />
    <${DeadLetters} />
  </div>`;
}

const oldestOf = (lag) => Math.max(0, ...Object.values(lag ?? {}).map((one) => one.oldest_seconds));

function Problems({ services, roles, index, model_problem: model, lag }) {
  const waited = oldestOf(lag);
  const grave = [
    ...Object.entries(services).map(([name, problem]) => problem && `${SERVICES[name]} is down. ${problem}`),
    ...Object.values(roles ?? {}).map((role) => role.problem),
    index?.problem,
  ];
  const lesser = [
    model,
    index?.building && `A new search index is being built: ${count(index.building.done)} of ${count(index.building.total)} people.`,
    ...(index?.notices ?? []),
    waited > 60 && `Events have waited ${duration(waited)}. Unless an import is running, see \`talentloop status\`.`,
  ];
  const notices = (tone, texts) => texts.filter(Boolean).map((text) => html`<${Notice} tone=${tone} text=${text} />`);
  return [notices("bad", grave), notices("warn", lesser)];
}

function Figures({ lag, freshness, latency, searches, degraded, candidates, model }) {
  const people = html`<${Stat} label="People" value=${candidates === null ? "Unknown" : count(candidates)} note="Ranked by ${modelName(model).toLowerCase()}" />`;
  // The rest is the whole deployment's, which only its operator is told.
  if (caller.get().tenant !== "default") return html`<dl class="stats">${people}</dl>`;
  const [oldest, asked] = [oldestOf(lag), sum(Object.values(searches))];
  const without = Object.entries(degraded).map(([part, times]) => `; ${count(times)} without ${part}`).join("");
  return html`
    <dl class="stats">
      ${people}
      <${Stat} label="Lag" value=${lag ? plural(sum(Object.values(lag).map((one) => one.waiting)), "event") : "Unknown"} note=${lag && (oldest ? `The oldest for ${duration(oldest)}` : "Caught up")} />
      <${Stat} label="Median search" value=${latency.total ? duration(latency.total.p50) : "None yet"} note=${latency.total && `95% within ${duration(latency.total.p95)}`} />
      <${Stat} label="Searches" value=${count(asked)} note="${count(asked - (searches.ok ?? 0))} refused or failed${without}" />
    </dl>
    <div class="split even"><${Latency} latency=${latency} /><${Streams} lag=${lag} freshness=${freshness} /></div>`;
}

function Latency({ latency }) {
  const rows = Object.entries(STAGES)
    .filter(([stage]) => latency[stage])
    .map(([stage, name]) => [name, html`<${Bar} share=${latency[stage].mean / latency.total?.mean} />`, ...["mean", "p50", "p95"].map((figure) => duration(latency[stage][figure]))]);
  return html`<${Panel} look="latency" title="Latency by stage" aside=${html`<span class="muted">This API process, since its start</span>`}>
    ${rows.length ? html`<${Table} label="Stages" headings=${["Stage", "Share~", ">Mean", ">Median", ">p95"]} rows=${rows} />` : html`<${State} title="No searches yet" text="Run one, and its stages appear here." />`}
  <//>`;
}

function Streams({ lag, freshness }) {
  const time = (seconds) => (seconds ? duration(seconds) : html`<span class="muted">–</span>`);
  const row = ([topic, { waiting, oldest_seconds: oldest }]) => [topicName(topic), count(waiting), time(oldest), time(freshness?.[topic]?.p50), time(freshness?.[topic]?.p95)];
  const meaning = freshness ? "Freshness is the time from an event's arrival in Kafka to its write." : "No agent answers at `streams.metrics_port`, so freshness is only in Prometheus.";
  return html`<${Panel} title="Lag and freshness">
    ${lag
      ? html`<${Table} label="Topics" headings=${["Topic", ">Waiting", ">Oldest", ">Freshness", ">p95"]} rows=${Object.entries(lag).map(row)} /><p class="muted padded">${prose(meaning)}</p>`
      : html`<${State} title="Kafka does not answer" text="Lag will show once it does." />`}
  <//>`;
}
