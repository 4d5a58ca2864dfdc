// The pieces that every page is made of.

import { fill, h, svg } from "./dom.js";

const ICONS = {
  search: "M7 12A5 5 0 1 0 7 2a5 5 0 0 0 0 10zm3.6-1.4L14 14",
  check: "M3.5 8.5l3 3 6-7",
  cross: "M4 4l8 8M12 4l-8 8",
  minus: "M4 8h8",
  unknown: "M5.8 6a2.2 2.2 0 1 1 3.4 1.8C8.4 8.3 8 8.7 8 9.5M8 12.3v.1",
  star: "M8 2l1.85 3.9 4.15.55-3.05 2.95.8 4.2L8 11.55 4.25 13.6l.8-4.2L2 6.45l4.15-.55z",
  job: "M2.5 5.5h11V13h-11zM6 5.5V3h4v2.5M2.5 9h11",
  page: "M4 2h5.5L12 4.5V14H4zM6.3 8h3.4M6.3 10.7h3.4",
  keys: "M1.5 4h13v8h-13zM4.5 6.7h.1M8 6.7h.1M11.5 6.7h.1M5.5 9.5h5",
  filter: "M2.5 4h11M4.5 8h7M6.5 12h3",
  out: "M6 4h6v6M12 4l-8 8",
};
const TOAST_MS = 8000;
let toastTimer;

export const icon = (name) => svg("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: ICONS[name] }));

/** `button(".primary", onclick, {attributes}, ...label)` */
export function button(classes, onclick, ...parts) {
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  return h(`button${classes}`, { type: "button", onclick, ...attributes }, parts);
}

export function form(classes, submit, ...children) {
  return h(`form${classes}`, { onsubmit: (event) => (event.preventDefault(), submit()) }, children);
}

export const field = (label, control) => h("label.field", h("span", label), control);
export const badge = (tone, ...label) => h(`span.badge.${tone}`, label);
export const outside = (href, label) => h("a.outside", { href, target: "_blank", rel: "noreferrer" }, label, icon("out"));
export const bar = (share) => h("span.bar", { "--share": Math.min(Math.max(share || 0, 0), 1), "aria-hidden": true });
export const stat = (label, value, note) => h("div.stat", h("dt", label), h("dd", value), note && h("dd.note", note));

export function chip(label, remove) {
  const attributes = { "aria-label": `Remove ${label}`, "data-key": "chip" };
  return h("span.chip", h("span", { title: label }, label), button(".bare", remove, attributes, icon("cross")));
}

/** The API's messages set commands in backticks. */
export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));

export const notice = (tone, text) => h(`p.notice.${tone}`, { role: tone === "bad" ? "alert" : null }, prose(text));
export const state = (title, text, ...actions) => h("div.state", h("h2", title), h("p", prose(text)), h("div.row", actions));

export function failed(title, error, retry) {
  const element = state(title, error.message, retry && button("", retry, "Try again"));
  element.setAttribute("role", "alert");
  element.classList.add("failed");
  return element;
}

export function loading(label, rows = 3) {
  return h("div.loading", { role: "status" }, h("p.muted", label), Array.from({ length: rows }, () => h("div.skeleton")));
}

export const panel = (title, aside, ...children) => h("section.panel", h("header", h("h2", title), aside), children);

/** A heading that starts with `>` is over numbers. */
export function table(headings, rows) {
  const cell = (tag, column, content) => h(headings[column].startsWith(">") ? `${tag}.number` : tag, content);
  const head = headings.map((heading) => heading.replace(/^>/, "")).map((text, column) => cell(text ? "th" : "td", column, text));
  const body = rows.map((row) => h("tr", row.map((content, column) => cell("td", column, content))));
  return h("div.table", { tabindex: 0 }, h("table", h("thead", h("tr", head)), h("tbody", body)));
}

export function toast(...content) {
  const region = document.getElementById("toast");
  fill(region, h("div.toast", content));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(region), TOAST_MS);
}

/** A modal that Escape or a click outside closes. The browser returns the focus. */
export function dialog(classes, title, ...children) {
  const close = button(".quiet.square", () => element.close(), { "aria-label": "Close" }, icon("cross"));
  const element = h(
    `dialog${classes}`,
    { "aria-label": title, onclose: () => element.remove(), onmousedown: (event) => event.target === element && element.close() },
    h("div.sheet", h("header", h("h2", title), close), children),
  );
  document.body.append(element);
  element.showModal();
  return element;
}
