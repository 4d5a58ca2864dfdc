// The pieces that every page is made of.

import { html } from "./preact.js";

const ICONS = {
  search: "M7 12A5 5 0 1 0 7 2a5 5 0 0 0 0 10zm3.6-1.4L14 14",
  check: "M3.5 8.5l3 3 6-7",
  cross: "M4 4l8 8M12 4l-8 8",
  minus: "M4 8h8",
  plus: "M4 8h8M8 4v8",
  unknown: "M5.8 6a2.2 2.2 0 1 1 3.4 1.8C8.4 8.3 8 8.7 8 9.5M8 12.3v.1",
  star: "M8 2l1.85 3.9 4.15.55-3.05 2.95.8 4.2L8 11.55 4.25 13.6l.8-4.2L2 6.45l4.15-.55z",
  talk: "M2.5 3h11v7.5H8L5 13.2v-2.7H2.5z",
  job: "M2.5 5.5h11V13h-11zM6 5.5V3h4v2.5M2.5 9h11",
  page: "M4 2h5.5L12 4.5V14H4zM6.3 8h3.4M6.3 10.7h3.4",
  keys: "M1.5 4h13v8h-13zM4.5 6.7h.1M8 6.7h.1M11.5 6.7h.1M5.5 9.5h5",
  filter: "M2.5 4h11M4.5 8h7M6.5 12h3",
  bell: "M4 11V7a4 4 0 0 1 8 0v4l1.2 1.3H2.8zM6.8 14h2.4",
  up: "M8 10.5V3M5 5.8L8 3l3 2.8M3 10.5V13h10v-2.5",
  down: "M8 3v7.5M5 7.7l3 2.8 3-2.8M3 10.5V13h10v-2.5",
  out: "M6 4h6v6M12 4l-8 8",
};

export const Icon = ({ name }) => html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${ICONS[name]} /></svg>`;

/**
 * A busy button keeps the focus, which a disabled one would lose. The second click of a double click is
 * ignored: by then another button may have moved under the pointer.
 */
export function Button({ look, icon, busy, onClick, type = "button", children, ...rest }) {
  const click = (event) => (busy || event.detail > 1 ? event.preventDefault() : onClick?.());
  return html`<button type=${type} class=${look} aria-disabled=${busy || null} onClick=${click} ...${rest}>${icon && html`<${Icon} name=${icon} />`}${children}</button>`;
}

export const Badge = ({ tone = "plain", icon, children }) => html`<span class="badge ${tone}">${icon && html`<${Icon} name=${icon} />`}${children}</span>`;
export const Outside = ({ href, children }) => html`<a class="outside" href=${href} target="_blank" rel="noreferrer">${children}<${Icon} name="out" /></a>`;
export const Bar = ({ share }) => html`<span class="bar" style=${{ "--share": Math.min(Math.max(share || 0, 0), 1) }}></span>`;
export const Stat = ({ label, value, note }) => html`<div class="stat"><dt>${label}</dt><dd>${value}</dd>${note && html`<dd class="note">${note}</dd>`}</div>`;

export function Chip({ label, onRemove, onEdit }) {
  return html`<span class="chip">
    ${onEdit ? html`<${Button} look="bare label" aria-label="Edit ${label}" title=${label} onClick=${onEdit}><span class="cut">${label}</span><//>` : html`<span class="cut" title=${label}>${label}</span>`}
    <${Button} look="bare remove" icon="cross" aria-label="Remove ${label}" onClick=${onRemove} />
  </span>`;
}

/** The API's messages set commands in backticks. */
export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));

export function Notice({ tone = "plain", text, children }) {
  return html`<div class="notice ${tone}" role=${tone === "bad" ? "alert" : null}><p>${prose(text)}</p>${children}</div>`;
}

export const Problem = ({ error }) => error && html`<${Notice} tone="bad" text=${error.message} />`;

export function State({ title, text, children }) {
  return html`<div class="state"><h2>${title}</h2>${[text].flat().map((one) => html`<p>${prose(one)}</p>`)}<div class="row">${children}</div></div>`;
}

export function Failed({ title, error, retry, children }) {
  return html`<div class="failed" role="alert">
    <${State} title=${title} text=${error.message}>${error.passing && html`<${Button} onClick=${retry}>Try again<//>`}${children}<//>
  </div>`;
}

export function Loading({ rows = 2, label = "Loading…" }) {
  return html`<div class="loading" role="status"><span class="hidden">${label}</span>${Array.from({ length: rows }, () => html`<div class="skeleton"></div>`)}</div>`;
}

/** What `useLoad` gave: `show(data)`, or why not. A refresh that fails leaves the last answer, and says so. */
export function Loaded({ from, what, show }) {
  if (!from.data) return from.error ? html`<${Failed} title="${what} cannot be shown" error=${from.error} retry=${from.reload} />` : html`<${Loading} />`;
  return [from.error && html`<${Notice} tone="warn" text="This may be out of date. ${from.error.message}" />`, show(from.data)];
}

/** The end of what `usePages` gave. */
export function More({ next, label = "Show more" }) {
  return next.exists && html`<div class="foot"><${Problem} error=${next.error} /><${Button} look="more" busy=${next.busy} onClick=${next.load}>${label}<//></div>`;
}

export function Panel({ title, aside, look = "", children }) {
  return html`<section class="panel ${look}" aria-label=${title}><header><h2>${title}</h2>${aside}</header>${children}</section>`;
}

/** A heading that starts with `>` is over numbers, and one that ends with `~` is for screen readers only. */
export function Table({ label, headings, rows }) {
  const look = (column) => (headings[column].startsWith(">") ? "number" : null);
  const heading = (text, column) => html`<th class=${look(column)}><span class=${text.endsWith("~") ? "hidden" : null}>${text.replace(/^>|~$/g, "")}</span></th>`;
  return html`<div class="table" tabindex="0" role="group" aria-label=${label}>
    <table>
      <thead><tr>${headings.map(heading)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${row.map((cell, column) => html`<td class=${look(column)}>${cell}</td>`)}</tr>`)}</tbody>
    </table>
  </div>`;
}

/** Text with its `spans` marked. They count code points, where JavaScript's strings count UTF-16 units. */
export function Marked({ text, spans }) {
  const points = [...text];
  const cut = (start, end) => points.slice(start, end).join("");
  return [spans.map(([start, end], index) => [cut(spans[index - 1]?.[1] ?? 0, start), html`<mark>${cut(start, end)}</mark>`]), cut(spans.at(-1)?.[1] ?? 0)];
}
