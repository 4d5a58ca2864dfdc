// The search box's syntax, and the keyboard.

import { h } from "../dom.js";
import { dialog } from "../widgets.js";

const SYNTAX = [
  ["senior data engineer", "Plain words are preferences. They exclude nobody."],
  ['"machine learning"', "This phrase is required."],
  ["+python -php", "Requires one word, and bans another. NOT bans too."],
  ["(java OR kotlin) AND aws", "Operators are written in capitals."],
  ["title:nurse", "Requires it in one field: title, skill or company."],
  ["account*", "Any word that starts this way."],
];
const KEYS = [
  ["/", "Go to the box"],
  ["j k", "Next and previous person; the arrows too"],
  ["Enter", "Open the profile"],
  ["w", "Why this rank?"],
  ["s r h", "Shortlist, reject, hire; again to take it back"],
  ["u", "Undo the last of those"],
  ["m", "More like this"],
  ["?", "This help"],
];

export function showHelp() {
  const keys = (names) => names.split(" ").map((name) => h("kbd", name));
  dialog(
    "",
    "Syntax and keys",
    h("dl.help", SYNTAX.map(([typed, meaning]) => [h("dt", h("code", typed)), h("dd", meaning)])),
    h("h3", "Keyboard"),
    h("dl.help", KEYS.map(([names, meaning]) => [h("dt", keys(names)), h("dd", meaning)])),
  );
}
