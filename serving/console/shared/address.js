// The address says what is on screen, as in `#search?text=nurse`, so reloading, going Back and sharing all work.
// Browsers never send that part to a server, which keeps searches out of access logs.

import { signIn } from "./session.js";
import { store } from "./store.js";

function read() {
  const secret = new URLSearchParams(location.hash.slice(1)).get("key");
  if (secret !== null) {
    history.replaceState(null, "", location.pathname);
    signIn(secret);
  }
  const [, page, rest] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { page: page || "search", params: Object.fromEntries(new URLSearchParams(rest)) };
}

export const address = store(read());
addEventListener("hashchange", () => address.set(read()));

export function link(page, params = {}) {
  const given = new URLSearchParams(Object.entries(params).filter(([, value]) => value));
  return given.size ? `#${page}?${given}` : `#${page}`;
}

export function go(page, params, { replace = false } = {}) {
  const target = link(page, params);
  history[replace || target === location.hash ? "replaceState" : "pushState"](null, "", target);
  address.set(read());
}

/** Changes some parameters of the page on screen. */
export const amend = (changes, options) => go(address.get().page, { ...address.get().params, ...changes }, options);
