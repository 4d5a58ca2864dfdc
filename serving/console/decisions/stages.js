// Each person's stage, as the server last gave it. A button shows a decision only once the server has it.
//
// A `subject` is `{id, name, jobId, searchId, about}`. Without a job, `about` tells one search from another,
// and the stage is remembered only until the page is reloaded.

import { get, path, persistently, post } from "../shared/api.js";
import { caller } from "../shared/session.js";
import { store } from "../shared/store.js";

export const STAGES = { apply: "Applied", contact: "Contacted", shortlist: "Shortlisted", interview: "Interviewing", hire: "Hired", reject: "Rejected" };
export const isDecision = (stage) => ["shortlist", "interview", "hire", "reject"].includes(stage);
const IDS_A_REQUEST = 25;

/** By subject: `{now, pending, trouble, before, subject, settled}`. */
const entries = store(new Map());
/** Changes with each decision that is saved here. */
export const saved = store(0);
let clock = 0;
let decided = [];

const keyOf = ({ id, jobId, about }) => JSON.stringify([id, jobId || null, jobId ? null : about]);
const entryOf = (subject) => entries.get().get(keyOf(subject)) ?? {};
const update = (subject, changes) => entries.set(entries.get().set(keyOf(subject), { ...entryOf(subject), ...changes }));

export const stageOf = (subject) => entryOf(subject).now?.stage;
export const useStage = (subject) => (entries.use(), entryOf(subject));

export function forgetStages() {
  decided = [];
  entries.set(new Map());
}

/** Call it before asking the server. What it gives takes in a stage, unless a decision here has overtaken the answer. */
export function learning() {
  const asked = ++clock;
  return (subject, now = null) => (entryOf(subject).settled ?? 0) < asked && update(subject, { now, settled: asked });
}

export async function recall(jobId, ids) {
  const learn = learning();
  const batches = Array.from({ length: Math.ceil(ids.length / IDS_A_REQUEST) }, (_, n) => ids.slice(n * IDS_A_REQUEST, (n + 1) * IDS_A_REQUEST));
  const answers = await Promise.all(batches.map((some) => get(path`jobs/${jobId}/stages`, { candidate_id: some })));
  const stages = new Map(answers.flatMap(Object.entries));
  ids.forEach((id) => learn({ id, jobId }, stages.get(id)));
}

/** Tells whether it was saved. */
async function change(subject, wanted) {
  const { now, pending, subject: first = subject } = entryOf(subject);
  if (pending) return false;
  // Without a job, an undo has to name the search on which the decision was made.
  const { id, jobId, searchId } = subject.jobId ? subject : first;
  const body = { ...wanted, job_id: jobId || null, search_id: searchId, seen: now?.stage ?? null };
  update(subject, { pending: wanted, trouble: null, subject: first });
  try {
    const answer = await persistently(() => post(path`candidates/${id}/stage`, body));
    const beaten = !answer.changed && isDecision(answer.now?.stage) && answer.now.by !== caller.get()?.name;
    const trouble = beaten && { text: `${answer.now.by ?? "A colleague"} got there first.` };
    update(subject, { now: answer.now, pending: null, trouble, settled: ++clock });
    saved.set(clock);
    return !beaten;
  } catch (error) {
    const conflict = error.code === "conflict";
    if (conflict && jobId) await recall(jobId, [id]).catch(() => {}); // the message says who did what
    const verdict = error.passing ? "It is not certain that this was saved." : "Not saved.";
    const again = (conflict && !wanted.undo) || error.passing ? { label: conflict ? "Overrule" : "Try again", run: () => change(subject, wanted) } : null;
    update(subject, { pending: null, trouble: { text: `${verdict} ${error.message}`, again } });
    return false;
  }
}

export async function decide(subject, stage, reason) {
  const { now: before } = entryOf(subject);
  if (before?.stage === stage && reason === undefined) return;
  if (!(await change(subject, { stage, reason })) || before?.stage === stage) return;
  update(subject, { before: { stage: before?.stage, reason: before?.reason, replacedBy: stage } });
  decided.push(subject);
}

/** Takes the decision back. One that it replaced a moment ago returns. */
export async function undo(subject) {
  const { now, before } = entryOf(subject);
  if (!isDecision(now?.stage) || !(await change(subject, { stage: now.stage, undo: true }))) return;
  decided = decided.filter((one) => keyOf(one) !== keyOf(subject));
  update(subject, { before: null });
  const lost = before?.replacedBy === now.stage && isDecision(before.stage) && entryOf(subject).now?.stage !== before.stage;
  if (lost) await change(subject, { stage: before.stage, reason: before.reason });
}

export const lastDecided = () => decided.at(-1);

/** Moves the decisions on a search to the job that was made from it. Gives those who could not be moved. */
export async function carryOver(about, jobId) {
  const made = [...entries.get().values()].filter(({ subject, now }) => subject && !subject.jobId && subject.about === about && isDecision(now?.stage));
  const moves = made.map(async ({ subject, now }) => {
    if (!(await change({ ...subject, jobId }, { stage: now.stage, reason: now.reason }))) return [subject];
    await change(subject, { stage: now.stage, undo: true }); // or training would count it twice
    return [];
  });
  return (await Promise.all(moves)).flat();
}
