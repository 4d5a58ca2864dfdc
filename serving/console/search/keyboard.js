// Search without a mouse. A letter acts on a person only while their card has the focus.

import { showHelp } from "./help.js";

const STEPS = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };

export function shortcuts(box, results, feedback) {
  return (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || target.closest("dialog")) return;
    const card = target.closest(".card");
    const leavesBox = target === box && key === "ArrowDown";
    if (target.matches("input, textarea, select") && !leavesBox) return;

    const shortcut = card?.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
    if (key in STEPS && (card || leavesBox || key.length === 1)) move(card ?? target.closest(".more"), STEPS[key]);
    else if (event.repeat) return;
    else if (shortcut) shortcut.click();
    else if (key === "Enter" && target === card) card.querySelector(".name").click();
    else if (key === "u") feedback.undoLast();
    else if (key === "/") (box.focus(), box.select());
    else if (key === "?") showHelp();
    else return;
    event.preventDefault();
  };

  function move(from, step) {
    const stops = [box, ...results.querySelectorAll(".card, .more")];
    const next = stops[from ? stops.indexOf(from) + step : 1];
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest" });
  }
}
