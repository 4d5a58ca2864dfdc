"""What the agents keep in OpenSearch. Search indexes and Redis are derived from it."""

from opensearchpy import AsyncOpenSearch

from talentloop.infra.settings import Settings
from talentloop.infra.stores.decisions import Decisions
from talentloop.infra.stores.feedback import FeedbackLog
from talentloop.infra.stores.jobs import Jobs
from talentloop.infra.stores.markers import Markers
from talentloop.infra.stores.profiles import Profiles
from talentloop.infra.stores.searches import Searches
from talentloop.schemas.errors import NotFound
from talentloop.schemas.scope import Scope

__all__ = ["Decisions", "FeedbackLog", "Jobs", "Notes", "Profiles", "Searches", "Stores"]


class Stores:
    def __init__(self, client: AsyncOpenSearch, settings: Settings, scope: Scope | None = None) -> None:
        self.scope = scope or Scope(settings.tenant)
        self.profiles = Profiles(client, settings)
        self.jobs = Jobs(client, settings)
        self.decisions = Decisions(client, settings)
        self.searches = Searches(client, settings)
        self.feedback = FeedbackLog(client, settings)
        self.markers = Markers(client, settings)

    async def check(self) -> None:
        """For a caller that must create nothing: refuses a namespace in which the agents never ran."""
        if not await self.markers.client.indices.exists(index=self.markers.index):
            raise NotFound(
                f"OpenSearch has no index {self.markers.index}. Check `namespace`, or start the `streams` role."
            )

    async def ensure(self) -> None:
        for store in (self.profiles, self.jobs, self.decisions, self.searches, self.feedback, self.markers):
            await store.ensure()
