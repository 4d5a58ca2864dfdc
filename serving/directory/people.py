"""Profiles as the directory shows them."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from pydantic import BaseModel, Field

from talentloop.infra.opensearch.client import Json
from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.infra.stores import Stores
from talentloop.schemas.candidate import Candidate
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


@dataclass(frozen=True)
class Directory:
    """Everyone whom one scope may see, also those who are out of search."""

    index: SearchIndex
    stores: Stores
    today: date

    @classmethod
    def of(cls, searched: SearchIndex, stores: Stores) -> "Directory":
        # Before the first day of all, nobody's consent has ended.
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
        wanted = list(dict.fromkeys(ids))
        stored = await self.stores.profiles.get(wanted)
        held = [(one.ref, one.candidate) for key in wanted if (one := stored.get(key)) and one.candidate]
        readings = await self.index.stored("reading", [ref for ref, _ in held])

        def whole(ref: int, sent: Candidate) -> Candidate:
            known = Reading.model_validate_json(readings[ref]) if ref in readings else None
            return completed(sent, reading_of(sent, self.today, known))

        return await asyncio.to_thread(lambda: {sent.id: whole(ref, sent) for ref, sent in held})
