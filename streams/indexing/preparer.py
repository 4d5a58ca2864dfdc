"""Makes a batch's index documents, away from the event loop."""

import asyncio
import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, nullcontext
from datetime import UTC, datetime
from itertools import repeat

from talentloop.infra.opensearch.client import Json
from talentloop.infra.process.helpers import Helpers
from talentloop.infra.stores.profiles import StoredProfile
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.reading import Reading
from talentloop.serving.language.profile import ParsedProfile, read
from talentloop.serving.profiles.index_document import documents
from talentloop.serving.profiles.qualifications import qualifications
from talentloop.serving.profiles.resume.completion import reading_of
from talentloop.serving.text.encoder import Encoder

LIVE_BATCH = 200
"""A batch of more people is part of an import or a build."""
HELPERS = min((os.cpu_count() or 1) - 1, 2)
"""Reading résumés is two thirds of the work, so a third helper would only wait."""
HANDED_OVER = 25
"""Résumés in one message to a helper."""

Prepared = tuple[list[ParsedProfile], list[Json]]


class Preparer:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._helpers = Helpers(HELPERS)

    async def prepare(self, encoder: Encoder, present: Sequence[StoredProfile]) -> Prepared:
        """Each of `present` has a candidate. Where many have a résumé, other processes read those meanwhile."""
        now, sent = datetime.now(UTC), [one.candidate for one in present if one.candidate]
        readings: Iterable[Reading | None] = [None] * len(sent)
        with ExitStack() as stack:
            if sum(map(_has_resume, sent)) > LIVE_BATCH and HELPERS:
                pool = stack.enter_context(self._helpers.pool())
                readings = pool.map(reading_of, sent, repeat(now.date()), chunksize=HANDED_OVER)
            # Large batches take turns, so that one is written while the next is prepared. Live updates do not wait.
            async with self._turn if len(sent) > LIVE_BATCH else nullcontext():
                return await asyncio.to_thread(_prepared, encoder, present, sent, readings, now)


def _has_resume(person: Candidate) -> bool:
    return bool(person.resume) or "\n" in (person.summary or "")


def _prepared(
    encoder: Encoder,
    present: Sequence[StoredProfile],
    sent: Sequence[Candidate],
    readings: Iterable[Reading | None],
    now: datetime,
) -> Prepared:
    people, had = [], []
    for one, candidate, reading in zip(present, sent, readings, strict=True):
        people.append((candidate, one.ref, parsed := read(candidate, now.date(), reading)))
        # At once, while what was found in this person's text is still cached.
        had.append(qualifications(parsed, now.date()))
    made = documents(encoder, people, now, [one.tenant for one in present], had) if people else []
    return [parsed for _, _, parsed in people], made
