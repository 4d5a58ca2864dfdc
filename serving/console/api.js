// The key lives in this tab only, and leaves it only in the Authorization header.

const KEPT_AS = "talentloop.key";
const PATIENCE_MS = 60_000;

export const key = {
  get: () => sessionStorage.getItem(KEPT_AS),
  set: (secret) => sessionStorage.setItem(KEPT_AS, secret),
  forget: () => sessionStorage.removeItem(KEPT_AS),
};

export class Failure extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

async function call(method, path, body) {
  let response, answer;
  try {
    response = await fetch(`v1/${path}`, {
      method,
      body: body && JSON.stringify(body),
      headers: { Authorization: `Bearer ${encodeURIComponent(key.get())}`, "Content-Type": "application/json" },
      cache: "no-store",
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    answer = await response.json();
  } catch {
    const found = response ? `answered ${response.status}` : "does not answer";
    throw new Failure("unreachable", `The API ${found}. Check it with \`talentloop status\`, then try again.`);
  }
  if (response.ok) return answer;
  if (response.status === 401) dispatchEvent(new Event("unauthorized"));
  throw new Failure(answer.error?.code, answer.error?.message ?? `The API answered ${response.status}.`);
}

export const get = (path) => call("GET", path);
export const post = (path, body = {}) => call("POST", path, body);

/** Gives `start()`, whose result tells whether it is still the latest: a slow answer must not replace a newer one. */
export function turns() {
  let latest = 0;
  return () => {
    const mine = ++latest;
    return () => mine === latest;
  };
}
