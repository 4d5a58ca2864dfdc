"""The bias report: how each group fared in the searches of a period."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime

import numpy as np
from pydantic import BaseModel, Field

from talentloop.infra.opensearch import indexes
from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.infra.stores import Stores
from talentloop.infra.stores.state.feedback import effective
from talentloop.retrain.audit import rates
from talentloop.retrain.audit.assessments import Assessment, Assessments
from talentloop.retrain.audit.rates import DIMENSIONS, SMALL_SHARE, Demographics, Floats
from talentloop.schemas.decision import Decision
from talentloop.schemas.errors import NotFound
from talentloop.schemas.scope import Scope
from talentloop.serving.search.retrieve import clauses

TOPS = (10, 25)
ELIGIBLE_SAMPLE = 5000


class Measure(BaseModel):
    count: float
    rate: float | None
    impact_ratio: float | None


class Category(BaseModel):
    category: str
    considered: float = Field(description="People ranked, each once for each job.")
    small: bool = Field(description="Under 2% of those whose category is known.")
    selection: Measure = Field(description="Shown to a recruiter.")
    scoring: Measure = Field(description="Scored above the median.")
    advancement: Measure = Field(description="Shortlisted, interviewed or hired by a recruiter.")
    eligible_share: float | None
    top_10_share: float | None
    top_25_share: float | None


class BiasReport(BaseModel):
    searches: int
    first_search: datetime
    last_search: datetime
    models: list[str]
    estimated: bool = Field(description="Whether samples stand for the depths of some rankings.")
    sex: list[Category]
    race_ethnicity: list[Category]
    intersection: list[Category]


class _Exposure:
    """How often each person was in a search's top places, and the share of searches' pools that they made up."""

    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self._pools: dict[str, tuple[Decision, int]] = {}
        self.tops: dict[int, Counter[str]] = {top: Counter() for top in TOPS}

    def add(self, page: Decision) -> None:
        for top, counts in self.tops.items():
            counts.update(
                who for who, place in zip(page.candidates, page.positions, strict=True) if place < top
            )
        conditions = repr(_hard(page))
        self._pools[conditions] = (page, self._pools.get(conditions, (page, 0))[1] + 1)

    async def eligible(self) -> dict[str, float]:
        weights: dict[str, float] = {}
        for page, searches in self._pools.values():
            ids = await self._index.sample(_hard(page), ELIGIBLE_SAMPLE)
            for key in ids:
                weights[key] = weights.get(key, 0) + searches / len(ids)
        return weights


def _hard(page: Decision) -> list[clauses.Clause]:
    filters = [each for each in (page.query.filters, page.job_filters) if each]
    return clauses.hard(page.query.text, filters, page.at.date(), Scope(page.tenant))


async def bias_report(
    stores: Stores,
    people: Mapping[str, Demographics],
    *,
    since: datetime | None = None,
    until: datetime | None = None,
    job_id: str | None = None,
    exclude_small: bool = False,
) -> BiasReport:
    departures = await stores.profiles.departures()
    people = {departures.survivor(key): person for key, person in people.items()} | dict(people)
    assessments, exposure = (
        Assessments(departures),
        _Exposure(await _any_index(stores)),
    )
    jobs: dict[str, str | None] = {}
    times, models = [], set()
    async for page in stores.decisions.scan(since, until):
        if job_id in (None, page.query.job_id):
            jobs[page.search_id] = page.query.job_id
            assessments.add(page)
            if not page.offset:
                exposure.add(page)
                times.append(page.at)
                models.add(page.model)
    if not times:
        raise NotFound(
            "The decision log has no search for that period and job, so there is nothing to audit."
        )
    feedback = [
        each async for some in stores.feedback.pages() for each in (await stores.feedback.with_jobs(some))[0]
    ]
    rows = assessments.finished(effective(feedback, jobs, departures))
    if not any(row.candidate_id in people for row in rows):
        raise NotFound("Nobody in the demographics file was ranked. Check that its ids are candidates' ids.")
    pools: list[Mapping[str, float]] = [await exposure.eligible(), *exposure.tops.values()]
    return BiasReport(
        searches=len(times),
        first_search=times[0],
        last_search=times[-1],
        models=sorted(models, key=lambda version: (not version.isdigit(), len(version), version)),
        estimated=any(row.weight > 1 for row in rows),
        **{name: table(rows, pools, people, name, exclude_small) for name in DIMENSIONS},
    )


def table(
    rows: list[Assessment],
    pools: list[Mapping[str, float]],
    people: Mapping[str, Demographics],
    dimension: str,
    exclude_small: bool,
) -> list[Category]:
    """`pools` weighs each person in the eligible pool, the top 10 and the top 25."""
    names = rates.categories(people, dimension)
    ids, *columns = zip(*rows, strict=True)
    weights, scores, shown, advanced = (np.array(column, float) for column in columns)
    groups = rates.grouping(ids, people, dimension, names)
    considered = groups.totals(weights)
    share = rates.shares(considered)
    compared = share >= (SMALL_SHARE if exclude_small else 0)

    def measures(chosen: Floats) -> list[Measure]:
        counts = groups.totals(weights * chosen)
        found = rates.rates(counts, considered)
        return [
            Measure(count=round(count, 1), rate=_number(rate), impact_ratio=_number(ratio))
            for count, rate, ratio in zip(
                counts, found, rates.impact_ratios(found, compared, names), strict=True
            )
        ]

    selection, scoring, advancement = map(
        measures, (shown, rates.above_median(scores, weights) * 1.0, advanced)
    )
    eligible, top_10, top_25 = (
        rates.shares(rates.grouping(pool, people, dimension, names).totals(np.array([*pool.values()], float)))
        for pool in pools
    )
    return [
        Category(
            category=name,
            considered=round(considered[n], 1),
            small=share[n] < SMALL_SHARE,
            selection=selection[n],
            scoring=scoring[n],
            advancement=advancement[n],
            eligible_share=_number(eligible[n]),
            top_10_share=_number(top_10[n]),
            top_25_share=_number(top_25[n]),
        )
        for n, name in enumerate(names)
    ]


def _number(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 4)


async def _any_index(stores: Stores) -> SearchIndex:
    """Every live search index holds the same people."""
    for index in await indexes.every(stores.client, stores.settings):
        if index.live:
            return SearchIndex(stores.client, indexes.live(stores.settings, index.spec.encoder), stores.scope)
    raise NotFound("There is no search index yet. Check that the `streams` role runs.")
