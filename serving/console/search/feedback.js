// What the recruiter does, sent as events. A button shows an action only once Kafka has it.

import { get, post } from "../api.js";
import { nameOf } from "../format.js";
import { button, prose, toast } from "../widgets.js";

export const DONE = { shortlist: "Shortlisted", reject: "Rejected", hire: "Hired" };

const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16).padStart(8, "0")).join("");
const keyOf = (jobId, about, id) => JSON.stringify([jobId ?? null, jobId ? null : about, id]);

/** A `hit` is `{result, searchId, jobId, about}`; `about` tells apart the queries that have no job. */
export class Feedback {
  #actor;
  #standing = new Map();
  #history = [];
  #clicked = new Set();
  #queue = Promise.resolve();
  #lastAt = 0;
  changed = () => {};

  constructor(actor) {
    this.#actor = actor;
  }

  /** Each action that stands, with the search on which it was taken: an undo has to name the same one. */
  on({ result, jobId, about }) {
    const key = keyOf(jobId, about, result.candidate_id);
    if (!this.#standing.has(key)) this.#standing.set(key, {});
    return this.#standing.get(key);
  }

  /** Learns what was done for a job elsewhere. What this page did may be newer, and wins. */
  async recall(jobId) {
    const known = await get(`jobs/${encodeURIComponent(jobId)}/feedback`).catch(() => ({}));
    for (const [id, actions] of Object.entries(known)) {
      const standing = this.on({ result: { candidate_id: id }, jobId });
      for (const action of actions) standing[action] ??= {};
    }
  }

  opened(hit) {
    const key = keyOf(null, hit.searchId, hit.result.candidate_id);
    if (this.#clicked.has(key)) return;
    this.#clicked.add(key);
    post("events", [this.#event(hit, "click", hit)]).catch(() => this.#clicked.delete(key));
  }

  toggle(hit, action) {
    this.#inTurn(async () => {
      const standing = this.on(hit);
      const before = { ...standing };
      const taken = !standing[action];
      const wanted = { [action]: taken && { searchId: hit.searchId } };
      if (taken && action !== "reject") wanted.reject = false;
      await this.#set(hit, wanted);
      this.#history.push({ hit, wanted: Object.fromEntries(Object.keys(wanted).map((one) => [one, before[one] ?? false])) });
      const name = nameOf(hit.result);
      toast(taken ? `${DONE[action]} ${name}` : `${name} is no longer ${DONE[action].toLowerCase()}`, button(".link", () => this.undoLast(), "Undo"));
    });
  }

  undoLast() {
    this.#inTurn(async () => {
      const last = this.#history.at(-1);
      if (!last) return toast("There is nothing to undo");
      await this.#set(last.hit, last.wanted);
      this.#history.pop();
      toast(`Undone for ${nameOf(last.hit.result)}`);
    });
  }

  #inTurn(work) {
    this.#queue = this.#queue.then(work).catch((error) => toast(prose(`Not saved. ${error.message}`)));
  }

  async #set(hit, wanted) {
    const standing = this.on(hit);
    const changes = Object.entries(wanted).filter(([action, taken]) => Boolean(taken) !== Boolean(standing[action]));
    await post("events", changes.map(([action, taken]) => ({ ...this.#event(hit, action, taken || standing[action]), undo: !taken })));
    Object.assign(standing, Object.fromEntries(changes));
    this.changed();
  }

  #event(hit, action, { searchId }) {
    // Times order an action and its undo, so no two may be equal.
    this.#lastAt = Math.max(Date.now(), this.#lastAt + 1);
    const at = new Date(this.#lastAt).toISOString();
    return { type: "feedback", id: newId(), at, action, candidate_id: hit.result.candidate_id, search_id: searchId, job_id: hit.jobId, actor: this.#actor };
  }
}
