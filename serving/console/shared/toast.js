// A passing line at the foot of the page.

import { html, useEffect } from "./preact.js";
import { store } from "./store.js";

const SHOWN_MS = 8000;
const shown = store(null);

export const toast = (...content) => shown.set(content);

export function Toast() {
  const content = shown.use();
  useEffect(() => {
    const timer = setTimeout(() => shown.set(null), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [content]);
  return html`<div id="toast" role="status">${content && html`<div class="toast">${content}</div>`}</div>`;
}
