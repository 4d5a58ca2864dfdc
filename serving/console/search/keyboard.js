// Lists without a mouse. A lone letter never acts on anyone: it is typed into the search box.

import { lastDecided, undo } from "../decisions/stages.js";
import { useWindowEvent } from "../shared/loading.js";
import { toast } from "../shared/toast.js";

const STEPS = { ArrowDown: 1, ArrowUp: -1 };
const all = (selector) => [...document.querySelectorAll(selector)];

export function goToFilters() {
  document.querySelector(".filters").open = true;
  document.querySelector(".filters input").focus();
}

export const goToResults = () => (document.querySelector(".card") ?? document.querySelector(".results"))?.focus();

/** `box` is the search box's ref, on a page that has one. */
export function useShortcuts(box) {
  useWindowEvent("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.isComposing || document.querySelector("dialog[open]")) return;
    const [card, input] = [target.closest?.(".card"), box?.current];
    if (target.matches?.("input, textarea, select") && !(target === input && key === "ArrowDown")) return;

    // By the key's place, since on a Mac Alt changes the letter.
    const chord = event.altKey && !event.repeat && event.code.replace(/^Key/, "Alt+");
    const button = chord && card?.querySelector(`[aria-keyshortcuts="${chord}"]`);
    if (button) button.click();
    else if (chord === "Alt+U") undoLast();
    else if (event.altKey) return;
    else if (key in STEPS && (card || target === input || target.matches?.(".more"))) move(card ?? target, STEPS[key], input);
    else if (key === "Enter" && target === card) card.querySelector(".name").click();
    else if (key === "/" && input) (input.focus(), input.select());
    else if (key === "?" && input) document.querySelector(".help-button").click();
    else return void (/^[\p{L}\p{N}"(+]$/u.test(key) && input && (input.focus(), input.select()));
    event.preventDefault();
  });
}

async function undoLast() {
  const subject = lastDecided();
  if (!subject) return toast("There is nothing to undo.");
  await undo(subject);
  toast(lastDecided() === subject ? `The decision on ${subject.name} could not be taken back.` : `Undone for ${subject.name}.`);
}

function move(from, step, input) {
  const stops = [input, ...all(".card, .more")];
  const next = stops[stops.indexOf(from) + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}
