"""What the agents keep in OpenSearch. Search indexes and Redis are derived from it."""

from opensearchpy import AsyncOpenSearch

from talentloop.infra.settings import Settings
from talentloop.infra.stores.decisions import Decisions
from talentloop.infra.stores.feedback import FeedbackLog
from talentloop.infra.stores.jobs import Jobs
from talentloop.infra.stores.notes import Notes
from talentloop.infra.stores.profiles import Profiles
from talentloop.infra.stores.searches import Searches

__all__ = ["Decisions", "FeedbackLog", "Jobs", "Notes", "Profiles", "Searches", "Stores"]


class Stores:
    def __init__(self, client: AsyncOpenSearch, settings: Settings) -> None:
        self.profiles = Profiles(client, settings)
        self.jobs = Jobs(client, settings)
        self.decisions = Decisions(client, settings)
        self.searches = Searches(client, settings)
        self.feedback = FeedbackLog(client, settings)
        self.notes = Notes(client, settings)

    async def ensure(self) -> None:
        for store in (self.profiles, self.jobs, self.decisions, self.searches, self.feedback, self.notes):
            await store.ensure()
