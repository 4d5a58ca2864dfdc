// The search box's syntax, and the keyboard.

import { Dialog } from "../shared/forms.js";
import { html } from "../shared/preact.js";

const SYNTAX = [
  ["accountant with a CPA, not from banking", "A sentence becomes requirements. They order people, and remove nobody."],
  ['"machine learning"', "This phrase must be there."],
  ["(java OR kotlin) AND aws", "Beside quotes or brackets, operators work in any case."],
  ["+python -php", "Requires one word, and bans another. NOT bans too."],
  ["sap NEAR/3 payroll", "Within three words of each other."],
  ["title:nurse", "Looks in one field: title, past_title, skill, company, school, degree, certificate, place or tag."],
  ["account*", "Any word that starts this way."],
];
const KEYS = [
  ["/", "Go to the search box. Typing a letter goes there too"],
  ["↓ ↑", "Next and previous person"],
  ["Enter", "Open the person"],
  ["Alt+S Alt+R", "Shortlist, reject"],
  ["Alt+U", "Undo your last decision"],
  ["Alt+W Alt+M", "Why this rank? More like this"],
  ["?", "This help"],
];

export function Help({ close }) {
  return html`<${Dialog} title="Searching" onClose=${close}>
    <dl class="help">${SYNTAX.map(([typed, meaning]) => html`<dt><code>${typed}</code></dt><dd>${meaning}</dd>`)}</dl>
    <h3>Keyboard</h3>
    <dl class="help">${KEYS.map(([names, meaning]) => html`<dt>${names.split(" ").map((name) => html`<kbd>${name}</kbd>`)}</dt><dd>${meaning}</dd>`)}</dl>
  <//>`;
}
