"""What the agents keep in OpenSearch. Search indexes and Redis are derived from it."""

from opensearchpy import AsyncOpenSearch

from talentloop.infra.settings import Settings
from talentloop.infra.stores.decisions import Decisions
from talentloop.infra.stores.distinct import Distinct
from talentloop.infra.stores.feedback import FeedbackLog
from talentloop.infra.stores.jobs import Jobs
from talentloop.infra.stores.markers import Markers
from talentloop.infra.stores.outbox import Outbox
from talentloop.infra.stores.profiles import Profiles
from talentloop.infra.stores.saved_searches import Matches, SavedSearches
from talentloop.infra.stores.searches import Searches
from talentloop.infra.stores.state.feedback import FeedbackRecord, effective
from talentloop.infra.stores.store import Store
from talentloop.schemas.errors import NotFound
from talentloop.schemas.scope import Scope

__all__ = ["Profiles", "Stores"]

_CREATED = "created:"
_OF_FORMAT_1 = (Profiles, Jobs, Decisions, Searches, FeedbackLog)


class Stores:
    """Cheap to make: one for each request."""

    def __init__(self, client: AsyncOpenSearch, settings: Settings, scope: Scope | None = None) -> None:
        self.client, self.settings = client, settings
        self.scope = scope or Scope(settings.tenant)
        self.profiles = Profiles(client, settings, self.scope)
        self.jobs = Jobs(client, settings, self.scope)
        self.decisions = Decisions(client, settings, self.scope)
        self.searches = Searches(client, settings, self.scope)
        self.feedback = FeedbackLog(client, settings, self.scope)
        self.saved_searches = SavedSearches(client, settings, self.scope)
        self.matches = Matches(client, settings, self.scope)
        self.distinct = Distinct(client, settings, self.scope)
        self.outbox = Outbox(client, settings, self.scope)
        self.markers = Markers(client, settings)
        self.each: list[Store] = [
            self.profiles,
            self.jobs,
            self.decisions,
            self.searches,
            self.feedback,
            self.saved_searches,
            self.matches,
            self.distinct,
            self.outbox,
        ]
        """All that hold tenants' data."""

    def within(self, scope: Scope) -> "Stores":
        return Stores(self.client, self.settings, scope)

    async def on_job(self, job_id: str) -> list[FeedbackRecord]:
        """The feedback that stands on a job, oldest first."""
        records = await self.feedback.find(jobs=[job_id])
        return effective(records, {}, await self.profiles.departures(one.candidate_id for one in records))

    async def applicants(self, job_id: str) -> list[str]:
        """In the order in which they applied."""
        return list(
            dict.fromkeys(one.candidate_id for one in await self.on_job(job_id) if one.action == "apply")
        )

    async def check(self) -> None:
        """For a caller that must create nothing: refuses a namespace in which the agents never ran."""
        if await self.markers.format() is None:
            raise NotFound(
                f"OpenSearch has no index {self.markers.index}. Check `namespace`, or start the `streams` role."
            )

    async def ensure(self, *, anew: bool = False) -> None:
        """Create or upgrade each index. One that existed once and is gone stays so, unless `anew` is set."""
        earlier = _OF_FORMAT_1 if await self.markers.format() == 1 else ()
        await self.markers.ensure()
        created = await self.markers.among(_CREATED + store.name for store in self.each)
        for store in self.each:
            existed = _CREATED + store.name in created or isinstance(store, earlier)
            if anew or not existed or await store.format() is not None:
                await store.ensure()
        await self.markers.claim({_CREATED + store.name for store in self.each} - created.keys())
