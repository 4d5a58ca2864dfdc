"""From the four ways to ask (text, a stored job, a description, example people) to one intent. Needs no service."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from talentloop.schemas.candidate import Location
from talentloop.schemas.events import Job
from talentloop.schemas.filters import Area, Filters
from talentloop.schemas.search import Preferences, Query
from talentloop.serving.language import asking, places
from talentloop.serving.language.asking import Example
from talentloop.serving.language.skills import Vocabulary, built_in
from talentloop.serving.profiles.cards import Cards
from talentloop.serving.search.query import requirements
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.query.requirements.typed import typed as typed_box
from talentloop.serving.search.query.respelling import respelt
from talentloop.serving.search.rank.requirements import ways
from talentloop.serving.text.encoder import Encoder, Vectors, unit

TITLE_CHARACTERS = 200

# Shares of the query's vector, among the parts that a search has.
TITLE_SHARE = 1.0
TEXT_SHARE = 0.7
EXAMPLES_SHARE = 2.0
LIKED_SHARE = 0.5


@dataclass(frozen=True)
class Sources:
    """A query, and what the stores hold about the things that it names."""

    query: Query
    job: Job | None = None
    examples: Sequence[Example] = ()
    example_vectors: Vectors | None = None
    liked: Cards | None = None
    """The people shortlisted for the job so far."""
    rejected: Sequence[str] = ()
    corrections: Mapping[str, str] = field(default_factory=dict)
    vocabulary: Vocabulary | None = None


def interpret(sources: Sources, encoder: Encoder | None, dim: int = 0) -> Intent:
    """Blocks. Without an encoder the vectors are `dim` zeros, and words alone rank."""
    query, job = sources.query, sources.job
    filters = [each for each in (query.filters, job and job.filters) if each]
    description = "\n".join(filter(None, [job.description if job else None, query.job_description]))
    vocabulary = sources.vocabulary or built_in()

    def preferences_of(box: str) -> Preferences:
        found = asking.preferences(box, job.title if job else None, description, sources.examples, vocabulary)
        found.keywords[:0] = sources.corrections.values()
        return _with_filters(found, filters)

    box = query.text or (job.text if job else None) or ""
    query, preferences, text = requirements.read(
        query, respelt(box, sources.corrections), job, vocabulary, preferences_of
    )
    roles = [name for one in query.requirements or [] if one.kind == "role" for name in one.any_of]
    typed = asking.plain(text)
    wanted = (preferences.title or typed)[:TITLE_CHARACTERS]
    liked = sources.liked or Cards.unpack([], encoder.dim if encoder else dim)
    title_vector = job_vector = vector = np.zeros(dim, np.float32)
    role_vectors: list[Vectors] = []
    if encoder:
        title_vector, *role_vectors = encoder.titles([wanted, *roles], query=True)
        prose = " ".join([typed if typed != wanted else "", *preferences.skills, asking.prose(description)])
        asked = _vector(encoder, title_vector, prose, sources.example_vectors)
        job_vector, vector = unit(asked), unit(asked + LIKED_SHARE * unit(liked.profile_vectors.sum(axis=0)))
    areas = [area for each in filters for area in (each.location, *each.locations[:1])]
    return Intent(
        query=query,
        preferences=preferences,
        job_filters=job.filters if job else None,
        wanted=wanted,
        title_vector=title_vector,
        vector=vector,
        point=_point([*areas, job.location if job else None]) or _asked_point(query),
        left_out=[*(query.like or []), *sources.rejected],
        liked_ids=liked.ids,
        liked=liked.profile_vectors,
        job=job,
        # A corrected word is added by `keywords`: the word as typed may be right after all.
        text=typed_box(box, vocabulary).text if sources.corrections else text,
        role_vectors=dict(zip(roles, role_vectors, strict=False)),
        job_vector=job_vector,
    )


def _with_filters(preferences: Preferences, filters: Sequence[Filters]) -> Preferences:
    """A filter also says what is wanted, where nothing else does."""
    title = preferences.title or next((each.title for each in filters if each.title), None)
    least = max((each.min_years for each in filters if each.min_years), default=None)
    return asking.usual(preferences.model_copy(update={"title": title, "years": preferences.years or least}))


def _vector(encoder: Encoder, title: Vectors, prose: str, examples: Vectors | None) -> Vectors:
    total = TITLE_SHARE * title
    if prose.strip():
        total += TEXT_SHARE * encoder.passages([prose], query=True)[0]
    if examples is not None:
        total += EXAMPLES_SHARE * unit(examples.sum(axis=0))
    return total


def _asked_point(query: Query) -> tuple[float, float] | None:
    named = (one for one in query.requirements or [] if one.kind == "place" and one.need != "exclude")
    return next((way.point for one in named for way in ways(one) if way.point), None)


def _point(areas: Sequence[Area | Location | None]) -> tuple[float, float] | None:
    for area in filter(None, areas):
        if area.lat is not None and area.lon is not None:
            return area.lat, area.lon
        if area.city:
            return places.locate(area.city, area.region, area.country)
    return None
