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
from talentloop.serving.language.skills import Vocabulary
from talentloop.serving.profiles.cards import Cards
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.query.respelling import respelt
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
    text = respelt(query.text or "", sources.corrections)
    if query.preferences:
        preferences = asking.usual(query.preferences)
    else:
        title = job.title if job else None
        found = asking.preferences(text, title, description, sources.examples, sources.vocabulary)
        found.keywords[:0] = sources.corrections.values()
        preferences = _with_filters(found, filters)
    typed = asking.plain(text)
    wanted = (preferences.title or typed)[:TITLE_CHARACTERS]
    liked = sources.liked or Cards.unpack([], encoder.dim if encoder else dim)
    title_vector = vector = np.zeros(dim, np.float32)
    if encoder:
        title_vector = encoder.titles([wanted], query=True)[0]
        prose = " ".join([typed if typed != wanted else "", *preferences.skills, asking.prose(description)])
        vector = _vector(encoder, title_vector, prose, sources.example_vectors, liked.profile_vectors)
    areas = [area for each in filters for area in (each.location, *each.locations[:1])]
    return Intent(
        query=query.model_copy(update={"preferences": preferences}),
        preferences=preferences,
        job_filters=job.filters if job else None,
        wanted=wanted,
        title_vector=title_vector,
        vector=vector,
        point=_point([*areas, job.location if job else None]),
        left_out=[*(query.like or []), *sources.rejected],
        liked_ids=liked.ids,
        liked=liked.profile_vectors,
        job=job,
        text=query.text or "",
    )


def _with_filters(preferences: Preferences, filters: Sequence[Filters]) -> Preferences:
    """A filter also says what is wanted, where nothing else does."""
    title = preferences.title or next((each.title for each in filters if each.title), None)
    least = max((each.min_years for each in filters if each.min_years), default=None)
    return asking.usual(preferences.model_copy(update={"title": title, "years": preferences.years or least}))


def _vector(
    encoder: Encoder, title: Vectors, prose: str, examples: Vectors | None, liked: Vectors
) -> Vectors:
    total = TITLE_SHARE * title + LIKED_SHARE * unit(liked.sum(axis=0))
    if prose.strip():
        total += TEXT_SHARE * encoder.passages([prose], query=True)[0]
    if examples is not None:
        total += EXAMPLES_SHARE * unit(examples.sum(axis=0))
    return unit(total)


def _point(areas: Sequence[Area | Location | None]) -> tuple[float, float] | None:
    for area in filter(None, areas):
        if area.lat is not None and area.lon is not None:
            return area.lat, area.lon
        if area.city:
            return places.locate(area.city, area.region, area.country)
    return None
