// Numbers, times and names as people read them.

export const count = (value) => value.toLocaleString("en");
export const plural = (value, one, many = `${one}s`) => `${count(value)} ${value === 1 ? one : many}`;
export const signed = (value, digits = 2) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(digits)}`;
export const brief = (value) => String(Number(value.toPrecision(3)));
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const when = (time) => new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
export const modelName = (version) => (version === "0" ? "Cold start" : `Model ${version}`);
export const place = (location) => [location?.city, location?.region, location?.country].filter(Boolean).join(", ");
export const nameOf = (result) => result.profile.name || result.candidate_id;

export function duration(seconds) {
  if (seconds < 1) return `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms`;
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export function ago(time) {
  const days = Math.max((Date.now() - new Date(time)) / 86_400_000, 0);
  const [unit, size] = days < 60 ? ["day", 1] : days < 730 ? ["month", 30.4] : ["year", 365];
  return new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(-Math.floor(days / size), unit);
}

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
