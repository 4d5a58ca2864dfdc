"""A job's pipeline: everyone who has a stage for it."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Collection, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, Field

from talentloop.infra.opensearch.client import chunks
from talentloop.infra.stores import Stores
from talentloop.infra.stores.jobs import StoredJob
from talentloop.infra.stores.state.feedback import FeedbackRecord
from talentloop.schemas import limits
from talentloop.schemas.errors import Unavailable
from talentloop.schemas.filters import Filters
from talentloop.schemas.result import Result
from talentloop.schemas.search import Query, Search
from talentloop.serving.desk.jobs import JobSummary
from talentloop.serving.desk.people import standing_on
from talentloop.serving.desk.spreadsheet import Cell, csv_lines
from talentloop.serving.desk.stages import STAGES, Stage, StageName, stages_by
from talentloop.serving.directory.people import Directory, Headline, ListedPerson, listed
from talentloop.serving.search.engine import Engine

T = TypeVar("T")
_ORDER: tuple[StageName, ...] = ("hire", "interview", "shortlist", "contact", "apply", "reject")
_COLUMNS = [
    "candidate_id",
    "name",
    "title",
    "company",
    "city",
    "emails",
    "phones",
    "do_not_contact",
    "stage",
    "by",
    "at",
    "reason",
]
_PROFILES_AT_ONCE = 200


class Member(Stage, Headline):
    candidate_id: str
    do_not_contact: bool = Field(description="They asked for it, or their consent has run out.")
    result: Result | None = Field(description="As a search for the job shows them. Null if it would not.")


class PipelinePage(BaseModel):
    job: JobSummary
    counts: dict[StageName, int]
    people: list[Member]
    more: bool
    ranked: bool = Field(
        description="False while searches fail. Applicants then stand by date, with no result."
    )


async def records_for(
    stores: Stores, job_id: str, among: Collection[str] | None = None
) -> list[FeedbackRecord]:
    """The job's effective feedback, on the people whom the key may see."""
    if among is None:
        records = await stores.on_job(job_id)
    else:
        records = [one for one in await standing_on(stores, among) if one.job_id == job_id]
    visible = await stores.profiles.visible({one.candidate_id for one in records})
    return [one for one in records if one.candidate_id in visible]


class Pipeline:
    """Those who came furthest are first, the latest decision on top. Applicants are ranked, and never logged."""

    def __init__(self, stores: Stores, engine: Engine, job: StoredJob) -> None:
        self._stores = stores
        self._engine = engine
        self._job = job
        self._ranked = True

    async def page(self, stage: StageName | None, offset: int, limit: int) -> PipelinePage:
        stages = await self._stages()
        wanted = {key: one for key, one in stages.items() if stage in (None, one.stage)}
        ids = await self._ordered(wanted) if limit else []
        shown = ids[offset : offset + limit]
        profiles, results = await asyncio.gather(self._listed(shown), self._results(shown))
        counts = Counter(one.stage for one in stages.values())
        return PipelinePage(
            job=JobSummary.of(self._job.job.id, self._job),
            counts={name: counts[name] for name in STAGES},
            people=[_member(one, stages[one.id], results.get(one.id)) for one in profiles],
            more=offset + limit < len(wanted),
            ranked=self._ranked,
        )

    async def csv(self) -> str:
        stages = await self._stages()
        # The byte order mark tells Excel that the file is UTF-8.
        parts = ["\ufeff", csv_lines([_COLUMNS])]
        for some in chunks(await self._ordered(stages), _PROFILES_AT_ONCE):
            parts.append(csv_lines(_row(one, stages[one.id]) for one in await self._listed(some)))
        return "".join(parts)

    async def _stages(self) -> dict[str, Stage]:
        job = self._job.job
        named = await self._stores.profiles.visible((job.filters and job.filters.candidate_ids) or ())
        decided = stages_by(await records_for(self._stores, job.id), lambda one: one.candidate_id)
        return dict.fromkeys(sorted(named), Stage(stage="apply")) | decided

    async def _ordered(self, stages: dict[str, Stage]) -> list[str]:
        latest = sorted(stages, key=lambda key: -(at.timestamp() if (at := stages[key].at) else 0))
        applicants = [key for key in latest if stages[key].stage == "apply"][: limits.FILTER_IDS]
        ranks: dict[str, int] = {}
        if len(applicants) > 1:
            query = Query(job_id=self._job.job.id, filters=Filters(candidate_ids=applicants))
            if ranking := await self._if_possible(self._engine.rank(query, self._stores.scope)):
                ranks = {key: rank for rank, key in enumerate(ranking.cards.ids)}
        return sorted(latest, key=lambda key: (_ORDER.index(stages[key].stage), ranks.get(key, len(ranks))))

    async def _results(self, ids: list[str]) -> dict[str, Result]:
        if not ids:
            return {}
        search = Search(job_id=self._job.job.id, filters=Filters(candidate_ids=ids), size=len(ids))
        answer = await self._if_possible(self._engine.preview(search, self._stores.scope))
        return {one.candidate_id: one for one in answer.results} if answer else {}

    async def _if_possible(self, searching: Awaitable[T]) -> T | None:
        """Decisions are in the stores, so they can be seen and changed while the search index is rebuilt."""
        try:
            return await searching
        except Unavailable:
            self._ranked = False
            return None

    async def _listed(self, ids: Sequence[str]) -> list[ListedPerson]:
        directory = Directory.of(await self._engine.index(self._stores.scope), self._stores)
        return [
            ListedPerson(**listed(one, directory.today)) for one in (await directory.people(ids)).values()
        ]


def _member(person: ListedPerson, stage: Stage, result: Result | None) -> Member:
    return Member(
        **vars(stage),
        **person.model_dump(include=set(Headline.model_fields)),
        candidate_id=person.id,
        do_not_contact=person.do_not_contact or person.consent_lapsed,
        result=result,
    )


def _row(person: ListedPerson, stage: Stage) -> list[Cell]:
    """A list like this is what mail is sent from, so it holds no address of someone who must get none."""
    member = _member(person, stage, None)
    reachable = not member.do_not_contact
    cells: dict[str, Any] = vars(member) | {
        "emails": ", ".join(person.emails) if reachable else None,
        "phones": ", ".join(person.phones) if reachable else None,
        "do_not_contact": "no" if reachable else "yes",
        "at": stage.at and stage.at.isoformat(timespec="seconds"),
    }
    return [cells[name] for name in _COLUMNS]
