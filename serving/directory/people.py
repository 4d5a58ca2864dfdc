"""Profiles as the directory shows them."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from talentloop.infra.opensearch.client import Json
from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.infra.stores import Stores
from talentloop.infra.stores.profiles import StoredProfile
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import Unavailable
from talentloop.schemas.reading import Reading
from talentloop.serving.profiles.resume.completion import completed, reading_of


class Headline(BaseModel):
    name: str | None
    title: str | None
    company: str | None
    city: str | None


class ListedPerson(Headline):
    id: str
    emails: list[str]
    phones: list[str]
    do_not_contact: bool
    consent_until: date | None
    consent_lapsed: bool = Field(description="Like `do_not_contact`, it takes the person out of search.")


def headline(person: Candidate) -> dict[str, Any]:
    latest = max(
        person.experience, key=lambda job: (job.end or date.max, job.start or date.min), default=None
    )
    # An old employer is never shown beside today's title.
    job = latest if latest and (not person.title or (latest.end is None)) else None
    return {
        "name": person.name,
        "title": person.title or (job and job.title),
        "company": job and job.company,
        "city": person.location and person.location.city,
    }


def listed(person: Candidate, today: date) -> dict[str, Any]:
    return headline(person) | {
        **person.model_dump(include={"id", "emails", "phones", "consent_until"}),
        "do_not_contact": bool(person.do_not_contact),
        "consent_lapsed": (person.consent_until or today) < today,
    }


class Record(NamedTuple):
    person: Candidate
    ref: int
    updated_at: datetime


@dataclass(frozen=True)
class Directory:
    """Everyone whom one scope may see, also those who are out of search."""

    index: SearchIndex
    stores: Stores
    today: date

    @classmethod
    def of(cls, searched: SearchIndex, stores: Stores) -> "Directory":
        # Searched as of `date.min`, so that those whose consent has ended, or who bar contact, are found too.
        return cls(SearchIndex(stores.client, searched.name, stores.scope, date.min), stores, searched.today)

    async def ids(self, clauses: Sequence[Json], size: int) -> list[str]:
        """The most recently active first."""
        order = [{"active": "desc"}, "ref"]
        answer = await self.index.search(
            clauses, size=size, sort=order, stored_fields="_none_", docvalue_fields=["id"]
        )
        return [hit["fields"]["id"][0] for hit in answer.get("hits", {}).get("hits", [])]

    async def people(self, ids: Iterable[str]) -> dict[str, Candidate]:
        """As of now, in the order given, and completed from their résumés."""
        return {key: one.person for key, one in (await self.records(ids)).items()}

    async def records(self, ids: Iterable[str]) -> dict[str, Record]:
        """`people`, with what the store knows of each."""
        wanted = list(dict.fromkeys(ids))
        stored = await self.stores.profiles.get(wanted)
        held = [(one, one.candidate) for key in wanted if (one := stored.get(key)) and one.candidate]
        readings = await self.readings([one.id for one, _ in held])

        def whole(one: StoredProfile, sent: Candidate) -> Record:
            reading = reading_of(sent, self.today, readings.get(one.id))
            return Record(completed(sent, reading), one.ref, one.updated_at)

        return await asyncio.to_thread(lambda: {sent.id: whole(one, sent) for one, sent in held})

    async def readings(self, ids: Sequence[str]) -> dict[str, Reading]:
        """What indexing read from their résumés. While the index is away, none: they are then read again."""
        try:
            stored = await self.index.stored("reading", ids)
        except Unavailable:
            return {}
        return {key: Reading.model_validate_json(text) for key, text in stored.items()}
