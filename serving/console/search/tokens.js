// A short list of words: Enter or a comma adds one, and its cross removes it.

import { fill, h } from "../dom.js";
import { chip } from "../widgets.js";

/** `listed: false` leaves showing the words to someone else. */
export function tokens(label, placeholder, changed, { listed = true } = {}) {
  let words = [];
  const input = h("input", { type: "text", "aria-label": label, placeholder, autocomplete: "off", onchange: add });
  const element = h(listed ? "div.tokens" : "div", input);

  function add() {
    const typed = input.value.split(",").map((word) => word.trim());
    input.value = "";
    if (typed.some(Boolean)) changed([...new Set([...words, ...typed.filter(Boolean)])]);
  }

  input.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Enter", ","].includes(event.key)) return;
    event.preventDefault();
    add();
  });

  function show(shown = []) {
    words = shown;
    if (listed) fill(element, words.map((word) => chip(word, () => changed(words.filter((one) => one !== word)))), input);
  }

  return { element, show };
}
