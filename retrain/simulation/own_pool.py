"""People and jobs for simulated recruiters, from profiles that we did not generate."""

import random
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from talentloop.retrain.simulation.pool import Opening, SimulatedPerson
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import InvalidInput
from talentloop.serving.language.profile import read
from talentloop.serving.text.words import title_words

_LEVELS = frozenset({"senior", "junior", "sr", "jr", "lead", "principal", "i", "ii", "iii"})


def person(candidate: Candidate) -> SimulatedPerson:
    """With no truth to go by, the same title is the same work, and the same last word a related kind."""
    reading = read(candidate, datetime.now(UTC).date())
    words = [word for word in title_words(reading.title or "") if word not in _LEVELS]
    words = words or title_words(reading.skills[0] if reading.skills else "")
    read_out = {"skills": reading.skills, "years_experience": reading.years and min(reading.years, 80)}
    return SimulatedPerson(candidate.model_dump() | read_out, " ".join(words), words[-1] if words else "")


def openings(people: Sequence[SimulatedPerson], count: int, seed: int) -> list[Opening]:
    """Jobs for the pool's own titles, those of its larger occupations more often."""
    if not (known := [each for each in people if each.role]):
        raise InvalidInput(
            "Nobody in this pool has a title or a skill, so the demo cannot make up jobs for it."
        )
    sizes = Counter(each.family for each in known)
    draw, found = random.Random(seed), []
    for number, like in enumerate(draw.choices(known, [min(sizes[p.family], 30) for p in known], k=count)):
        skills = draw.sample(like.candidate["skills"], min(4, len(like.candidate["skills"])))
        job = {"id": f"job-{seed}-{number}", "title": like.role.title(), "description": ", ".join(skills)}
        found.append(Opening(job, like.role, like.family, skills, None))
    return found
