// The frame around the pages, and the key.

import { forgetStages } from "./decisions/stages.js";
import { HealthPage } from "./health/page.js";
import { JobsPage } from "./jobs/page.js";
import { ModelsPage } from "./models/page.js";
import { PeoplePage } from "./people/page.js";
import { Uploads } from "./people/upload.js";
import { NewMatches, SavedPage } from "./saved/page.js";
import { SearchPage } from "./search/page.js";
import { address, link } from "./shared/address.js";
import { get } from "./shared/api.js";
import { Field, Form } from "./shared/forms.js";
import { joined } from "./shared/format.js";
import { useLoad } from "./shared/loading.js";
import { html, render, useErrorBoundary, useLayoutEffect, useRef } from "./shared/preact.js";
import { caller, key, signIn, signOut } from "./shared/session.js";
import { Toast } from "./shared/toast.js";
import { Button, Loaded, Notice, State, prose } from "./shared/widgets.js";

const RECRUITERS = ["search", "admin"];
const PAGES = new Map([
  ["search", { title: "Search", roles: RECRUITERS, Page: SearchPage }],
  ["jobs", { title: "Jobs", roles: RECRUITERS, Page: JobsPage }],
  ["people", { title: "People", roles: RECRUITERS, Page: PeoplePage }],
  ["saved", { title: "Saved", roles: RECRUITERS, Page: SavedPage, Sign: NewMatches }],
  ["models", { title: "Models", roles: ["admin"], Page: ModelsPage }],
  ["health", { title: "Health", roles: ["admin"], Page: HealthPage }],
]);

function Console() {
  const { secret, refused } = key.use();
  const me = caller.use();
  return html`
    <header class="top">
      <div class="wrap">
        <span class="brand"><img src="console/icon.svg" alt="" width="24" height="24" /><span>talentloop</span></span>
        ${me && html`<${Tabs} me=${me} />`}
        ${me && html`<div id="caller">
          <span class="muted cut">${joined(me.name, me.tenant !== "default" && me.tenant, me.groups.join(", "))}</span>
          <${Button} look="quiet" onClick=${() => signOut()}>Sign out<//>
        </div>`}
      </div>
    </header>
    <main class="wrap">${me ? html`<${Desk} me=${me} key=${secret} />` : secret ? html`<${Checking} key=${secret} />` : html`<${SignIn} refused=${refused} />`}</main>
    <${Toast} />`;
}

const pageOf = ({ page }) => (PAGES.has(page) ? page : "search");

function Tabs({ me }) {
  const here = address.use();
  // The Search tab leads back to the search that was left.
  const lastSearch = useRef({});
  if (here.page === "search") lastSearch.current = { ...here.params, person: null };
  const tab = ([name, { title, roles, Sign }]) => {
    const current = name === pageOf(here);
    const href = link(name, name === "search" && !current ? lastSearch.current : {});
    return roles.includes(me.role) && html`<a href=${href} aria-current=${current ? "page" : null}>${title}${Sign && html`<${Sign} />`}</a>`;
  };
  return html`<nav aria-label="Pages">${[...PAGES].map(tab)}</nav>`;
}

function Desk({ me }) {
  const here = address.use();
  const { title, roles, Page } = PAGES.get(pageOf(here));
  const [broken, mend] = useErrorBoundary(reportError);
  useLayoutEffect(() => void (document.title = `${title} · talentloop`), [title]);
  useLayoutEffect(() => void (broken && mend()), [here]);
  useLayoutEffect(() => void scrollTo(0, 0), [title, here.params.id]);
  useLayoutEffect(() => forgetStages, []);
  if (broken) return html`<${State} title="This page cannot be shown" text="Its address may be incomplete."><a class="button" href="#search">Start a new search</a><//>`;
  if (!roles.includes(me.role)) {
    const needed = roles.includes("search") ? "a recruiter's" : "an administrator's";
    return html`<${State} title="${title} needs another key" text="It opens with ${needed} key."><${Button} onClick=${() => signOut()}>Use another key<//><//>`;
  }
  return html`<${Page} params=${here.params} /><${Uploads} />`;
}

function Checking() {
  const { secret } = key.get();
  const check = useLoad(() => get("me").then((me) => void (secret === key.get().secret && caller.set(me))));
  return html`<${Loaded} from=${check} what="The console" />`;
}

function SignIn({ refused }) {
  const input = useRef(null);
  useLayoutEffect(() => input.current.focus(), []);
  return html`<${Form} look="gate panel" onSubmit=${({ secret, stay }) => signIn(secret, Boolean(stay))}>
    <h1>Enter your key</h1>
    <p class="muted">Whoever runs talentloop for your team gives you one. Your decisions carry its name.</p>
    ${refused && html`<${Notice} tone="bad" text="That key is unknown, expired or revoked. Ask for a new one." />`}
    <${Field} label="API key"><input ref=${input} name="secret" type="password" required autocomplete="off" placeholder="tl_…" /><//>
    <label class="check"><input name="stay" type="checkbox" />Stay signed in on this computer</label>
    <${Button} look="primary" type="submit">Open the console<//>
    <details><summary>I run it myself</summary><p class="muted">${prose("`talentloop keys create NAME --role search` makes a recruiter's key.")}</p></details>
  <//>`;
}

render(html`<${Console} />`, document.getElementById("app"));
