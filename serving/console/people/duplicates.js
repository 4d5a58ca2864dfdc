// Profiles that may be one person. They are merged only when a recruiter says so.

import { go, link } from "../shared/address.js";
import { get, path, post } from "../shared/api.js";
import { joined, nameOf, role, when } from "../shared/format.js";
import { Ask, Opens } from "../shared/forms.js";
import { useAction, useLoad, useSettled } from "../shared/loading.js";
import { html, useState } from "../shared/preact.js";
import { toast } from "../shared/toast.js";
import { Button, Loaded, Panel, Problem } from "../shared/widgets.js";
import { useImported } from "./upload.js";

const INDEXED_MS = 3000;
const SAME = { email: "the same e-mail", phone: "the same phone", resume: "nearly the same résumé" };
const sharing = (same) => new Intl.ListFormat("en").format(same.map((part) => SAME[part])).replace("e-mail and the same", "e-mail and");

/** Those merged here: the server may list them for a moment longer. */
const gone = new Set();
const present = (people) => people.filter((one) => !gone.has(one.id));

/** On a person's page. */
export function PossibleDuplicates({ person }) {
  const { data, refresh } = useLoad(() => get(path`candidates/${person.id}/duplicates`));
  const merged = (kept) => (kept === person.id ? refresh() : go("people", { id: kept }));
  return present(data?.duplicates ?? []).map((other) => html`<div class="notice warn" key=${other.id}>
    <p>This may be the same person as <a href=${link("people", { id: other.id })}>${nameOf(other)}</a>, with ${sharing(other.same)}.</p>
    <${Choices} pair=${[{ ...person, updated_at: data.updated_at }, other]} merged=${merged} changed=${refresh} />
  </div>`);
}

export function AllDuplicates() {
  const found = useLoad(() => get("duplicates"));
  // Imported résumés take a moment to be indexed.
  const imported = useSettled(useImported(), INDEXED_MS);
  useLoad(() => found.data && found.refresh(), [imported]);
  const name = (one) => html`<div><a class="title" href=${link("people", { id: one.id })}>${nameOf(one)}</a><p class="facts">${joined(role(one), one.city)}</p></div>`;
  const row = ({ same, candidates: [first, second, ...others] }) => html`<li class="line twins" key="${first.id} ${second.id}">
    ${name(first)}${name(second)}
    <p class="facts">With ${sharing(same)}${others.length > 0 && `, as ${others.length} more`}</p>
    <${Choices} pair=${[first, second]} merged=${found.refresh} changed=${found.refresh} />
  </li>`;
  const show = ({ groups, more }) => {
    const open = groups.map((group) => ({ ...group, candidates: present(group.candidates) })).filter((group) => group.candidates.length > 1);
    if (!open.length && !more) return html`<p class="muted padded">No two profiles seem to be one person.</p>`;
    return html`<ul class="rows">${open.map(row)}</ul>${more && html`<p class="muted padded">More will show as you settle these.</p>`}`;
  };
  return html`<${Panel} title="Possible duplicates"><${Loaded} from=${found} what="The duplicates" show=${show} /><//>`;
}

function Choices({ pair, merged, changed }) {
  const say = (undo) => post(path`candidates/${pair[0].id}/distinct`, { other: pair[1].id, undo }).then(changed);
  const undo = () => say(true).then(() => toast("They are flagged again."), (error) => toast(error.message));
  const dismiss = useAction(async () => {
    await say(false);
    toast("Kept as two people. ", html`<${Button} look="link" onClick=${undo}>Undo<//>`);
  });
  return html`<div class="row">
    <${MergeButton} pair=${pair} merged=${merged} />
    <${Button} look="small" busy=${dismiss.busy} onClick=${dismiss.run}>Not the same<//>
    <${Problem} error=${dismiss.error} />
  </div>`;
}

function MergeButton({ pair, merged }) {
  const [kept, setKept] = useState(pair[0].id);

  async function merge() {
    const leaving = pair.find((one) => one.id !== kept);
    await post(path`candidates/${leaving.id}/merge`, { into: kept });
    gone.add(leaving.id);
    toast("Merged. The history of both is now on one profile.");
    merged(kept);
  }

  const choice = (one) => html`<label class="option">
    <input type="radio" name="kept" checked=${one.id === kept} onChange=${() => setKept(one.id)} />
    <span><strong>${nameOf(one)}</strong><span class="facts">${joined(role(one), one.city ?? one.location?.city, ...one.emails, ...one.phones, `Id ${one.id}`, `Updated ${when(one.updated_at)}`)}</span></span>
  </label>`;
  const dialog = (close) => html`<${Ask} title="Merge two profiles" submit="Merge" act=${merge} onClose=${close}>
    <fieldset><legend>Which profile stays?</legend>${pair.map(choice)}</fieldset>
    <p class="muted">It keeps its own résumé. The other leaves every search, and its applications and decisions move to the one that stays. If either must not be contacted, that holds.</p>
  <//>`;
  return html`<${Opens} look="small" dialog=${dialog}>Merge…<//>`;
}
