// Hard filters, each with its facet below it.

import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { button, chip, field, icon } from "../widgets.js";
import { tokens } from "./tokens.js";

export const FACETS = ["skills", "title", "city", "country", "years", "languages"];
const FACET_ROWS = 5;
const PHRASES = {
  skills: (value) => `Skill: ${value}`,
  title: (value) => `Title: ${value}`,
  min_years: (value) => `At least ${value} years`,
  max_years: (value) => `At most ${value} years`,
  city: (value) => `City: ${value}`,
  country: (value) => `Country: ${value}`,
  radius_km: (value) => `Within ${value} km`,
  remote: () => "Open to remote",
  languages: (value) => `Speaks ${value}`,
  work_authorization: (value) => `May work in ${value}`,
  clearance: (value) => `Clearance: ${value}`,
  available_by: (value) => `Available by ${value}`,
  region: (value) => `Region: ${value}`,
  lat: (value) => `Latitude ${value}`,
  lon: (value) => `Longitude ${value}`,
  attributes: (value) => `Attributes: ${Object.keys(value).join(", ")}`,
};
const IN_LOCATION = ["city", "country", "radius_km", "remote"];

const isSet = (value) => value === 0 || (Boolean(value) && (typeof value !== "object" || Object.keys(value).length > 0));
const given = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => isSet(value)));
const flat = ({ location, ...rest }) => given({ ...rest, ...location });

function nested(values) {
  const [filters, location] = [{}, {}];
  for (const [name, value] of Object.entries(given(values))) (IN_LOCATION.includes(name) ? location : filters)[name] = value;
  if (!location.city) delete location.radius_km;
  return given({ ...filters, location });
}

function fromFacet(facet, value, values) {
  if (facet === "years") {
    // A band leaves out its upper end, and years are counted to a tenth.
    const [least, below] = value.match(/\d+/g).map(Number);
    return { min_years: least, max_years: below && below - 0.1 };
  }
  return { [facet]: ["skills", "languages"].includes(facet) ? [...new Set([...(values[facet] ?? []), value])] : value };
}

export function filterPanel(changed) {
  let values = {};
  const set = (changes) => changed(nested({ ...values, ...changes }));
  const [inputs, lists] = [{}, {}];
  const facets = Object.fromEntries(FACETS.map((name) => [name, h("div.facet", { role: "group", "aria-label": `Commonest: ${name}` })]));

  function input(name, label, attributes = {}) {
    const control = (inputs[name] = h("input", { type: "text", "aria-label": label, autocomplete: "off", ...attributes }));
    const read = { number: () => control.value && Number(control.value), checkbox: () => control.checked }[control.type];
    // A date changes with each digit of its year, and is no mistake until it is whole.
    const valid = () => (control.type === "date" ? control.checkValidity() : control.reportValidity());
    control.addEventListener("change", () => valid() && set({ [name]: read ? read() : control.value.trim() }));
    return control;
  }

  function list(name, label, placeholder) {
    lists[name] = tokens(label, placeholder, (words) => set({ [name]: words }), { listed: false });
    return lists[name].element;
  }

  const group = (title, ...children) => h("div.group", h("h3", title), children);
  const years = { type: "number", min: 0, max: 80, step: "any" };
  const body = h(
    "div.groups",
    group("Skills", list("skills", "Required skill", "Require a skill"), facets.skills),
    group(
      "Location",
      h("div.pair", input("city", "City", { placeholder: "City" }), input("radius_km", "Radius in km", { type: "number", min: 1, max: 20000, placeholder: "+ km" })),
      facets.city,
      input("country", "Country", { placeholder: "Country" }),
      facets.country,
      h("label.check", input("remote", "Open to remote", { type: "checkbox" }), "Open to remote"),
    ),
    group(
      "Years of experience",
      h("div.pair.even", input("min_years", "Least years", { ...years, placeholder: "From" }), input("max_years", "Most years", { ...years, placeholder: "To" })),
      facets.years,
    ),
    group("Current title", input("title", "Words of the current title", { placeholder: "Has the words" }), facets.title),
    group("Languages", list("languages", "Required language", "Require a language"), facets.languages),
    group(
      "Eligibility",
      list("work_authorization", "May work in", "May work in"),
      list("clearance", "Clearance", "Holds the clearance"),
      field("Available by", input("available_by", "Available by", { type: "date", min: "1900-01-01", max: "2200-01-01" })),
    ),
  );
  const element = h("details.filters", h("summary", icon("filter"), "Filters"), body);
  const wide = matchMedia("(min-width: 56rem)");
  (wide.onchange = () => (element.open = wide.matches))();
  const active = h("div.row.active");

  const allowRadius = () => (inputs.radius_km.disabled = !inputs.city.value);
  inputs.city.addEventListener("input", allowRadius);

  function showInput(name) {
    const [control, value] = [inputs[name], String(values[name] ?? "")];
    if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.value !== value) control.value = value;
  }

  function showFacet(name, found = []) {
    const chosen = [values[name] ?? []].flat().map((value) => value.toLowerCase());
    const offered = found.filter(({ value }) => !chosen.includes(value.toLowerCase())).slice(0, FACET_ROWS);
    const row = ({ value, count: people }) =>
      button(".quiet", () => set(fromFacet(name, value, values)), { "data-key": value }, h("span.cut", value), h("span.muted", count(people)));
    fill(facets[name], offered.map(row));
  }

  /** Facets stay as they are until there is an `answer`. */
  function show(filters, answer) {
    values = flat(filters);
    if (answer) FACETS.forEach((name) => showFacet(name, answer.facets[name]));
    else Object.keys(inputs).forEach(showInput);
    allowRadius();
    for (const [name, control] of Object.entries(lists)) control.show(values[name]);
    const without = (name, item) => set({ [name]: Array.isArray(values[name]) && values[name].filter((one) => one !== item) });
    const own = Object.entries(values).flatMap(([name, value]) => [value].flat().map((item) => chip(PHRASES[name](item), () => without(name, item))));
    const ofJob = describe(answer?.job_filters ?? {}).map((phrase) => h("span.chip.fixed", `From the job · ${phrase}`));
    fill(active, own, ofJob, own.length > 1 && button(".link", () => changed({}), "Clear filters"));
  }

  return { element, active, show };
}

function describe({ candidate_ids: only, exclude_ids: without, ...filters }) {
  const phrase = (name, item) => PHRASES[name]?.(item) ?? `${name}: ${item}`;
  return [
    ...Object.entries(flat(filters)).flatMap(([name, value]) => [value].flat().map((item) => phrase(name, item))),
    ...(only ? [`Among ${count(only.length)} applicants`] : []),
    ...(without?.length ? [`Without ${count(without.length)} people`] : []),
  ];
}
