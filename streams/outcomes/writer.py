"""Redis holds each person's latest actions on each job. One script replaces them, and all that follows from them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import orjson
from redis.asyncio import Redis

from talentloop.infra.redis.client import reaching
from talentloop.infra.stores.ids import split
from talentloop.infra.stores.outcome_keys import Keys, context
from talentloop.infra.stores.state.feedback import FeedbackRecord, latest_per_subject
from talentloop.infra.stores.state.outcome import FINALIST, HIRED, outcome

# Writes each person whose latest actions are still as they were read, and returns the others.
_SWAP = """
local raced = {}
for _, row in ipairs(cjson.decode(ARGV[1])) do
  local person, old, puts, counters = unpack(row)
  if (redis.call('HGET', KEYS[1], person) or '') == old then
    for _, put in ipairs(puts) do
      if put[2] == '' then redis.call('HDEL', KEYS[put[1]], person)
      else redis.call('HSET', KEYS[put[1]], person, put[2]) end
    end
    for _, counter in ipairs(counters) do redis.call('HINCRBY', KEYS[2], counter, 1) end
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
ByPerson = Mapping[str, Sequence[FeedbackRecord]]


class _Change(NamedTuple):
    person: str
    held: str
    puts: dict[str, str]
    """The person's new value in each of these hashes. An empty one is deleted."""
    counters: list[str]


class OutcomeWriter:
    def __init__(self, redis: Redis, keys: Keys) -> None:
        self._redis: Any = redis
        self._keys = keys

    async def read(self, people: Collection[str]) -> dict[str, str]:
        with reaching():
            held = await self._redis.hmget(self._keys.latest, [*people])
        return {person: found.decode() if found else "" for person, found in zip(people, held, strict=True)}

    async def add(self, by_person: ByPerson) -> None:
        pending: Collection[str] = by_person.keys()
        while pending:
            held = await self.read(pending)
            pending = await self._swap(
                self._change(p, old, by_person[p], keep=True) for p, old in held.items()
            )

    async def replace(self, held: Mapping[str, str], by_person: ByPerson) -> set[str]:
        """Set the people in `held`, which `read` gave, and return those whom someone else changed since."""
        return await self._swap(
            self._change(p, old, by_person.get(p, ()), keep=False) for p, old in held.items()
        )

    async def retitle(self, titles: Mapping[str, str]) -> None:
        if titles:
            with reaching():
                await self._redis.eval(
                    _RETITLE, 2, self._keys.titles, self._keys.versions, orjson.dumps(titles)
                )

    async def _swap(self, changes: Iterable[_Change | None]) -> set[str]:
        numbers = {self._keys.latest: 1, self._keys.versions: 2}
        rows = [
            (
                person,
                held,
                [(numbers.setdefault(key, len(numbers) + 1), v) for key, v in puts.items()],
                counters,
            )
            for person, held, puts, counters in filter(None, changes)
        ]
        if not rows:
            return set()
        with reaching():
            raced = await self._redis.eval(_SWAP, len(numbers), *numbers, orjson.dumps(rows))
        return {person.decode() for person in raced}

    def _change(
        self, person: str, held: str, records: Sequence[FeedbackRecord], keep: bool
    ) -> _Change | None:
        """`held` is JSON: {context: [job, flags, verdict, latest actions]}. None if nothing changes.

        With `keep` the records join what is held, and without it they replace it.
        """
        keys, tenant = self._keys, split(person)[0]
        old = orjson.loads(held) if held else {}
        by_context = defaultdict(list)
        for record in records:
            by_context[context(record.job_id, record.search_id)].append(record)
        new = dict(old) if keep else {}
        new |= {key: _folded(fresh, new[key][3] if key in new else ()) for key, fresh in by_context.items()}
        if new == old:
            return None
        puts = {keys.latest: orjson.dumps(new).decode() if new else "", keys.entries: _entries(new, -1)}
        puts |= {keys.job + row[0]: "" for key, row in old.items() if row[0] and key not in new}
        puts |= {keys.job + new[key][0]: new[key][2] for key in by_context if new[key][0]}
        counters = [] if old else [f"people:{tenant}"]
        for name, flag in (("hires", HIRED), ("finalists", FINALIST)):
            if (entries := _entries(new, flag)) != _entries(old, flag):
                puts[getattr(keys, name) + tenant] = entries
                counters.append(f"{name}:{tenant}")
        return _Change(person, held, puts, counters)


def _folded(fresh: list[FeedbackRecord], earlier: Iterable[list[Any]]) -> list[Any]:
    like = fresh[0]
    records = fresh + [
        FeedbackRecord(*like[:3], action, datetime.fromisoformat(at), undo, ahead=ahead)
        for action, at, ahead, undo in earlier
    ]
    latest = latest_per_subject(records) if len(records) > 1 else records
    return [
        like.job_id,
        *outcome(latest),
        sorted([r.action, r.at.isoformat(), r.ahead, r.undo] for r in latest),
    ]


def _entries(rows: Mapping[str, list[Any]], flags: int) -> str:
    return "".join([f"{key}{row[1]:02x}" for key, row in rows.items() if row[1] & flags])
