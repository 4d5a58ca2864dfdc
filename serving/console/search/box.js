// The four ways to say who is wanted: words, a stored job, a description, and example people.

import { get, turns } from "../api.js";
import { fill, h } from "../dom.js";
import { button, chip, dialog, failed, field, form, icon, loading, state } from "../widgets.js";
import { showHelp } from "./help.js";

const TYPING_MS = 150;

export function searchBox(change) {
  let query;
  const input = h("input", {
    type: "text",
    enterkeyhint: "search",
    "aria-label": "Search people",
    placeholder: "A title, skills or a sentence",
    autocomplete: "off",
    spellcheck: "false",
  });
  const sources = h("div.row.sources");
  const element = h(
    "div.asking",
    { role: "search" },
    form(".box", () => change({}), icon("search"), input, h("button.primary", "Search")),
    h(
      "div.row.ways",
      button(".quiet", () => pickJob((job) => change({ job })), icon("job"), "Stored job"),
      button(".quiet", describe, icon("page"), "Description"),
      sources,
      button(".quiet.last", showHelp, icon("keys"), "Syntax"),
    ),
  );

  function describe() {
    const area = h("textarea", { rows: 14, placeholder: "Paste the posting as it is." }, query.description);
    const use = () => (modal.close(), change({ description: area.value.trim() }));
    area.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && use());
    const submit = h("div.row.end", h("button.primary", "Search with it"));
    const modal = dialog("", "Search with a job description", form(".stack", use, field("Job description", area), submit));
    area.focus();
  }

  function show(shown) {
    query = shown;
    input.value = query.text;
    const without = (person) => change({ like: query.like.filter((one) => one !== person) });
    fill(
      sources,
      query.job && chip(`Job: ${query.job.title}`, () => change({ job: null })),
      query.description && chip(`Description: ${query.description.slice(0, 60)}`, () => change({ description: "" })),
      query.like.map((person) => chip(`Like ${person.name}`, () => without(person))),
    );
  }

  return { element, input, show };
}

function pickJob(picked) {
  const start = turns();
  const list = h("div.choices", loading("Loading jobs…", 1));
  const input = h("input", { type: "text", autocomplete: "off", maxlength: 200 });
  let timer;

  async function look() {
    const current = start();
    try {
      const jobs = await get(`jobs?${new URLSearchParams({ text: input.value })}`);
      const choice = (job) => button(".quiet", () => (modal.close(), picked(job)), h("span.cut", job.title), h("span.muted.cut", job.id));
      const advice = input.value ? "Try fewer words of its title, or its id." : "Send a `job.upserted` event, or paste a job description.";
      if (current()) fill(list, jobs.length ? jobs.map(choice) : state("No open job found", advice));
    } catch (error) {
      if (current()) fill(list, failed("The jobs cannot be listed", error, look));
    }
  }

  async function takeFirst() {
    clearTimeout(timer);
    await look();
    list.querySelector(":scope > button")?.click();
  }

  const modal = dialog("", "Search for a stored job", form("", takeFirst, field("Title or id", input)), list);
  input.addEventListener("input", () => (clearTimeout(timer), (timer = setTimeout(look, TYPING_MS))));
  modal.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    const stops = [input, ...list.querySelectorAll("button")];
    stops[stops.indexOf(document.activeElement) + step]?.focus();
    event.preventDefault();
  });
  input.focus();
  look();
}
