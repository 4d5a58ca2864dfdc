"""One person's events, folded to one state whatever their order and however often each comes.

An update that an erasure hides is not kept, only its place in Kafka. Should an earlier restore arrive
afterwards, `missing` names the records to read again. What a merge does depends on others too: see `merges`.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from talentloop.infra.stores.state.order import END_OF_TIME, NEVER, Stamp, When, stamp, when
from talentloop.schemas import limits
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.events import (
    RESTRICTIONS,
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
ATTRIBUTE = "attributes."
"""Before an attribute's name: each is patched by itself."""


class Source(NamedTuple):
    """The event that last set a field, or the whole profile."""

    stamp: Stamp
    place: Place | None
    kept: bool


@dataclass(slots=True)
class PersonState:
    id: str
    candidate: Candidate | None = None
    """What was sent under this id. A merge hides it, and does not change it."""
    sources: dict[str, Source] = field(default_factory=dict)
    """The newest upsert under WHOLE, each field that was patched since, and each restriction ever given."""
    erased: When = NEVER
    merged: tuple[When, str] = (NEVER, "")
    restores: list[When] = field(default_factory=list)
    links: set[str] = field(default_factory=set)
    """Everyone whom a merge ever joined them to."""
    into: str | None = None
    """Who stands for them now."""
    inherited: dict[str, Any] = field(default_factory=dict)
    """The restrictions that hold for all who are merged with them."""

    def apply(self, event: CandidateEvent, place: Place | None = None, prefix: str = "") -> None:
        """`prefix` qualifies the ids that the event names."""
        match event:
            case CandidateUpserted():
                source, given = Source(stamp(event, 0), place, True), event.candidate
                if stated := RESTRICTIONS & given.model_fields_set:
                    self._patch(given, [name for name in stated if getattr(given, name) is not None], source)
                self._replace(given, source)
            case CandidatePatched():
                self._patch(event.candidate, _patched(event.candidate), Source(stamp(event, 1), place, True))
            case CandidateErased():
                self.erased = max(self.erased, when(event))
            case CandidateMerged():
                self.merged = max(self.merged, (when(event), prefix + event.into))
                self.links.add(prefix + event.into)
            case CandidateRestored():
                self.restores = sorted({*self.restores, when(event)})
        self._hide()

    def erase(self, at: When) -> bool:
        """Returns whether that is later than any erasure so far."""
        later = at > self.erased
        self.erased = max(self.erased, at)
        self._hide()
        return later

    @property
    def served(self) -> Candidate | None:
        if self.into or not self.candidate:
            return None
        return self.candidate.model_copy(update=self.inherited) if self.inherited else self.candidate

    @property
    def erased_until(self) -> int | None:
        """Nothing from before this time may name the person: FOREVER while they are erased."""
        return None if self.erased == NEVER else self.restored_after(self.erased)[0]

    @property
    def target(self) -> str | None:
        """The id that their latest merge names, unless a restore has ended it."""
        at, into = self.merged
        return into if into and self.restored_after(at) == END_OF_TIME else None

    @property
    def missing(self) -> set[Place]:
        """Where the updates are that count, but were hidden when they came."""
        if self.erased == NEVER:
            return set()
        floor = self.restored_after(self.erased)
        return {s.place for s in self.sources.values() if s.place and not s.kept and s.stamp[:2] >= floor}

    def restored_after(self, at: When) -> When:
        return next((restore for restore in self.restores if restore > at), END_OF_TIME)

    def _replace(self, candidate: Candidate, source: Source) -> None:
        if WHOLE in self.sources and not _yields(self.sources[WHOLE], source):
            return
        newer = {n: old for n, old in self.sources.items() if old.stamp > source.stamp or n in RESTRICTIONS}
        self.sources = newer | {WHOLE: source}
        self.candidate = _with(candidate, newer, self.candidate) if newer else candidate

    def _patch(self, patch: Candidate, names: Iterable[str], source: Source) -> None:
        won = [name for name in names if (old := self._source(name)) is None or _yields(old, source)]
        if not won:
            return
        changed = _with(self.candidate or Candidate(id=patch.id), won, patch)
        if "attributes" in won:
            each = {name: old for name, old in self.sources.items() if name.startswith(ATTRIBUTE)}
            newer = {name for name, old in each.items() if old.stamp > source.stamp}
            changed = _with(changed, newer, self.candidate)
            self.sources = {
                name: old for name, old in self.sources.items() if name in newer or name not in each
            }
        if len(changed.attributes or ()) > limits.LIST_ITEMS:
            raise InvalidInput(
                f"The person would have over {limits.LIST_ITEMS:,} attributes. Set some to null first."
            )
        self.sources |= dict.fromkeys(won, source)
        self.candidate = changed

    def _source(self, name: str) -> Source | None:
        if name in self.sources or name in RESTRICTIONS:
            return self.sources.get(name)
        return self._source("attributes") if name.startswith(ATTRIBUTE) else self.sources.get(WHOLE)

    def _hide(self) -> None:
        if self.erased == NEVER:
            return
        floor = self.restored_after(self.erased)
        self.sources = {
            name: source._replace(kept=source.kept and source.stamp[:2] >= floor)
            for name, source in self.sources.items()
            if source.stamp[:2] > self.erased
        }
        kept = {name for name, source in self.sources.items() if source.kept}
        if not (kept and self.candidate):
            self.candidate = None
        elif WHOLE in kept:
            self.candidate = _with(self.candidate, RESTRICTIONS - kept, None)
        else:
            self.candidate = _with(Candidate(id=self.candidate.id), kept, self.candidate)


def _patched(patch: Candidate) -> list[str]:
    names = sorted(patch.model_fields_set - {"id"})
    if patch.attributes is None:
        return names
    return [*(name for name in names if name != "attributes"), *(ATTRIBUTE + key for key in patch.attributes)]


def _with(base: Candidate, names: Collection[str], other: Candidate | None) -> Candidate:
    """`base`, with those fields and attributes as `other` has them."""
    other = other or Candidate(id=base.id)
    fields = {name: getattr(other, name) for name in names if not name.startswith(ATTRIBUTE)}
    if keys := [name.removeprefix(ATTRIBUTE) for name in names if name.startswith(ATTRIBUTE)]:
        attributes = dict(fields.get("attributes", base.attributes) or {})
        for key in sorted(keys):
            if (value := (other.attributes or {}).get(key)) is None:
                attributes.pop(key, None)
            else:
                attributes[key] = value
        fields["attributes"] = attributes or None
    return base.model_copy(update=fields)


def _yields(old: Source, new: Source) -> bool:
    return new.stamp > old.stamp or (new.stamp == old.stamp and not old.kept)
