// A profile's facts. Each that was read from the résumé leads to the words that it was read from.

import { DEGREES, ago, capital, joined, month, place, plural } from "../shared/format.js";
import { html, useLayoutEffect, useRef, useState } from "../shared/preact.js";
import { Badge, Button, Marked } from "../shared/widgets.js";

export function Profile({ person }) {
  const { reading, read } = person;
  const [shown, setShown] = useState(null);
  const written = useRef(null);
  useLayoutEffect(() => {
    if (!shown) return;
    written.current.focus({ preventScroll: true });
    written.current.querySelector("mark")?.scrollIntoView({ block: "center" });
  }, [shown]);

  const source = (field, part, words) => read.includes(field) && part?.span && html`
    <${Button} look="bare source" icon="page" title="Show in the résumé" aria-label="Show ${words} in the résumé" onClick=${() => setShown([part.span])} />`;
  const quoted = (field) => person[field].length > 0 && person[field].map((text, index) => html`<span class="fact">${text}${source(field, reading[field][index], text)}</span>`);
  const facts = Object.entries({
    Title: person.title && html`${person.title}${source("title", reading.title, "the title")}`,
    Location: place(person.location) && html`${place(person.location)}${source("location", reading.location, "the location")}`,
    Languages: quoted("languages"),
    "May work in": quoted("work_authorization"),
    Clearances: quoted("clearances"),
    "Available from": person.available_from,
    "Last active": person.last_active && capital(ago(person.last_active)),
    "Consent until": person.consent_until,
    Id: person.id,
  });
  const attributes = Object.entries(person.attributes ?? {}).map(([name, value]) => [capital(name.replaceAll("_", " ")), [value].flat().join(", ")]);
  const section = (field, title, content) => html`<section aria-label=${title}>
    <h2>${title}${read.includes(field) && html`<span class="origin">Read from the résumé</span>`}</h2>${content}
  </section>`;
  const entries = (field, title, entry) => person[field].length > 0 && section(field, title, html`<ol class="entries">
    ${person[field].map((one, index) => html`<li dir="auto">${entry(one, (words) => source(field, reading[field][index], words))}</li>`)}
  </ol>`);
  const text = (field, title) => person[field] && section(null, title, field === reading.source
    ? html`<p class="text written" dir="auto" tabindex="-1" ref=${written}><${Marked} text=${person[field]} spans=${shown ?? []} /></p>`
    : html`<p class="text" dir="auto">${person[field]}</p>`);
  return html`<div class="stack profile">
    ${entries("experience", "Experience", (job, source) => html`<${Job} job=${job} source=${source} brief=${read.includes("experience")} />`)}
    ${entries("education", "Education", schooling)}
    ${entries("certificates", "Licences and certificates", certificate)}
    ${person.skills.length > 0 && section("skills", "Skills", html`<${Skills} names=${person.skills} uses=${reading.skills} />`)}
    ${section(null, "Details", html`<dl class="pairs">${[...facts, ...attributes].map(([label, value]) => value && html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`)}
    ${text("summary", "Summary")}${text("resume", "The résumé, as written")}
  </div>`;
}

/** `brief`: its description stands in the résumé below. */
function Job({ job: { title, company, start, end, description }, source, brief }) {
  const period = (start || end) && `${start ? month(start) : "?"} to ${end ? month(end) : "now"}`;
  return html`
    <strong>${title ?? company ?? "A job"}</strong>${source(title ?? "this job")}
    <p class="muted">${joined(title && company, period)}</p>
    ${description && !brief && html`<p class="text">${description}</p>`}`;
}

function schooling({ school, degree, level, field, end, finished }, source) {
  const name = degree ?? DEGREES[level] ?? field ?? "Studies";
  return html`
    <strong>${name}</strong>${source(name)} ${finished === false && html`<${Badge} tone="warn">Not finished<//>`}
    <p class="muted">${joined(!name.includes(field) && field, school, end?.slice(0, 4))}</p>`;
}

function certificate({ name, status }, source) {
  return html`<strong>${name}</strong>${source(name)} <${Badge} tone=${status === "held" ? "good" : "warn"}>${capital(status)}<//>`;
}

function Skills({ names, uses }) {
  const chip = (name) => {
    const { years, last_used: last } = uses.find((use) => use.name.toLowerCase() === name.toLowerCase()) ?? {};
    const length = years > 0 && (years < 1 ? "under a year" : plural(Math.round(years), "year"));
    return html`<li class="chip fixed">${name}${length && html`<span class="muted">${length}${last && `, until ${last.slice(0, 4)}`}</span>`}</li>`;
  };
  return html`<ul class="row">${names.map(chip)}</ul>`;
}
