// Requests, as state that a component draws.

import { useEffect, useLayoutEffect, useRef, useState } from "./preact.js";

/**
 * Calls `load` again whenever `about` changes. Gives `{data, error, busy, reload}`.
 * `data` stays while the next answer is awaited, and a slow answer never replaces a newer one.
 */
export function useLoad(load, about = [], { every } = {}) {
  const [state, setState] = useState({ busy: true });
  const latest = useRef({ turn: 0 }).current;
  const subject = JSON.stringify(about);
  Object.assign(latest, { load, subject });

  async function reload({ quietly = false } = {}) {
    if (quietly && latest.waiting) return;
    const [turn, { subject }] = [++latest.turn, latest];
    latest.waiting = true;
    if (!quietly) setState((old) => ({ data: old.data, subject, busy: true }));
    let outcome;
    try {
      outcome = { data: await latest.load() };
    } catch (error) {
      outcome = { error };
    }
    if (turn !== latest.turn) return;
    latest.waiting = false;
    setState((old) => ({ data: quietly ? old.data : undefined, subject, busy: false, ...outcome }));
  }

  useLayoutEffect(() => void reload(), [subject]);
  useEvery(every, () => reload({ quietly: true }));
  return { ...state, busy: state.busy || state.subject !== subject, reload: () => reload(), refresh: () => ((latest.waiting = false), reload({ quietly: true })) };
}

/** A list that is fetched a page at a time. `load(offset)` gives `{items, more, ...}`. */
export function usePages(load, about) {
  const first = useLoad(() => load(0), about);
  const [later, setLater] = useState({});
  const { pages = [], busy, error } = first.data && later.after === first.data ? later : {};
  const all = first.data ? [first.data, ...pages] : [];
  const items = all.flatMap((page) => page.items);

  async function more() {
    const after = first.data;
    const settle = (outcome) => setLater((old) => (old.after === after ? { after, pages, ...outcome } : old));
    setLater({ after, pages, busy: true });
    await load(items.length, all.at(-1)).then((page) => settle({ pages: [...pages, page] }), (error) => settle({ error }));
  }

  return { ...first, items, next: { exists: all.at(-1)?.more, busy, error, load: more } };
}

/** Something that a button does. `run` is ignored until the last run has ended, so a double click acts once. */
export function useAction(act) {
  const [state, setState] = useState({});
  const running = useRef(false);

  async function run(...given) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await act(...given);
      setState({});
    } catch (error) {
      setState({ error });
    }
    running.current = false;
  }

  return { ...state, run };
}

/** While the tab is visible, and on returning to it. */
export function useEvery(milliseconds, work) {
  const latest = useRef(work);
  latest.current = work;
  useEffect(() => {
    if (!milliseconds) return;
    const tick = () => document.hidden || latest.current();
    const timer = setInterval(tick, milliseconds);
    document.addEventListener("visibilitychange", tick);
    return () => (clearInterval(timer), document.removeEventListener("visibilitychange", tick));
  }, [milliseconds]);
}

/** `value`, once it has stopped changing: typing should not send a request for each letter. */
export function useSettled(value, milliseconds = 200) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

export function useWindowEvent(name, listener) {
  useLayoutEffect(() => (addEventListener(name, listener), () => removeEventListener(name, listener)));
}
