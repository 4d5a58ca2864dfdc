// The key, and the three pages.

import { get, key } from "./api.js";
import { fill, h } from "./dom.js";
import { healthPage } from "./health.js";
import { modelsPage } from "./models/page.js";
import { searchPage } from "./search/page.js";
import { button, failed, field, form, loading, notice, prose, state } from "./widgets.js";

const PAGES = {
  search: { title: "Search", roles: ["search", "admin"], make: searchPage },
  models: { title: "Models", roles: ["admin"], make: modelsPage },
  health: { title: "Health", roles: ["admin"], make: healthPage },
};
const REFUSED = "That key is unknown or revoked. Check it with `talentloop keys list`, or create another.";
const [main, nav, corner] = ["main", "nav", "#caller"].map((selector) => document.querySelector(selector));
let caller = null;
let made = {};

function takeKeyFromAddress() {
  const secret = new URLSearchParams(location.hash.slice(1)).get("key");
  if (secret === null) return false;
  history.replaceState(null, "", location.pathname);
  key.set(secret.trim());
  return true;
}

const closeDialogs = () => document.querySelectorAll("dialog").forEach((dialog) => dialog.close());

function clear() {
  [caller, made] = [null, {}];
  closeDialogs();
  [nav, corner, document.getElementById("toast")].forEach((part) => fill(part));
}

function askForKey(problem) {
  clear();
  key.forget();
  const input = h("input", { type: "password", required: true, autocomplete: "off", placeholder: "tl_…" });
  const advice = "For a local deployment, `talentloop status --json` gives one as `api_key`. It is kept in this tab only.";
  fill(
    main,
    form(
      ".gate.panel",
      () => (key.set(input.value.trim()), start()),
      h("h1", "Enter your API key"),
      h("p.muted", prose(advice)),
      problem && notice("bad", problem),
      field("API key", input),
      h("button.primary", "Open the console"),
    ),
  );
  input.focus();
}

async function start() {
  if (!key.get()) return askForKey();
  clear();
  fill(main, loading("Checking your key…", 1));
  try {
    caller = await get("me");
  } catch (error) {
    if (error.code !== "unauthorized") fill(main, failed("The console cannot start", error, start));
    return;
  }
  const signOut = button(".quiet", () => askForKey(), "Sign out");
  fill(corner, h("span.muted", `${caller.name} · ${caller.role} key`), signOut);
  route();
}

function route() {
  const name = Object.keys(PAGES).find((one) => location.hash === `#${one}`) ?? "search";
  const { title, roles, make } = PAGES[name];
  closeDialogs();
  document.title = `${title} · talentloop`;
  const link = ([one, page]) => h("a", { href: `#${one}`, "data-key": one, "aria-current": one === name ? "page" : null }, page.title);
  fill(nav, Object.entries(PAGES).map(link));
  if (!roles.includes(caller.role)) {
    const advice = `This key has the role \`${caller.role}\`. \`talentloop keys create\` makes one with the role \`${roles[0]}\`.`;
    return fill(main, state(`${title} needs another key`, advice, button("", () => askForKey(), "Use another key")));
  }
  made[name] ??= make(caller);
  fill(main, made[name].element);
  made[name].shown();
}

addEventListener("hashchange", () => (takeKeyFromAddress() ? start() : caller && route()));
addEventListener("unauthorized", () => askForKey(REFUSED));
addEventListener("keydown", (event) => {
  if (made.search?.element.isConnected) made.search.pressed(event);
});
takeKeyFromAddress();
start();
