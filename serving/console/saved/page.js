// The Saved page: searches that each new or changed profile is checked against, and who has come to meet them.

import { PersonDrawer, PersonLink } from "../people/drawer.js";
import { phrases } from "../search/active.js";
import { given, toParams } from "../search/query.js";
import { go, link } from "../shared/address.js";
import { get, path, remove } from "../shared/api.js";
import { ago, joined, nameOf, plural, role, when } from "../shared/format.js";
import { Ask, Opens } from "../shared/forms.js";
import { useLoad, usePages } from "../shared/loading.js";
import { html, useEffect, useRef } from "../shared/preact.js";
import { caller } from "../shared/session.js";
import { store } from "../shared/store.js";
import { Badge, Loaded, More, State } from "../shared/widgets.js";

const [SIGN_MS, OPEN_MS] = [15_000, 3000];
const WATCHED = 100;
const changes = store(0);
export const savedSearchesChanged = () => changes.set(changes.get() + 1);

/** The time of the latest match that this browser has shown. */
const seenKey = (id) => `talentloop.seen.${id}`;
const isNew = (at, seen) => Boolean(at) && new Date(at) > new Date(seen ?? 0);
const hasNews = ({ id, last_match_at: at }) => isNew(at, localStorage.getItem(seenKey(id)));

/** On the tab: how many of this recruiter's own saved searches have new matches. */
export function NewMatches() {
  const { data } = useLoad(() => get("saved-searches", { limit: WATCHED }), [changes.use()], { every: SIGN_MS });
  const news = data?.saved_searches.filter((one) => hasNews(one) && [null, caller.get().name].includes(one.actor)).length;
  return news > 0 && html`<span class="tally news">${news}<span class="hidden"> with new matches</span></span>`;
}

export function SavedPage({ params: { id, person } }) {
  return html`<div class="page stack narrow">
    ${id ? html`<${Saved} key=${id} id=${id} />` : html`<${List} />`}
    ${person && html`<${PersonDrawer} key=${person} id=${person} />`}
  </div>`;
}

const inWords = ({ search: { text, filters }, musts }) => joined(text, musts.length > 0 && `Must have ${musts.join(", ")}`, ...phrases(filters).map(([words]) => words));
const COUNTED = 100;

function List() {
  const searches = usePages((offset) => get("saved-searches", { offset }).then(({ saved_searches: items, more }) => ({ items, more })), []);
  const row = (one) => html`<li class="line" key=${one.id}>
    <div>
      <a class="title" dir="auto" href=${link("saved", { id: one.id })}>${one.name}</a>
      <p class="facts">${joined(inWords(one).slice(0, 200), `Saved ${one.actor ? `by ${one.actor} ` : ""}${ago(one.saved_at)}`)}</p>
    </div>
    <${Badge} tone=${hasNews(one) ? "accent" : "plain"}>${one.matches >= COUNTED && "At least "}${one.matches ? plural(one.matches, "match", "matches") : "No match yet"}${hasNews(one) && " · New"}<//>
  </li>`;
  const none = html`<${State} title="No saved searches" text="Save a search, and each new person who meets it will be listed here." />`;
  return html`
    <header><h1>Saved searches</h1></header>
    <section class="panel" aria-label="Saved searches">
      <${Loaded} from=${searches} what="The saved searches" show=${() => (searches.items.length ? html`<ul class="rows">${searches.items.map(row)}</ul>` : none)} />
      <${More} next=${searches.next} />
    </section>`;
}

function Saved({ id }) {
  const search = useLoad(() => get(path`saved-searches/${id}`), [], { every: OPEN_MS });
  const latest = search.data?.last_match_at;
  const matches = usePages((offset) => get(path`saved-searches/${id}/matches`, { offset }).then(({ results: items, more }) => ({ items, more })), [latest]);
  const seen = useRef(localStorage.getItem(seenKey(id))).current;
  useEffect(() => void (latest && (localStorage.setItem(seenKey(id), latest), savedSearchesChanged())), [latest]);

  const row = (one) => html`<li class="line" key=${one.candidate_id}>
    <div><${PersonLink} id=${one.candidate_id} name=${nameOf(one)} /><p class="facts">${joined(role(one), one.city)}</p></div>
    <div class="row">${isNew(one.matched_at, seen) && html`<${Badge} tone="accent">New<//>`}<time class="facts" title=${when(one.matched_at)}>${ago(one.matched_at)}</time></div>
  </li>`;
  const none = html`<${State} title="No match yet" text="People who already met it when it was saved are not listed. Run the search to see them." />`;
  const forget = async () => (await remove(path`saved-searches/${id}`), savedSearchesChanged(), go("saved", {}, { replace: true }));
  const show = ({ name, search: query, musts }) => html`
    <header>
      <div><h1 dir="auto">${name}</h1><p class="muted">${inWords({ search: query, musts }).slice(0, 300)}</p></div>
      <div class="row">
        <${Opens} look="quiet" dialog=${(close) => html`<${Ask} title="Delete ${name}" submit="Delete" act=${forget} onClose=${close}><p>Its list of matches goes too, for your colleagues as well.</p><//>`}>Delete<//>
        <a class="button primary" href=${link("search", toParams({ ...query, filters: given(query.filters ?? {}), sort: null }))}>Run the search</a>
      </div>
    </header>
    <section class="panel" aria-label="Matches">
      <${Loaded} from=${matches} what="The matches" show=${() => (matches.items.length ? html`<ul class="rows">${matches.items.map(row)}</ul>` : none)} />
      <${More} next=${matches.next} />
    </section>`;
  return html`<${Loaded} from=${search} what="The saved search" show=${show} />`;
}
