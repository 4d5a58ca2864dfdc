// Numbers, times and names as people read them.

export const count = (value) => value.toLocaleString("en");
export const plural = (value, one, many = `${one}s`) => `${count(value)} ${value === 1 ? one : many}`;
export const signed = (value, digits = 2) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(digits)}`;
export const brief = (value) => String(Number(value.toPrecision(3)));
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const when = (time) => new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
export const percent = (share) => `${Number((share * 100).toFixed(1))}%`;
export const month = (day) => new Date(day).toLocaleString("en", { month: "short", year: "numeric", timeZone: "UTC" });
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const role = ({ title, company }) => [title, company].filter(Boolean).join(" at ");
export const modelName = (version) => (version === "0" ? "Cold start" : `Model ${version}`.replace("Model default:", "Shared model "));
export const countryName = (text) => (/^[A-Z]{2}$/.test(text) ? new Intl.DisplayNames("en", { type: "region" }).of(text) : capital(text));
export const place = (location) => [location?.city, location?.region, location?.country].filter(Boolean).join(", ");
export const nameOf = (person) => person.name || person.profile?.name || `Candidate ${person.candidate_id ?? person.id}`;

export function duration(seconds) {
  if (seconds < 1) return `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms`;
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** Each is used from this many seconds on, and lasts that many. */
const UNITS = [["year", 63e6, 31.5e6], ["month", 5.2e6, 2.63e6], ["day", 86_400, 86_400], ["hour", 3600, 3600], ["minute", 60, 60]];

export function ago(time) {
  const seconds = (Date.now() - new Date(time)) / 1000;
  const [unit, , size] = UNITS.find(([, from]) => seconds >= from) ?? [];
  return unit ? new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(-Math.floor(seconds / size), unit) : "just now";
}

export const DEGREES = {
  secondary: "High school",
  vocational: "Vocational training",
  associate: "Associate degree",
  bachelor: "Bachelor's degree",
  master: "Master's degree",
  doctorate: "Doctorate",
};

const FEATURES = {
  baseline: "Baseline",
  bm25: "Keyword score",
  bm25_rank: "Keyword rank",
  cosine: "Closeness in meaning",
  vector_rank: "Rank by meaning",
  hire_likeness: "Likeness to past hires",
  shortlist_likeness: "Likeness to the shortlist",
  recency: "Recent activity",
  years: "Years of experience",
};

export const featureName = (name) => FEATURES[name] ?? capital(name.replaceAll("_", " "));
