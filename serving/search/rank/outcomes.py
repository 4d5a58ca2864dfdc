"""What came of past searches, as a search reads it from Redis. `streams.outcomes.projector` writes it."""

import asyncio
import time
from binascii import unhexlify
from collections.abc import Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from redis.asyncio import Redis

from talentloop.infra.redis.client import reaching
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import Unavailable
from talentloop.serving.text.cross_encoder import phrase_encoder
from talentloop.serving.text.encoder import Vectors

Column = NDArray[np.float32]
UNRELATED = 0.3
"""The cosine at which another job starts to count. Its weight grows from there to 1 for the same title."""
HIRED = 20
CACHED_TITLES = 50_000
REJECTED = "rejected"
CONTACTED, REPLIED, LIKED, FAULTED = 1, 2, 4, 8
ENTRY = np.dtype([("context", "<u8"), ("flags", "u1")])
"""What came of one person and job. Redis holds a person's entries as one hexadecimal string."""


class Keys(NamedTuple):
    built: str
    """Present once everything else is whole."""
    acts: str
    entries: str
    hires: str
    titles: str
    versions: str
    """Counts changes to `hires` and `titles`, which readers cache."""
    waiting: str
    job: str
    """A prefix: each job has a hash from a person to REJECTED, or to the time at which they were liked."""

    @classmethod
    def of(cls, settings: Settings) -> "Keys":
        return cls(*(f"{settings.namespace}:outcomes:1:{name}:" for name in cls._fields))


def context(job_id: str | None, search_id: str | None = None) -> str:
    """Names a job, or a search that had none, in 16 hexadecimal digits."""
    return blake2b((f"j{job_id}" if job_id else f"s{search_id}").encode(), digest_size=8).hexdigest()


class Verdicts(NamedTuple):
    liked: list[str]
    """Shortlisted or further and not rejected since, the latest first."""
    rejected: list[str]


class History(NamedTuple):
    contacts: Column
    replies: Column
    hired: list[str]
    """The people hired for the most similar jobs, at most 20."""
    hired_weights: Column
    shortlists: Column
    """Jobs for which the person was shortlisted or went further."""
    rejections: Column
    """Jobs for which they were rejected before that, and not for a reason such as `withdrew`."""


class Outcomes:
    """Both reads raise `Unavailable` while Redis is away, or wiped and not yet rebuilt."""

    def __init__(self, redis: Redis, settings: Settings) -> None:
        self._redis: Any = redis
        self._keys = Keys.of(settings)
        self._titles = _Titles()
        self._hires = _Hires(None, 0, [], np.zeros(0, np.intp), np.zeros(0, ENTRY))

    async def for_job(self, job_id: str) -> Verdicts:
        with reaching():
            reads = self._redis.pipeline(transaction=False)
            built, found = await reads.get(self._keys.built).hgetall(self._keys.job + job_id).execute()
        _check(built)
        verdicts = sorted(((when.decode(), person.decode()) for person, when in found.items()), reverse=True)
        return Verdicts(
            [person for when, person in verdicts if when != REJECTED],
            [person for when, person in verdicts if when == REJECTED],
        )

    async def history(self, title_vector: Vectors, candidate_ids: Sequence[str]) -> History:
        """Each person's outcomes, and past hires, each weighted by how like this title its job's was.

        The vector comes from the shipped encoder, whichever one retrieves.
        """
        keys = self._keys
        with reaching():
            reads = self._redis.pipeline(transaction=False).get(keys.built)
            reads.hmget(keys.versions, ["titles", "hires"]).hmget(keys.entries, [*candidate_ids] or [""])
            built, (titles_version, hires_version), held = await reads.execute()
            _check(built)
            hires = await self._current_hires((built, hires_version))
            if self._titles.version != (built, titles_version) or len(self._titles.rows) > CACHED_TITLES:
                self._titles = _Titles((built, titles_version))
            owners, entries = _unpack(held[: len(candidate_ids)])
            contexts = np.concatenate([entries["context"], hires.entries["context"]])
            weights, hire_weights = np.split(await self._weights(contexts, title_vector), [len(entries)])
        best = np.zeros(len(hires.people), np.float32)
        np.maximum.at(best, hires.owners, hire_weights)
        top = np.flatnonzero(best)
        top = top[np.argsort(-best[top], kind="stable")[:HIRED]]
        contacts, replies, shortlists, rejections = (
            np.bincount(owners, weights * (entries["flags"] & flag > 0), len(candidate_ids)).astype(
                np.float32
            )
            for flag in (CONTACTED, REPLIED, LIKED, FAULTED)
        )
        return History(
            contacts, replies, [hires.people[row] for row in top], best[top], shortlists, rejections
        )

    async def _current_hires(self, version: object) -> "_Hires":
        hires = self._hires
        # A long list may lag a second for each 10,000 people, so that reading it never dominates.
        if hires.version != version and time.monotonic() > hires.read_at + len(hires.people) // 10_000:
            found = await self._redis.hgetall(self._keys.hires)
            people = sorted(found)
            unpacked = _unpack([found[person] for person in people])
            self._hires = _Hires(version, time.monotonic(), [p.decode() for p in people], *unpacked)
        return self._hires

    async def _weights(self, contexts: NDArray[np.uint64], title_vector: Vectors) -> Column:
        titles = self._titles
        distinct, back = np.unique(contexts, return_inverse=True)
        keys = distinct.tolist()
        if unknown := [key for key in keys if key not in titles.contexts]:
            found = await self._redis.hmget(
                self._keys.titles, [key.to_bytes(8, "little").hex() for key in unknown]
            )
            await titles.add({key: text.decode() for key, text in zip(unknown, found, strict=True) if text})
        rows, again = np.unique([titles.contexts.get(key, 0) for key in keys], return_inverse=True)
        cosines = titles.vectors[rows.astype(np.intp)] @ title_vector
        weights = np.clip((cosines - UNRELATED) / (1 - UNRELATED), 0, 1)
        return np.asarray(weights[again][back], np.float32)


class _Hires(NamedTuple):
    version: object
    read_at: float
    people: list[str]
    owners: NDArray[np.intp]
    entries: NDArray[Any]


class _Titles:
    """The vector of each context's title. Row 0, all zeros, stands for a title that is unknown."""

    def __init__(self, version: object = None) -> None:
        self.version = version
        self.contexts: dict[int, int] = {}
        self.rows = {"": 0}
        self.vectors = np.zeros((256, phrase_encoder().dim), np.float32)

    async def add(self, titles: dict[int, str]) -> None:
        if new := list(set(titles.values()) - self.rows.keys()):
            for title, vector in zip(new, await asyncio.to_thread(phrase_encoder().titles, new), strict=True):
                row = self.rows.setdefault(title, len(self.rows))
                if row == len(self.vectors):
                    self.vectors = np.concatenate([self.vectors, np.zeros_like(self.vectors)])
                self.vectors[row] = vector
        self.contexts |= {key: self.rows[title] for key, title in titles.items()}


def _unpack(held: Sequence[bytes | None]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """All entries in one array, and the position in `held` that each came from."""
    counts = np.array([len(packed) if packed else 0 for packed in held], np.intp) // (2 * ENTRY.itemsize)
    entries = np.frombuffer(unhexlify(b"".join(filter(None, held))), ENTRY)
    return np.repeat(np.arange(len(held)), counts), entries


def _check(built: bytes | None) -> None:
    if built is None:
        raise Unavailable("Redis holds no outcomes yet. The `streams` role builds them: check that it runs.")
