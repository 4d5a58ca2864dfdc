// State that several parts of the page share.

import { useLayoutEffect, useState } from "./preact.js";

/** `use()` gives the value, and draws its component again after each `set`. */
export function store(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      listeners.forEach((listener) => listener({}));
    },
    use() {
      const [, redraw] = useState();
      const drawn = value;
      useLayoutEffect(() => {
        listeners.add(redraw);
        if (value !== drawn) redraw({});
        return () => listeners.delete(redraw);
      }, []);
      return value;
    },
  };
}
