"""What each search was for, under its id: feedback often names only the search, and pages are bulky."""

from collections.abc import Iterable
from typing import NamedTuple

from talentloop.infra.opensearch.client import Json
from talentloop.infra.stores.ids import EVERY_TENANT, qualified
from talentloop.infra.stores.store import DATE, Log
from talentloop.schemas.decision import Decision


class Purpose(NamedTuple):
    job_id: str | None
    wanted: str
    """Empty where it may have been read from example people, who can be erased."""
    reused: bool = False
    """The id also named a search for another job, so only the pages can tell which one feedback means."""


class Searches(Log):
    name = "searches"
    fields = {"at": DATE}

    async def add(self, decisions: Iterable[Decision]) -> set[str]:
        """Returns the qualified ids, among theirs, that have been used for more than one job."""
        store = Searches(self.client, self.settings, EVERY_TENANT)
        documents = [self._document(page) for page in decisions]
        jobs: dict[str, set[str | None]] = {key: set() for key in await store.append(documents)}
        for key, document in documents:
            jobs.get(key, set()).add(document["job_id"])
        reused = set()

        def mark(key: str, old: Json | None) -> Json | None:
            if old and (old.get("reused") or jobs[key] != {old["job_id"]}):
                reused.add(key)
                return old | {"reused": True}
            return None

        await store.update(jobs, mark)
        return reused

    async def get(self, ids: Iterable[str]) -> dict[str, Purpose]:
        """As of now. A search whose record has not arrived is left out."""
        found = {key: hit["_source"] for key, hit in (await self.documents(ids)).items()}
        return {
            key: Purpose(held["job_id"] and self.plain(held["job_id"]), held["wanted"], "reused" in held)
            for key, held in found.items()
        }

    def _document(self, page: Decision) -> tuple[str, Json]:
        tenant, job = self.owner(page.tenant), page.query.job_id
        wanted = "" if page.query.like else page.wanted
        document = {"at": page.at, "job_id": job and qualified(tenant, job), "wanted": wanted}
        return qualified(tenant, page.search_id), document
