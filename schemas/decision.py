"""What a search served: the record that training and audits read."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from talentloop.schemas.filters import Filters
from talentloop.schemas.scope import DEFAULT_TENANT
from talentloop.schemas.search import Query, Sort


class Trial(BaseModel):
    """A challenger's part in a search."""

    version: str
    mode: Literal["shadow", "interleave"]
    positions: list[int]
    """For each row, where the challenger alone would have put it."""
    picked: list[bool | None] = []
    """For each row of an interleaving: the challenger's pick, the champion's, or neither's."""


class Decision(BaseModel):
    """One page of one search. The lists run in parallel, a row per person.

    The first `shown` rows were on the page. A first page also carries unseen rows from deeper in the funnel.
    """

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", hide_input_in_errors=True)

    format: Literal[1] = 1
    tenant: str = DEFAULT_TENANT
    search_id: str
    offset: int
    """The position at which the page starts."""
    at: datetime
    actor: str | None
    key: str | None = None
    """The name and id of the API key that asked. Unlike `actor`, the sender cannot choose it."""
    query: Query
    job_filters: Filters | None
    shortened: bool = False
    """Whether long texts and lists in `query` and `job_filters` were cut."""
    applicants: int = 0
    """How many people the search was confined to by id; 0 for a search of the whole pool."""
    sort: Sort = "best"
    wanted: str
    """The short text that L2 was given as the query."""
    model: str
    encoder: str
    l2: str | None
    degraded: list[str]
    ranked: int
    """How many people the whole ranking held."""
    shown: int
    candidates: list[str]
    positions: list[int]
    """Places in the served order, from 0."""
    scores: list[float]
    tiers: list[int] = []
    """0 for those who meet every must. The order is by tier first, and by score within it."""
    l2_scores: list[float | None]
    feature_names: list[str]
    features: bytes
    """The rows as served: little-endian float32, row by row, NaN for unknown."""
    trial: Trial | None = None
