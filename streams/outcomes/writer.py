"""Each person's last words in Redis, swapped atomically with all that follows from them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import orjson
from redis.asyncio import Redis

from talentloop.infra.redis.client import reaching
from talentloop.infra.stores.state.feedback import NO_FAULT, FeedbackRecord, latest_per_subject
from talentloop.serving.search.rank.outcomes import (
    CONTACTED,
    FAULTED,
    LIKED,
    REJECTED,
    REPLIED,
    Keys,
    context,
)

# Writes each person whose acts are still as they were read, and returns the others.
_SWAP = """
local function put(key, field, value)
  if value == '' then return redis.call('HDEL', key, field) end
  return redis.call('HSET', key, field, value)
end
local raced = {}
for _, row in ipairs(cjson.decode(ARGV[1])) do
  local person, old, new, entries, hires, verdicts = unpack(row)
  if (redis.call('HGET', KEYS[1], person) or '') == old then
    put(KEYS[1], person, new)
    put(KEYS[2], person, entries)
    if hires then
      put(KEYS[3], person, hires)
      redis.call('HINCRBY', KEYS[4], 'hires', 1)
    end
    for job, verdict in pairs(verdicts) do put(ARGV[2] .. job, person, verdict) end
  else
    raced[#raced + 1] = person
  end
end
return raced
"""
_RETITLE = """
for field, title in pairs(cjson.decode(ARGV[1])) do
  local old = redis.call('HGET', KEYS[1], field)
  if old and old ~= title then redis.call('HINCRBY', KEYS[2], 'titles', 1) end
  redis.call('HSET', KEYS[1], field, title)
end
"""


class Outcome(NamedTuple):
    """What came of one person and one job."""

    flags: int
    hired: bool
    verdict: str
    """REJECTED, the time at which they were last liked, or empty."""


def outcome(acts: Iterable[FeedbackRecord]) -> Outcome:
    """From the last words on one person and one job."""
    done = {act.action: act for act in acts if not act.undo}
    liked = max((done[step].at for step in ("shortlist", "interview", "hire") if step in done), default=None)
    rejection = done.get("reject")
    flags = LIKED if liked else FAULTED if rejection and rejection.reason not in NO_FAULT else 0
    if "reply" in done or "contact" in done:
        # Many an ATS logs the interview but not the reply that led to it.
        flags |= CONTACTED | (REPLIED if done.keys() & {"reply", "interview", "hire"} else 0)
    if rejection and not (liked and liked > rejection.at):
        return Outcome(flags, "hire" in done, REJECTED)
    return Outcome(flags, "hire" in done, liked.isoformat() if liked else "")


class OutcomeWriter:
    def __init__(self, redis: Redis, keys: Keys) -> None:
        self._redis: Any = redis
        self._keys = keys

    async def read(self, people: Collection[str]) -> dict[str, str]:
        with reaching():
            held = await self._redis.hmget(self._keys.acts, [*people])
        return {person: acts.decode() if acts else "" for person, acts in zip(people, held, strict=True)}

    async def add(self, by_person: Mapping[str, Sequence[FeedbackRecord]]) -> None:
        pending: Collection[str] = by_person.keys()
        while pending:
            held = await self.read(pending)
            pending = await self._swap(_change(p, old, by_person[p], keep=True) for p, old in held.items())

    async def replace(
        self, held: Mapping[str, str], by_person: Mapping[str, Sequence[FeedbackRecord]]
    ) -> set[str]:
        """Set the people in `held`, which `read` gave, and return those whom someone else changed since."""
        return await self._swap(_change(p, old, by_person.get(p, ()), keep=False) for p, old in held.items())

    async def retitle(self, titles: Mapping[str, str]) -> None:
        if titles:
            with reaching():
                await self._redis.eval(
                    _RETITLE, 2, self._keys.titles, self._keys.versions, orjson.dumps(titles)
                )

    async def _swap(self, changes: Iterable[tuple[object, ...] | None]) -> set[str]:
        keys = self._keys
        if not (rows := [change for change in changes if change]):
            return set()
        with reaching():
            raced = await self._redis.eval(
                _SWAP, 4, keys.acts, keys.entries, keys.hires, keys.versions, orjson.dumps(rows), keys.job
            )
        return {person.decode() for person in raced}


def _change(person: str, held: str, acts: Sequence[FeedbackRecord], keep: bool) -> tuple[object, ...] | None:
    """A row for the script, or None if nothing changes.

    `held` is {context: [job, its entry, hired, verdict, last words]}; only the contexts named are refolded.
    """
    old = orjson.loads(held) if held else {}
    by_context = defaultdict(list)
    for act in acts:
        by_context[context(act.job_id, act.search_id)].append(act)
    new = dict(old) if keep else {}
    for key, fresh in by_context.items():
        job = fresh[0].job_id
        # A reason is free text, and only these two matter here.
        fresh = [
            FeedbackRecord(person, job, None, a.action, a.at, a.undo, _no_fault(a.reason)) for a in fresh
        ]
        for action, at, undo, reason in new[key][4] if key in new else ():
            fresh.append(FeedbackRecord(person, job, None, action, datetime.fromisoformat(at), undo, reason))
        words = latest_per_subject(fresh) if len(fresh) > 1 else fresh
        flags, hired, verdict = outcome(words)
        listed = sorted([act.action, act.at.isoformat(), act.undo, act.reason] for act in words)
        new[key] = [job, f"{key}{flags:02x}" if flags else "", hired, verdict, listed]
    if new == old:
        return None
    verdicts = {row[0]: "" for key, row in old.items() if row[0] and key not in new}
    verdicts |= {new[key][0]: new[key][3] for key in by_context if new[key][0]}
    hires, old_hires = ("".join(f"{key}00" for key, row in rows.items() if row[2]) for rows in (new, old))
    entries = "".join([row[1] for row in new.values()])
    return (
        person,
        held,
        orjson.dumps(new).decode() if new else "",
        entries,
        hires != old_hires and hires,
        verdicts,
    )


def _no_fault(reason: str | None) -> str | None:
    return reason if reason in NO_FAULT else None
