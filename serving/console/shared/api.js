// Calls to the API.

import { caller, key, signOut } from "./session.js";
import { forRecruiters } from "./wording.js";

const PATIENCE_MS = 60_000;
const RETRY_PAUSES_MS = [300, 1500];

class Failure extends Error {
  constructor(code, message) {
    super(caller.get()?.role === "admin" ? message : forRecruiters(code, message));
    this.code = code;
    /** The same request may succeed later, and this one may have taken effect. */
    this.passing = ["unreachable", "unavailable", "overloaded", "rate_limited", "error"].includes(code);
  }
}

async function call(method, path, body, read = (response) => response.json()) {
  const { secret } = key.get();
  let response, problem;
  try {
    response = await fetch(`v1/${path}`, {
      method,
      body: body instanceof Blob ? body : body && JSON.stringify(body),
      headers: { Authorization: `Bearer ${encodeURIComponent(secret)}` },
      cache: "no-store",
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.ok) return response.status === 204 ? null : await read(response);
    const { code, message } = (await response.json()).error;
    problem = new Failure(code, message);
  } catch {
    const found = response ? `answered ${response.status}` : "does not answer";
    problem = new Failure("unreachable", `The API ${found}. Check it with \`talentloop status\`, then try again.`);
  }
  if (response?.status === 401 && secret === key.get().secret) signOut(true);
  throw problem;
}

function withParams(path, params = {}) {
  const pairs = Object.entries(params).flatMap(([name, value]) => [value ?? []].flat().map((one) => [name, one]));
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/** A template for a path with ids in it: path`jobs/${id}/pipeline`. */
export const path = (parts, ...ids) => String.raw(parts, ...ids.map(encodeURIComponent));

export const get = (path, params) => call("GET", withParams(path, params));
export const post = (path, body = {}, params) => call("POST", withParams(path, params), body);
export const remove = (path) => call("DELETE", path);

export async function download(path, name) {
  const href = URL.createObjectURL(await call("GET", path, undefined, (response) => response.blob()));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), PATIENCE_MS);
}

/** For a request that is safe to send twice. */
export async function persistently(send) {
  for (const pause of RETRY_PAUSES_MS) {
    try {
      return await send();
    } catch (error) {
      if (!error.passing) throw error;
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }
  return send();
}
