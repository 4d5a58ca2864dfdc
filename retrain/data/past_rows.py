"""Features for past applications, from the ranking function and each profile as it stood then. Needs no service."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time
from typing import Literal, NamedTuple

import numpy as np

from talentloop.retrain.data.applications import PastJob
from talentloop.retrain.data.bm25 import Bm25, Weights, terms_of
from talentloop.retrain.data.dataset import DEEP, PAST, Rows, Search
from talentloop.schemas.candidate import Candidate
from talentloop.serving.language.profile import ParsedProfile, read
from talentloop.serving.models.version import Model
from talentloop.serving.profiles.cards import Cards
from talentloop.serving.profiles.index_document import cards_of
from talentloop.serving.profiles.resume.completion import completed, reading_of
from talentloop.serving.profiles.resume.past import as_of
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.rank import l2_input, stages
from talentloop.serving.search.rank.features import feature_columns
from talentloop.serving.search.rank.features.attributes import categories, values_of
from talentloop.serving.search.retrieve.clauses import lexical

L2_ROWS = 30_000
"""L2 scores about this many, in jobs spread over the whole history. That settles its one weight in the blend."""
_RANKS = ("bm25_rank", "vector_rank")


class Entry(NamedTuple):
    person: str
    month: date
    """The first day of the month as of which the profile is read."""
    grade: int
    kind: Literal["applicant", "stand_in", "stranger"]


class Listed(NamedTuple):
    """A past job, and the people to score for it."""

    job: PastJob
    intent: Intent
    entries: list[Entry]


class PastRows:
    """Give it each of `people` once, through `add`, and then take the `searches`."""

    def __init__(self, lists: Sequence[Listed], model: Model, attributes: Collection[str]) -> None:
        self._lists, self._model = lists, model
        self._wanted: dict[str, list[tuple[int, date]]] = defaultdict(list)
        for number, listed in enumerate(lists):
            for entry in listed.entries:
                self._wanted[entry.person].append((number, entry.month))
        self._scored: list[dict[str, tuple[int, float]]] = [{} for _ in lists]
        """For each list, the row of each person's card and their BM25."""
        self._cards: list[Cards] = []
        self._count = 0
        self._attributes: dict[str, dict[str, list[str]]] = {name: {} for name in attributes}
        self._words: tuple[Bm25, list[Weights]] | None = None

    @property
    def people(self) -> Collection[str]:
        return self._wanted.keys()

    def add(self, candidates: Sequence[Candidate]) -> None:
        """The first call's people give the frequencies of words, so they should be a fair sample."""
        by_month: dict[date, list[tuple[ParsedProfile, list[int]]]] = defaultdict(list)
        for candidate in candidates:
            for name, held in self._attributes.items():
                held[candidate.id] = values_of(candidate.attributes, name)
            for month, parsed, lists in _versions(candidate, self._wanted[candidate.id]):
                by_month[month].append((parsed, lists))
        if self._words is None:
            bm25 = Bm25(terms_of(parsed.fields) for some in by_month.values() for parsed, _ in some)
            clauses = (lexical(each.intent.text, each.intent.preferences) for each in self._lists)
            self._words = bm25, [bm25.weights(clause) for clause in clauses]
        bm25, queries = self._words
        for month, some in by_month.items():
            people = [
                (parsed.candidate, self._count + row + 1, parsed) for row, (parsed, _) in enumerate(some)
            ]
            self._cards.append(cards_of(self._model.encoder, people, datetime.combine(month, time(), UTC)))
            for parsed, lists in some:
                terms = terms_of(parsed.fields)
                for number in lists:
                    self._scored[number][parsed.candidate.id] = (
                        self._count,
                        bm25.score(queries[number], terms),
                    )
                self._count += 1

    def searches(self) -> Iterator[Search]:
        if not self._cards:
            return
        cards = Cards.joined(self._cards)
        self._cards.clear()
        wanted = [each for name, held in self._attributes.items() for each in categories(name, held.values())]
        with_l2 = 1 + sum(len(scored) for scored in self._scored) // L2_ROWS
        for number, (listed, scored) in enumerate(zip(self._lists, self._scored, strict=True)):
            entries = [entry for entry in listed.entries if entry.person in scored]
            if any(entry.grade for entry in entries):
                rows, bm25 = zip(*(scored[entry.person] for entry in entries), strict=True)
                found = cards.take(np.array(rows))
                yield self._search(
                    listed._replace(entries=entries), found, bm25, wanted, number % with_l2 == 0
                )

    def _search(
        self, listed: Listed, cards: Cards, bm25: Sequence[float], wanted: list[str], l2: bool
    ) -> Search:
        (job, intent, entries), model, count = listed, self._model, len(cards)
        nobody = np.zeros(count, bool)
        words = np.array([score or np.nan for score in bm25], np.float32)
        pool = stages.judged(intent, stages.Retrieved(cards, words, nobody, nobody), job.at)
        pool = replace(
            pool,
            # A rank among a few applicants is not the rank among a whole pool that a search would give.
            retrieval=pool.retrieval | dict.fromkeys(_RANKS, pool.unknown()),
            attributes={
                name: [held[each.person] for each in entries] for name, held in self._attributes.items()
            },
        )
        features = feature_columns(intent, pool, [*wanted, *model.manifest.features])
        kinds = np.array([entry.kind for entry in entries])
        tier = np.unique(pool.retrieval["tier"], return_inverse=True)[1].astype(np.int16)
        shown, l2_scores = kinds != "stranger", pool.unknown()
        if l2 and intent.asked:
            l2_scores[shown] = l2_input.scores(model.l2, intent, cards.take(np.flatnonzero(shown)))
        position = np.where(shown, 0, DEEP).astype(np.int32)
        rows = Rows(
            search=np.zeros(count, np.int32),
            candidate=np.array([entry.person for entry in entries], object),
            position=position,
            shown=shown,
            stand_in=kinds == "stand_in",
            grade=np.array([entry.grade for entry in entries], np.int8),
            score=np.zeros(count, np.float32),
            tier=tier,
            l2=l2_scores,
            features=np.stack(list(features.values()), axis=1),
            trial_position=position,
            trial_pick=np.zeros(count, np.int8),
        )
        return Search("", job.id, job.at, job.actor, intent.asked, PAST, "", tuple(features), rows)


def _versions(
    sent: Candidate, wanted: list[tuple[int, date]]
) -> Iterator[tuple[date, ParsedProfile, list[int]]]:
    """Each different state of a profile among these months: its first month, the profile, and the lists it is in."""
    # The last activity moves with the outcome, and even whether it lies before the application would tell.
    sent = sent.model_copy(update={"last_active": None})
    reading = reading_of(sent, max(month for _, month in wanted))
    whole = completed(sent, reading)
    dated = any(job.start for job in whole.experience)
    jobs, studies = (
        sorted(day for each in part for day in (each.start, each.end) if day and dated)
        for part in (whole.experience, whole.education)
    )
    states: dict[tuple[int, int], tuple[date, list[int]]] = {}
    for number, month in sorted(wanted, key=lambda each: each[1]):
        state = bisect_left(jobs, month), bisect_right(studies, month)
        states.setdefault(state, (month, []))[1].append(number)
    # Without its résumé, whose jobs it now lists, so that the résumé is read only once.
    listed = whole.model_copy(update={"resume": None, "summary": None})
    for month, lists in states.values():
        yield month, read(as_of(listed, month), month) if dated else read(sent, month, reading), lists
