// A query has the fields of the API's search. It lives in the address.

import { post } from "../shared/api.js";

const AS_TEXT = ["text", "job_id", "job_description", "sort"];
const AS_JSON = ["like", "requirements", "filters"];
const SOURCES = ["text", "job_id", "job_description", "like"];

const isSet = (value) => value === 0 || (Boolean(value) && (typeof value !== "object" || Object.keys(value).length > 0));
export const given = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => isSet(value)));
const pick = (query, names) => given(Object.fromEntries(names.map((name) => [name, query[name]])));

/** Requirements that were all removed are an empty list, which differs from none having been edited. */
export const tidy = (query) => ({ ...pick(query, [...AS_TEXT, ...AS_JSON]), ...(query.requirements && { requirements: query.requirements }) });

export function fromParams(params) {
  return tidy({ ...params, ...Object.fromEntries(AS_JSON.map((name) => [name, params[name] && JSON.parse(params[name])])) });
}

export function toParams(query) {
  const params = Object.entries(tidy(query)).map(([name, value]) => [name, AS_JSON.includes(name) ? JSON.stringify(value) : value]);
  return params.length ? Object.fromEntries(params) : { everyone: "1" };
}

/** Names who is looked for, however the list is filtered, sorted or corrected. */
export const about = (query) => JSON.stringify(pick(query, SOURCES));

const identity = (requirement) => JSON.stringify(Object.entries(given(requirement)).sort()).toLowerCase();
const without = (some, others) => some.filter((one) => !others.map(identity).includes(identity(one)));
const roles = (requirements) => requirements.filter((one) => one.kind === "role");

/**
 * A recruiter's corrections, carried from one query to the next. `before` and `after` are what the two were read as.
 * What the new words add is added, and what the old words alone asked for goes.
 */
function merged(corrected, before, after) {
  const roleCorrected = without(roles(corrected), before).length > 0;
  const added = without(after, before).filter((one) => !(roleCorrected && one.kind === "role"));
  const kept = without(corrected, without(before, after));
  return [...kept, ...without(added, kept)];
}

/** `next`, with the corrections of `old` unless it is a search for another role. */
export async function keepingCorrections(old, next) {
  if (!old.requirements || about(old) === about(next)) return next;
  const read = async (query) => (await post("understand", pick(query, SOURCES))).requirements ?? [];
  let before, after;
  try {
    [before, after] = await Promise.all([read(old), read(next)]);
  } catch {
    return next; // the search will say what is wrong
  }
  const extended = old.job_description === next.job_description && (next.text ?? "").includes(old.text ?? "");
  const anotherRole = !extended && without(roles(after), before).length > 0;
  return { ...next, requirements: anotherRole ? null : merged(old.requirements, before, after) };
}
