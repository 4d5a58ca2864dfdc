"""The Kafka topics of one namespace."""

from typing import NamedTuple

from talentloop.schemas.events import Event, Feedback, JobClosed, JobUpserted


class Topics(NamedTuple):
    candidates: str
    imports: str
    """Events of any type in bulk, apart so that a long import never delays a live update."""
    jobs: str
    queries: str
    results: str
    feedback: str
    decisions: str
    dead_letters: str
    matches: str
    overflow: str
    """Where the agents move a tenant's flood from the live topics, so that it delays no other tenant."""
    query_overflow: str

    @classmethod
    def of(cls, namespace: str) -> "Topics":
        return cls(*(f"{namespace}.{name.replace('_', '-')}" for name in cls._fields))

    def for_event(self, event: Event, bulk: bool = False) -> str:
        if bulk:
            return self.imports
        if isinstance(event, Feedback):
            return self.feedback
        return self.jobs if isinstance(event, JobUpserted | JobClosed) else self.candidates
