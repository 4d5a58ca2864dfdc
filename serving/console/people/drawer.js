// A person, opened beside a list. It is in the address, so Back closes it.

import { address, amend, link } from "../shared/address.js";
import { post } from "../shared/api.js";
import { Dialog } from "../shared/forms.js";
import { html, useEffect } from "../shared/preact.js";
import { caller } from "../shared/session.js";
import { Person, usePerson } from "./person.js";

const clicked = new Set();

/** A plain click opens the drawer; in a new tab the link gives the person's own page. */
export function PersonLink({ id, name }) {
  function open(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (address.get().params.person === id) return;
    amend({ person: id });
    history.replaceState({ drawer: true }, "");
  }
  return html`<a class="name" dir="auto" href=${link("people", { id })} onClick=${open}>${name}</a>`;
}

function close() {
  const openedHere = history.state?.drawer;
  amend({ person: null }, { replace: true }); // at once: going back takes a moment, in which typing would be lost
  if (openedHere) history.back();
}

export function PersonDrawer({ id, subject }) {
  const person = usePerson(id);
  useEffect(() => void (subject?.searchId && recordClick(subject)), [subject?.searchId]);
  return html`<${Dialog} look="side wide" title=${person.name ?? subject?.name ?? "Profile"} onClose=${close}>
    <${Person} person=${person} subject=${subject} />
    <a href=${link("people", { id })}>Open as a page</a>
  <//>`;
}

function recordClick({ id, searchId, jobId }) {
  const once = JSON.stringify([searchId, id]);
  if (clicked.has(once)) return;
  clicked.add(once);
  const event = { type: "feedback", action: "click", candidate_id: id, search_id: searchId, job_id: jobId, actor: caller.get().name };
  post("events", [event]).catch(() => clicked.delete(once));
}
