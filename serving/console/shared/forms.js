// Forms, fields and dialogs.

import { html, useLayoutEffect, useRef, useState } from "./preact.js";
import { useAction } from "./loading.js";
import { Button, Problem } from "./widgets.js";

/** `onSubmit` gets the named fields' values. */
export function Form({ look, onSubmit, children, ...rest }) {
  const submit = (event) => (event.preventDefault(), onSubmit(Object.fromEntries(new FormData(event.currentTarget))));
  return html`<form class=${look} onSubmit=${submit} ...${rest}>${children}</form>`;
}

export const Field = ({ label, children }) => html`<label class="field"><span>${label}</span>${children}</label>`;

/** `options` maps each value to its words. */
export function Select({ options, value, onChange, ...rest }) {
  const option = ([one, words]) => html`<option value=${one}>${words}</option>`;
  return html`<select value=${value} onChange=${(event) => onChange(event.target.value)} ...${rest}>${Object.entries(options).map(option)}</select>`;
}

/** What is being typed. It outlasts a redraw, and gives way when `value` itself changes. */
export function useDraft(value) {
  const [draft, setDraft] = useState(value);
  useLayoutEffect(() => setDraft(value), [value]);
  return [draft, setDraft];
}

/** Tells `onChange` once a valid value is entered or the field is left. With `adds`, it is then empty again. */
export function Input({ value = "", onChange, adds, label, type = "text", ...rest }) {
  const [draft, setDraft] = useDraft(String(value));

  function change({ target }) {
    // A date changes with each digit of its year, and is no mistake until it is whole.
    if (!(type === "date" ? target.checkValidity() : target.reportValidity())) return;
    const typed = target.value.trim();
    if (adds) setDraft((target.value = ""));
    if (typed !== String(value)) onChange(type === "number" && typed ? Number(typed) : typed);
  }

  return html`<input type=${type} aria-label=${label} autocomplete="off" value=${draft} onInput=${(event) => setDraft(event.target.value)} onChange=${change} ...${rest} />`;
}

/** A modal. Escape closes it, and so does a click outside unless it has a field, whose text would be lost. */
export function Dialog({ title, look, onClose, children }) {
  const element = useRef(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog.showModal();
    return () => dialog.close(); // which returns the focus
  }, []);
  const outside = ({ target }) => target === element.current && !target.querySelector("input, textarea") && onClose();
  // A file field and a dialog inside this one send `cancel` events of their own.
  const cancel = (event) => event.target === element.current && (event.preventDefault(), onClose());
  return html`<dialog ref=${element} class=${look} aria-label=${title} onCancel=${cancel} onMouseDown=${outside}>
    <div class="sheet">
      <header><h2 dir="auto">${title}</h2><${Button} look="quiet square" icon="cross" aria-label="Close" onClick=${onClose} /></header>
      ${children}
    </div>
  </dialog>`;
}

/** A dialog with one thing to do. It closes once `act(values)` has succeeded, and otherwise says why not. */
export function Ask({ title, submit = title, act, onClose, children }) {
  const action = useAction(async (values) => (await act(values), onClose()));
  return html`<${Dialog} title=${title} onClose=${onClose}>
    <${Form} look="stack" onSubmit=${action.run}>
      ${children}
      <${Problem} error=${action.error} />
      <div class="row end"><${Button} onClick=${onClose}>Cancel<//><${Button} look="primary" type="submit" busy=${action.busy}>${submit}<//></div>
    <//>
  <//>`;
}

/** A button that opens `dialog(close)`. */
export function Opens({ dialog, children, ...rest }) {
  const [open, setOpen] = useState(false);
  return html`<${Button} aria-haspopup="dialog" onClick=${() => setOpen(true)} ...${rest}>${children}<//>${open && dialog(() => setOpen(false))}`;
}
