// Résumé files, dropped anywhere on the console or chosen with a button.

import { link } from "../shared/address.js";
import { persistently, post } from "../shared/api.js";
import { count, joined, nameOf } from "../shared/format.js";
import { Dialog } from "../shared/forms.js";
import { useWindowEvent } from "../shared/loading.js";
import { html, useRef, useState } from "../shared/preact.js";
import { store } from "../shared/store.js";
import { Button, Icon } from "../shared/widgets.js";

const AT_ONCE = 3;
const NOT_A_RESUME = "This is a list, not a résumé. Ask whoever runs talentloop for you to import it.";
/** `{files, open}`. Each file is `{file, answer, error}`, and waits while it has neither of the last two. */
const uploads = store({ files: [], open: false });
const isWaiting = (one) => !one.answer && !one.error;

/** How many files have been imported. */
export const useImported = () => uploads.use().files.filter((one) => one.answer).length;

function send(chosen) {
  const fresh = chosen.filter((file) => !file.name.startsWith(".")).map((file) => ({ file }));
  const { files } = uploads.get();
  uploads.set({ files: [...(files.some(isWaiting) ? files : []), ...fresh], open: true });
  const queue = fresh.values();
  Array.from({ length: AT_ONCE }, async () => {
    for (const one of queue) {
      // The same file always gives the same person, so sending it again is safe.
      await persistently(() => post("files", one.file, { name: one.file.name })).then((answer) => (one.answer = answer), (error) => (one.error = error));
      uploads.set(uploads.get());
    }
  });
}

async function filesIn(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, found] = [entry.createReader(), []];
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) found.push(...some);
  return (await Promise.all(found.map(filesIn))).flat();
}

export function ImportButton({ look }) {
  const input = useRef(null);
  const chosen = ({ target }) => (send([...target.files]), (target.value = ""));
  return html`<${Button} look=${look} icon="up" onClick=${() => input.current.click()}>Import résumés<//><input ref=${input} type="file" multiple hidden onChange=${chosen} />`;
}

export function Uploads() {
  const { files, open } = uploads.use();
  const [over, setOver] = useState(false);
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  useWindowEvent("dragover", (event) => hasFiles(event) && (event.preventDefault(), setOver(true)));
  useWindowEvent("dragleave", (event) => event.relatedTarget || setOver(false));
  useWindowEvent("beforeunload", (event) => files.some(isWaiting) && event.preventDefault());
  useWindowEvent("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    setOver(false);
    const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    send((await Promise.all(dropped.map((item) => (item.webkitGetAsEntry()?.isDirectory ? filesIn(item.webkitGetAsEntry()) : item.getAsFile())))).flat());
  });

  const show = (shown) => uploads.set({ files, open: shown });
  const [left, refused] = [files.filter(isWaiting).length, files.filter((one) => one.error).length];
  const progress = joined(`${count(files.length - left - refused)} of ${count(files.length)} imported`, refused > 0 && `${count(refused)} could not be read`);
  return html`
    ${over && html`<div class="drop"><p><${Icon} name="up" />Drop résumés to import them</p></div>`}
    ${!open && left > 0 && html`<${Button} look="uploading" onClick=${() => show(true)}>${progress}<//>`}
    ${open && html`<${Dialog} title="Importing résumés" onClose=${() => show(false)}>
      <p role="status"><strong>${progress}.</strong> ${left ? "You can close this and go on working." : "Searches find them in a moment."}</p>
      <progress aria-label="Files done" max=${files.length} value=${files.length - left}></progress>
      <ul class="rows files">${files.toSorted((a, b) => Boolean(b.error) - Boolean(a.error)).map((one) => html`<${Outcome} ...${one} close=${() => show(false)} />`)}</ul>
    <//>`}`;
}

function Outcome({ file, answer, error, close }) {
  const person = (one) => html`<p><a href=${link("people", { id: one.id })} onClick=${close}>${nameOf(one)}</a>${one.title && ` · ${one.title}`}</p>`;
  return html`<li>
    <p class="facts cut">${file.name}</p>
    ${error ? html`<p class="refused">${error.code === "forbidden" ? NOT_A_RESUME : error.message}</p>` : answer ? answer.candidates.slice(0, 5).map(person) : html`<p class="muted">Reading…</p>`}
    ${answer?.bad > 0 && html`<p class="refused">${count(answer.bad)} of its rows could not be read.</p>`}
  </li>`;
}
