// What the query was read as asking for, for the recruiter to correct.

import { DEGREES, capital, count, plural } from "../shared/format.js";
import { Ask, Field, Select } from "../shared/forms.js";
import { html, useState } from "../shared/preact.js";
import { Button, Chip } from "../shared/widgets.js";
import { given } from "./query.js";

const NEEDS = { must: "Must have", nice: "Nice to have", exclude: "Exclude" };
const KINDS = {
  skill: "Skill",
  role: "Job title",
  certificate: "Licence or certificate",
  degree: "Degree",
  years: "Years of experience",
  language: "Language",
  clearance: "Clearance",
  place: "Place",
  employer: "Employer",
  industry: "Industry",
};

function label({ kind, any_of: names = [], min_years: least, max_years: most, fields = [], radius_km: radius }) {
  const named = names.join(" or ");
  if (kind === "degree") return [DEGREES[names[0]], fields.join(" or ")].filter(Boolean).join(" in ");
  if (most != null) return least ? `${least} to ${most} years` : `At most ${most} years`;
  if (kind === "years") return `${least}+ years`;
  if (kind === "place") return radius ? `Within ${radius} km of ${named}` : `Near ${named}`;
  return { employer: `Worked at ${named}`, language: `Speaks ${named}` }[kind] ?? (least ? `${least}+ years of ${named}` : capital(named));
}

export function Requirements({ query, answer, busy, onChange }) {
  const requirements = query.requirements ?? answer.query.requirements ?? [];
  const [editing, setEditing] = useState(null);
  const replace = (old, fresh) => onChange((requirements.includes(old) ? requirements.map((one) => (one === old ? fresh : one)) : [...requirements, fresh]).filter(Boolean).map(given));
  const chip = (one) => html`<${Chip} label=${label(one)} onEdit=${() => setEditing({ index: requirements.indexOf(one), start: one })} onRemove=${() => replace(one, null)} />`;
  const row = ([need, title]) => html`<div class="need ${need}" role="group" aria-label=${title}>
    <span>${title}</span>
    <div class="row">
      ${requirements.filter((one) => one.need === need).map(chip)}
      <${Button} look="quiet small" icon="plus" aria-label="Add: ${title}" onClick=${() => setEditing({ start: { kind: "skill", need } })}>Add<//>
    </div>
  </div>`;
  return html`<section class="requirements panel" aria-label="Requirements" aria-busy=${busy}>
    <header>
      <h2>Requirements</h2>
      <p class="qualified" role="status">${answer?.qualified != null ? qualifying(answer) : html`<span class="muted">They order people, and remove nobody.</span>`}</p>
      ${query.requirements && html`<${Button} look="link" onClick=${() => onChange(null)}>Undo my edits<//>`}
    </header>
    ${Object.entries(NEEDS).map(row)}
    ${editing && html`<${Editor} start=${editing.start} save=${(fresh) => replace(requirements[editing.index], fresh)} close=${() => setEditing(null)} />`}
  </section>`;
}

function qualifying({ qualified, total }) {
  if (!qualified) return html`<strong class="none">Nobody meets every must.</strong> The closest come first`;
  const verb = qualified === 1 ? "meets" : "meet";
  return html`<strong>${count(qualified)}</strong> of ${plural(total, "person", "people")} ${verb} every must, and ${qualified === 1 ? "comes" : "come"} first`;
}

function Editor({ start, save, close }) {
  const [kind, setKind] = useState(start.kind);
  const [need, setNeed] = useState(start.need);
  const [level, setLevel] = useState(start.kind === "degree" ? start.any_of[0] : "bachelor");
  const listed = (typed = "") => typed.split(";").map((name) => name.trim()).filter(Boolean);
  const number = (name, words, most) => html`<${Field} label=${words}><input name=${name} type="number" min=${name === "radius_km" ? 1 : 0} max=${most} step="any" defaultValue=${start[name] ?? ""} /><//>`;

  function act({ any_of: names, fields, ...numbers }) {
    const amounts = given(Object.fromEntries(Object.entries(numbers).map(([name, value]) => [name, value && Number(value)])));
    const fresh = { kind, need, any_of: kind === "degree" ? [level] : listed(names), fields: listed(fields), ...amounts };
    if (kind === "years" && !Object.keys(amounts).length) throw new Error("Give the least or the most years.");
    if (amounts.min_years > amounts.max_years) throw new Error("The least years are more than the most.");
    if (kind !== "years" && !fresh.any_of.length) throw new Error("Say what is wanted.");
    save(fresh);
  }

  return html`<${Ask} title=${start.any_of || start.kind === "years" ? "Edit the requirement" : "Add a requirement"} submit="Apply" act=${act} onClose=${close}>
    <div class="pair even">
      <${Field} label="Kind"><${Select} options=${KINDS} value=${kind} onChange=${setKind} /><//>
      <${Field} label="Need"><${Select} options=${NEEDS} value=${need} onChange=${setNeed} /><//>
    </div>
    ${!["years", "degree"].includes(kind) && html`<${Field} label="${KINDS[kind]} (put ; between alternatives)">
      <input name="any_of" required autofocus autocomplete="off" defaultValue=${start.kind === "degree" ? "" : (start.any_of?.join("; ") ?? "")} />
    <//>`}
    ${kind === "degree" && html`
      <${Field} label="At least"><${Select} options=${DEGREES} value=${level} onChange=${setLevel} /><//>
      <${Field} label="Subject, if it matters (put ; between alternatives)"><input name="fields" autocomplete="off" defaultValue=${start.fields?.join("; ") ?? ""} /><//>`}
    ${kind === "skill" && number("min_years", "Years with it, if that matters", 80)}
    ${kind === "years" && html`<div class="pair even">${number("min_years", "At least", 80)}${number("max_years", "At most", 80)}</div>`}
    ${kind === "place" && number("radius_km", "Within how many km (50 if empty)", 20000)}
  <//>`;
}
