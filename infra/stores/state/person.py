"""One person's events, folded to one state whatever their order and however often each comes.

An update that an erasure or a merge hides is not kept, only its place in Kafka. Should an earlier restore
arrive afterwards, `missing` names the records to read again.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from talentloop.infra.stores.store import Stamp, micros, stamp
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import (
    CandidateErased,
    CandidateEvent,
    CandidateMerged,
    CandidatePatched,
    CandidateRestored,
    CandidateUpserted,
)

Place = tuple[str, int, int]
"""Topic, partition and offset."""
WHOLE = "*"
FOREVER = 2**62
_NEVER = -FOREVER


class Source(NamedTuple):
    """The event that last set a field, or the whole profile."""

    stamp: Stamp
    place: Place | None
    kept: bool


@dataclass(slots=True)
class PersonState:
    id: str
    candidate: Candidate | None = None
    sources: dict[str, Source] = field(default_factory=dict)
    """The newest upsert under WHOLE, and each field that was patched since."""
    erased: int = _NEVER
    merged: tuple[int, str] = (_NEVER, "")
    restores: list[int] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    """Everyone they were ever merged into, whose counts a later merge or a restore changes."""

    def apply(self, event: CandidateEvent, place: Place | None = None) -> None:
        match event:
            case CandidateUpserted():
                self._replace(event.candidate, Source(stamp(event, 0), place, True))
            case CandidatePatched():
                self._patch(event.candidate, Source(stamp(event, 1), place, True))
            case CandidateErased():
                self.erased = max(self.erased, micros(event.at))
            case CandidateMerged():
                self.merged = max(self.merged, (micros(event.at), event.into))
                self.targets = sorted({*self.targets, event.into})
            case CandidateRestored():
                self.restores = sorted({*self.restores, micros(event.at)})
        if self.ever_left:
            self._hide()

    @property
    def ever_left(self) -> bool:
        return self.erased != _NEVER or self.merged[0] != _NEVER

    @property
    def erased_until(self) -> int | None:
        """Nothing from before this time may name the person: FOREVER while they are erased."""
        return None if self.erased == _NEVER else self._restored_after(self.erased)

    @property
    def merged_into(self) -> str | None:
        at, into = self.merged
        return into if into and self._restored_after(at) == FOREVER else None

    @property
    def missing(self) -> set[Place]:
        """Where the updates are that count, but were hidden when they came."""
        if not self.ever_left:
            return set()
        floor = self._restored_after(max(self.erased, self.merged[0]))
        return {s.place for s in self.sources.values() if s.place and not s.kept and s.stamp[0] >= floor}

    def _restored_after(self, at: int) -> int:
        return next((restore for restore in self.restores if restore > at), FOREVER)

    def _replace(self, candidate: Candidate, source: Source) -> None:
        if WHOLE in self.sources and not _yields(self.sources[WHOLE], source):
            return
        newer = {name: old for name, old in self.sources.items() if old.stamp > source.stamp}
        self.sources = newer | {WHOLE: source}
        if newer:
            current = self.candidate or Candidate(id=self.id)
            candidate = candidate.model_copy(update={name: getattr(current, name) for name in newer})
        self.candidate = candidate

    def _patch(self, patch: Candidate, source: Source) -> None:
        changes = {}
        for name in sorted(patch.model_fields_set - {"id"}):
            old = self.sources.get(name) or self.sources.get(WHOLE)
            if old is None or _yields(old, source):
                self.sources[name] = source
                changes[name] = getattr(patch, name)
        if changes:
            self.candidate = (self.candidate or Candidate(id=self.id)).model_copy(update=changes)

    def _hide(self) -> None:
        left = max(self.erased, self.merged[0])
        floor = self._restored_after(left)
        self.sources = {
            name: source._replace(kept=source.kept and source.stamp[0] >= floor)
            for name, source in self.sources.items()
            if source.stamp[0] > left
        }
        kept = {name for name, source in self.sources.items() if source.kept}
        if WHOLE not in kept:
            values = {name: getattr(self.candidate, name) for name in kept}
            self.candidate = Candidate(id=self.id).model_copy(update=values) if kept else None


def _yields(old: Source, new: Source) -> bool:
    return new.stamp > old.stamp or (new.stamp == old.stamp and not old.kept)
