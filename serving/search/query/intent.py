"""What a search is after, in the form that ranking uses."""

from dataclasses import dataclass, field

from talentloop.schemas.events import Job
from talentloop.schemas.filters import Filters
from talentloop.schemas.requirements import Requirement
from talentloop.schemas.search import Preferences, Query
from talentloop.serving.text.encoder import Vectors

SKILLS_ASKED = 6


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
    job: Job | None = None
    text: str = ""
    """The search box, as BM25 reads it."""
    confined: list[str] | None = None
    """The only people who pass `applied` and `finalists`. None where neither is asked."""
    example_refs: list[int] = field(default_factory=list)
    role_vectors: dict[str, Vectors] = field(default_factory=dict)
    """Of each title that a role requirement names."""
    job_vector: Vectors | None = None
    """`vector` without the people shortlisted so far, so that a fit depends on nobody else."""

    @property
    def requirements(self) -> list[Requirement]:
        return self.query.requirements or []

    @property
    def has_musts(self) -> bool:
        return any(one.need != "nice" for one in self.requirements)

    @property
    def job_text(self) -> str | None:
        """The search box that the job was made from. Its syntax binds every search for the job."""
        return self.job.text if self.job else None

    @property
    def filters(self) -> list[Filters]:
        left_out = Filters.model_construct(exclude_ids=self.left_out) if self.left_out else None
        confined = None if self.confined is None else Filters.model_construct(candidate_ids=self.confined)
        return [each for each in (self.query.filters, self.job_filters, confined, left_out) if each]

    @property
    def applicants(self) -> int:
        """How many ids the search is confined to, at most; 0 for a search of the whole pool."""
        return min((len(each.candidate_ids) for each in self.filters if each.candidate_ids), default=0)

    @property
    def asked(self) -> str:
        """The query as L2 reads it."""
        skills = ", ".join(self.preferences.skills[:SKILLS_ASKED])
        return "; ".join(filter(None, [self.wanted.replace(";", " "), skills]))
