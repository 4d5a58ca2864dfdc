"""A search, as it is asked over HTTP and on the queries topic."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints

from talentloop.schemas import limits
from talentloop.schemas.base import Id, Name, Names, OrDefault, Strict, Text, Years
from talentloop.schemas.dates import Moment
from talentloop.schemas.filters import Few, Filters
from talentloop.schemas.filters import Seniority as Seniority
from talentloop.schemas.requirements import Requirements
from talentloop.schemas.scope import Tenant

Facet = (
    Literal["skills", "title", "city", "country", "seniority", "languages", "years"]
    | Annotated[str, StringConstraints(pattern=r"^attributes\..{1,100}$")]
)
Sort = Literal["best", "recent"]


class Preferences(Strict):
    """What makes a better match. None of it excludes anyone."""

    title: Name | None = None
    seniority: Seniority | None = None
    skills: Few = []
    years: Years | None = Field(None, description="The experience that the job asks for.")
    keywords: Few = Field([], description="Telling words from the description or the example people.")


class Query(Strict):
    """What is looked for. A response shows it with `preferences` filled in: edit it and send it back."""

    text: Annotated[str, Field(max_length=limits.SEARCH_BOX_CHARACTERS)] | None = None
    job_id: Id | None = None
    job_description: Text | None = None
    like: list[Id] | None = Field(None, max_length=limits.EXAMPLE_PEOPLE)
    preferences: Preferences | None = Field(None, description="Replaces what would be read from the above.")
    requirements: Requirements | None = Field(None, description="Replaces what would be read from the above.")
    stamp: Name | None = Field(
        None,
        description="Send it back as it came: it tells whether `preferences` or `requirements` was edited.",
    )
    filters: Filters | None = None

    def unread(self) -> Self:
        """Without what was read from the text, the job and the example people."""
        return self.model_copy(update={"preferences": None, "requirements": None, "stamp": None})


class Search(Query):
    search_id: Id | None = Field(None, description="Made up for you when absent.")
    expires_at: Moment | None = None
    size: Annotated[int, Field(ge=1, le=limits.PAGE_SIZE), OrDefault] = 20
    cursor: Name | None = Field(
        None, description="The next page of an earlier answer; the query is not read."
    )
    explore: Annotated[bool, OrDefault] = Field(
        True, description="Shuffles near-ties a little, which training needs."
    )
    actor: Name | None = None
    explain: Annotated[bool, OrDefault] = Field(
        False, description="Adds each stage's rank and score, and L1's contributions."
    )
    facets: Annotated[list[Facet], Field(max_length=20), OrDefault] = []
    sort: Annotated[Sort, OrDefault] = Field(
        "best", description="`recent` orders by last activity. Those who qualify still come first."
    )
    tenant: Annotated[Tenant | None, OrDefault] = Field(
        None, description="On Kafka. Over HTTP the key decides."
    )
    groups: Names | None = Field(
        None,
        description="On Kafka: also finds people whose `visible_to` names one. Over HTTP the key decides.",
    )
    reply_topic: Annotated[Name | None, OrDefault] = Field(
        None, description="On Kafka: the topic for the answer, whose name starts with `NAMESPACE.`."
    )

    def query(self) -> Query:
        return Query.model_construct(**{name: getattr(self, name) for name in Query.model_fields})
