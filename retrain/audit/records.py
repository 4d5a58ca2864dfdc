"""What a past search served, and what recruiters then did."""

from collections import defaultdict
from datetime import datetime
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from talentloop.infra.stores import Stores
from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.state.feedback import FeedbackRecord, effective
from talentloop.schemas.decision import Decision
from talentloop.schemas.errors import NotFound
from talentloop.schemas.filters import Filters
from talentloop.schemas.search import Query
from talentloop.serving.search.present.results import by_row


class Row(BaseModel):
    candidate_id: str
    rank: int = Field(description="Counted from 1.")
    shown: bool
    score: float
    features: dict[str, float | None]
    actions: list[dict[str, Any]] = Field(description="Every event on this person and job, undoing too.")
    outcome: str | None = Field(description="The last action that stands.")


class Record(BaseModel):
    """One page of one search."""

    search_id: str
    at: datetime
    actor: str | None = Field(description="As the sender gave it.")
    key: str | None = Field(description="The API key that asked, which the sender cannot choose.")
    query: Query
    job_filters: Filters | None
    model: str
    degraded: list[str]
    ranked: int
    rows: list[Row]


async def records(
    stores: Stores, *, search_id: str | None = None, candidate_id: str | None = None
) -> list[Record]:
    """Oldest first. With a candidate, only that person's rows, and those of the ids merged into theirs."""
    ids = await stores.profiles.with_duplicates([candidate_id]) if candidate_id else set()
    pages = await (
        stores.decisions.find(searches=[search_id]) if search_id else stores.decisions.find(candidates=ids)
    )
    people = ids or {person for page in pages for person in page.candidates}
    departures = await stores.profiles.departures(people)
    named = await stores.profiles.with_duplicates(map(departures.survivor, people))
    departures.update(await stores.profiles.departures(named))
    feedback, _ = await stores.feedback.with_jobs(await stores.feedback.find(candidates=named))
    jobs = {page.search_id: page.query.job_id for page in pages}
    by_subject: dict[tuple[str, str | None], list[FeedbackRecord]] = defaultdict(list)
    for event in feedback:
        job_id = event.job_id or jobs.get(event.search_id or "")
        by_subject[departures.survivor(event.candidate_id), job_id].append(event)

    def row(page: Decision, n: int, features: dict[str, float | None]) -> Row:
        job_id = page.query.job_id
        theirs = by_subject[departures.survivor(page.candidates[n]), job_id]
        theirs = theirs if job_id else [event for event in theirs if event.search_id == page.search_id]
        # Under one stand-in id, so that the outcome of someone erased is still on the record.
        stands = effective((event._replace(candidate_id="-") for event in theirs), jobs, Departures())
        return Row(
            candidate_id=page.candidates[n],
            rank=page.positions[n] + 1,
            shown=n < page.shown,
            score=page.scores[n],
            features=features,
            actions=[event._asdict() for event in theirs],
            outcome=stands[-1].action if stands else None,
        )

    found = []
    for page in pages:
        table = np.frombuffer(page.features, "<f4").reshape(-1, len(page.feature_names))
        features = by_row(dict(zip(page.feature_names, table.T, strict=True)))
        rows = [row(page, n, features[n]) for n, who in enumerate(page.candidates) if who in people]
        if rows or not candidate_id:
            found.append(Record.model_validate(dict(page) | {"rows": rows}))
    if not found:
        raise NotFound("The decision log has no such record. Check the id; old records expire.")
    return found
