// The key, and who it belongs to. The key leaves the browser only in the Authorization header.

import { store } from "./store.js";

const KEPT_AS = "talentloop.key";

/** `{secret}`, or `{refused}` while one is asked for. */
export const key = store({ secret: sessionStorage.getItem(KEPT_AS) ?? localStorage.getItem(KEPT_AS) });

/** What `/v1/me` answered. */
export const caller = store(null);

/** It is kept for this tab only, unless `stay`. */
export function signIn(secret, stay = false) {
  signOut();
  (stay ? localStorage : sessionStorage).setItem(KEPT_AS, secret.trim());
  key.set({ secret: secret.trim() });
}

export function signOut(refused = false) {
  const kept = [sessionStorage, localStorage].filter((storage) => storage.getItem(KEPT_AS) === key.get().secret);
  kept.forEach((storage) => storage.removeItem(KEPT_AS));
  caller.set(null);
  key.set({ refused });
}
