// Hard filters, each with the commonest values below it.

import { DEGREES, capital, count, countryName } from "../shared/format.js";
import { Field, Input, Select } from "../shared/forms.js";
import { html, useLayoutEffect, useRef } from "../shared/preact.js";
import { Button, Icon } from "../shared/widgets.js";
import { given } from "./query.js";

export const FACETS = ["skills", "title", "city", "country", "years", "languages", "seniority"];
const FACET_WORDS = { years: (range) => `${range} years`, country: countryName };
const FACET_ROWS = 5;
const WIDE = matchMedia("(min-width: 56rem)");

/** A radius means nothing without its centre. */
export function withLocation(filters, changes) {
  const location = given({ ...filters.location, ...changes });
  if (!location.city && location.lat == null) delete location.radius_km;
  return given({ ...filters, location });
}

export function Filters({ query, facets = {}, onChange }) {
  const filters = query.filters ?? {};
  const { location = {} } = filters;
  const panel = useRef(null);
  useLayoutEffect(() => {
    (WIDE.onchange = () => (panel.current.open = WIDE.matches))();
    return () => (WIDE.onchange = null);
  }, []);

  const set = (changes) => onChange(given({ ...filters, ...changes }));
  const one = (name, label, more) => html`<${Input} label=${label} value=${filters[name] ?? ""} onChange=${(value) => set({ [name]: value })} ...${more} />`;
  const place = (name, label, more) => html`<${Input} label=${label} value=${location[name] ?? ""} onChange=${(value) => onChange(withLocation(filters, { [name]: value }))} ...${more} />`;
  const add = (name, typed) => set({ [name]: [...new Set([...(filters[name] ?? []), ...typed.split(",").map((word) => word.trim()).filter(Boolean)])] });
  const several = (name, label) => html`<${Input} adds label=${label} placeholder=${label} onChange=${(typed) => add(name, typed)} />`;
  const check = (label, checked, change) => html`<label class="check"><input type="checkbox" checked=${Boolean(checked)} onChange=${(event) => change(event.target.checked)} />${label}</label>`;
  const day = (name, label) => html`<${Field} label=${label}>${one(name, null, { type: "date", value: filters[name]?.slice(0, 10), min: "1900-01-02", max: "2200-01-01" })}<//>`;
  const years = { type: "number", min: 0, max: 80, step: "any" };

  // The server says which filters give each count, so the count is what the click gives.
  function facet(name) {
    const narrows = (value) => value.count > 0 && JSON.stringify(given({ ...filters, ...value.filters })) !== JSON.stringify(filters);
    const row = (value) => html`<${Button} key=${value.value} look="quiet" onClick=${() => (keepFocus(name), set(value.filters))}>
      <span class="cut">${(FACET_WORDS[name] ?? capital)(value.value)}</span><span class="muted">${count(value.count)}</span>
    <//>`;
    return html`<div class="facet" role="group" tabindex="-1" data-facet=${name} aria-label="Commonest: ${name}">${(facets[name] ?? []).filter(narrows).slice(0, FACET_ROWS).map(row)}</div>`;
  }

  // The clicked row is about to go.
  const keepFocus = (name) => panel.current.querySelector(`[data-facet="${name}"]`).focus({ preventScroll: true });
  const group = (title, content) => html`<div class="group"><h2>${title}</h2>${content}</div>`;
  return html`<details class="filters" ref=${panel}>
    <summary><${Icon} name="filter" />Filters</summary>
    <div class="groups">
      ${group("Skills", [several("skills", "Require a skill"), facet("skills")])}
      ${group("History with you", [
        query.job_id && check("Applied for this job", filters.applied, (applied) => set({ applied })),
        check("Finalist for a similar job", filters.finalists, (finalists) => set({ finalists })),
      ])}
      ${group("Location", [
        html`<div class="pair">${place("city", "City", { placeholder: "City" })}${place("radius_km", "Radius in km", { type: "number", min: 1, max: 20000, placeholder: "+ km" })}</div>`,
        facet("city"),
        place("country", "Country", { placeholder: "Country" }),
        facet("country"),
        check("Open to remote", location.remote, (remote) => onChange(withLocation(filters, { remote }))),
      ])}
      ${group("Years of experience", [
        html`<div class="pair even">${one("min_years", "Least years", { ...years, placeholder: "From" })}${one("max_years", "Most years", { ...years, placeholder: "To" })}</div>`,
        facet("years"),
      ])}
      ${group("Current title", [one("title", "Words of the current title", { placeholder: "Has the words" }), facet("title")])}
      ${facets.seniority?.length > 0 && group("Level", facet("seniority"))}
      ${group("Qualifications", [
        several("certificates", "Require a licence"),
        html`<${Select} aria-label="Least degree" options=${{ "": "Any degree, or none", ...DEGREES }} value=${filters.min_degree ?? ""} onChange=${(level) => set({ min_degree: level })} />`,
      ])}
      ${group("Languages", [several("languages", "Require a language"), facet("languages")])}
      ${group("Eligibility", [several("work_authorization", "May work in"), several("clearance", "Holds the clearance")])}
      ${group("Timing", [day("available_by", "Available by"), day("active_since", "Active since")])}
    </div>
  </details>`;
}
