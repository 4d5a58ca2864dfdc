// The People page: find anyone by name, e-mail or phone, apart from ranking.

import { amend, link } from "../shared/address.js";
import { get } from "../shared/api.js";
import { joined, nameOf, role } from "../shared/format.js";
import { useLoad, useSettled } from "../shared/loading.js";
import { html, useLayoutEffect, useRef } from "../shared/preact.js";
import { Badge, Icon, Loaded, State } from "../shared/widgets.js";
import { AllDuplicates } from "./duplicates.js";
import { Person, usePerson } from "./person.js";
import { ImportButton } from "./upload.js";

export function PeoplePage({ params: { id, q = "" } }) {
  return id ? html`<${PersonPage} key=${id} id=${id} />` : html`<${Directory} typed=${q} />`;
}

function PersonPage({ id }) {
  const person = usePerson(id);
  return html`<div class="page stack whole-person"><header><h1 dir="auto">${person.name ?? "Profile"}</h1></header><${Person} person=${person} /></div>`;
}

function Directory({ typed }) {
  const input = useRef(null);
  useLayoutEffect(() => input.current.focus(), []);
  const wanted = useSettled(typed.trim());
  return html`<div class="page stack narrow">
    <header><h1>People</h1><${ImportButton} /></header>
    <div class="box" role="search">
      <${Icon} name="search" />
      <input ref=${input} aria-label="Find a person" placeholder="Name, e-mail or phone" autocomplete="off" spellcheck=${false} maxlength="200" value=${typed} onInput=${(event) => amend({ q: event.target.value }, { replace: true })} />
    </div>
    ${wanted ? html`<${Found} wanted=${wanted} />` : html`<${AllDuplicates} />`}
  </div>`;
}

function Found({ wanted }) {
  const found = useLoad(() => get("candidates", { q: wanted }), [wanted]);
  const row = (one) => html`<li class="line" key=${one.id}>
    <div><a class="title" dir="auto" href=${link("people", { id: one.id })}>${nameOf(one)}</a><p class="facts">${joined(role(one), one.city, one.emails[0], one.matched === "phone" && one.phones[0])}</p></div>
    ${(one.do_not_contact || one.consent_lapsed) && html`<${Badge} tone="bad">Do not contact<//>`}
  </li>`;
  const show = ({ candidates, more }) => {
    if (!candidates.length) return html`<${State} title="Nobody by that name" text="Try part of the name, or their e-mail or phone." />`;
    return html`<ul class="rows">${candidates.map(row)}</ul>${more && html`<p class="muted padded">There are more. Type more of the name.</p>`}`;
  };
  return html`<section class="panel" aria-label="People found" aria-busy=${found.busy}><${Loaded} from=${found} what="The people" show=${show} /></section>`;
}
