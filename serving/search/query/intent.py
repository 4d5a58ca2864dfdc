"""What a search is after, in the form that ranking uses."""

from dataclasses import dataclass

from talentloop.schemas.filters import Filters
from talentloop.schemas.search import Preferences, Query
from talentloop.serving.search.rank.l2_input import ask
from talentloop.serving.text.encoder import Vectors


@dataclass(frozen=True)
class Intent:
    query: Query
    """As the response shows it, with `preferences` filled in."""
    preferences: Preferences
    job_filters: Filters | None
    wanted: str
    """A few words for the job: its title, else what was typed. Empty for a search of filters alone."""
    title_vector: Vectors
    vector: Vectors
    """Searched against profile vectors. Zero for a search of filters alone."""
    point: tuple[float, float] | None
    left_out: list[str]
    """The example people, and those rejected for the job."""
    liked_ids: list[str]
    """The people shortlisted for the job so far, a row of `liked` each."""
    liked: Vectors

    @property
    def filters(self) -> list[Filters]:
        left_out = Filters.model_construct(exclude_ids=self.left_out) if self.left_out else None
        return [each for each in (self.query.filters, self.job_filters, left_out) if each]

    @property
    def applicants(self) -> int:
        """How many ids the search is confined to, at most; 0 for a search of the whole pool."""
        return min((len(each.candidate_ids) for each in self.filters if each.candidate_ids), default=0)

    @property
    def asked(self) -> str:
        """The query as L2 reads it."""
        return ask(self.wanted, self.preferences.skills)
