"""What each search was for, under its id: feedback often names only the search, and pages are bulky."""

from collections.abc import Iterable
from typing import NamedTuple

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.stores.store import DATE, Log
from talentloop.schemas.decision import Decision


class Purpose(NamedTuple):
    job_id: str | None
    wanted: str
    """Empty where it may have been read from example people, who can be erased."""


class Searches(Log):
    name = "searches"
    fields = {"at": DATE}

    async def add(self, decisions: Iterable[Decision]) -> None:
        await self.append(
            (d.search_id, {"at": d.at, "job_id": d.query.job_id, "wanted": "" if d.query.like else d.wanted})
            for d in decisions
        )

    async def get(self, ids: Iterable[str]) -> dict[str, Purpose]:
        """As of now. A search whose record has not arrived is left out."""
        found = await opensearch.mget(self.client, self.index, ids)
        return {
            key: Purpose(doc["_source"]["job_id"], doc["_source"]["wanted"]) for key, doc in found.items()
        }
