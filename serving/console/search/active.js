// The filters in force, in words.

import { DEGREES, capital, count, countryName, place } from "../shared/format.js";
import { html } from "../shared/preact.js";
import { Button, Chip } from "../shared/widgets.js";
import { withLocation } from "./filters.js";
import { given } from "./query.js";

const PHRASES = {
  skills: (value) => `Skill: ${value}`,
  title: (value) => `Title: ${value}`,
  seniority: (value) => `Level: ${value}`,
  min_years: (value) => `At least ${value} years`,
  max_years: (value) => `At most ${Math.floor(value * 10) / 10} years`,
  min_degree: (value) => `${DEGREES[value]} or higher`,
  certificates: (value) => `Holds ${value}`,
  country: (value) => `Country: ${countryName(value)}`,
  radius_km: (value) => `Within ${value} km`,
  remote: () => "Open to remote",
  locations: (value) => `In ${place(value) || "an area"}`,
  languages: (value) => `Speaks ${value}`,
  work_authorization: (value) => `May work in ${value}`,
  available_by: (value) => `Available by ${value}`,
  active_since: (value) => `Active since ${value.slice(0, 10)}`,
  applied: () => "Applied for this job",
  finalists: () => "Finalist for a similar job",
  lat: (value) => `Latitude ${value}`,
  lon: (value) => `Longitude ${value}`,
  attributes: (value) => `By ${Object.keys(value).join(", ").replaceAll("_", " ")}`,
  candidate_ids: (value) => `Among ${count(value.length)} applicants`,
  exclude_ids: (value) => `Without ${count(value.length)} people`,
};

/** For each filter, its words and the filters without it. */
export function phrases(filters) {
  const { location = {}, ...rest } = given(filters ?? {});
  const words = (name, value) => PHRASES[name]?.(value) ?? `${capital(name)}: ${value}`;
  const own = Object.entries(rest).flatMap(([name, value]) => {
    const listed = Array.isArray(value) && !name.endsWith("_ids");
    return (listed ? value : [value]).map((item) => [words(name, item), given({ ...filters, [name]: listed && value.filter((one) => one !== item) })]);
  });
  return [...own, ...Object.entries(given(location)).map(([name, value]) => [words(name, value), withLocation(filters, { [name]: null })])];
}

export function ActiveFilters({ filters, ofJob, onChange }) {
  const own = phrases(filters);
  return html`<div class="row active">
    ${own.map(([label, without]) => html`<${Chip} label=${label} onRemove=${() => onChange(without)} />`)}
    ${phrases(ofJob).map(([label]) => html`<span class="chip fixed">From the job · ${label}</span>`)}
    ${own.length > 1 && html`<${Button} look="link" onClick=${() => onChange({})}>Clear filters<//>`}
  </div>`;
}
