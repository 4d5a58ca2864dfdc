"""A seeded pool of generated people, of any size, and jobs for them."""

import random
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

from talentloop.retrain.encoder.families import Family
from talentloop.retrain.simulation.occupations import families

LANGUAGES = {"English": 70, "German": 12, "Spanish": 12, "Chinese": 6}
PLACES = (
    [("New York", "US"), ("Chicago", "US"), ("Austin", "US"), ("Seattle", "US"), ("London", "GB")],
    [("Berlin", "DE"), ("Munich", "DE"), ("Hamburg", "DE"), ("Vienna", "AT")],
    [("Madrid", "ES"), ("Barcelona", "ES"), ("Mexico City", "MX")],
    [("Shanghai", "CN"), ("Beijing", "CN"), ("Shenzhen", "CN")],
)
LEVELS = (
    ("Junior {}", "Senior {}"),
    ("Junior {}", "Senior {}"),
    ("{} junior", "{} sénior"),
    ("初级{}", "高级{}"),
)
INTRODUCTIONS = (
    "{title} with {years} years of experience. {duty} Works with {skills}.",
    "{title} mit {years} Jahren Berufserfahrung. Kenntnisse in {skills}.",
    "{title} con {years} años de experiencia. Conocimientos de {skills}.",
    "{title}，{years}年工作经验。熟悉{skills}。",
)
ACHIEVEMENTS = (
    "Introduced {} and {}, which cut the team's backlog by {} percent within two quarters.",
    "Was responsible for {} and {} across {} sites, reporting weekly to the head of the department.",
    "Trained new colleagues in {} and {}, and wrote a handbook that {} people now use.",
    "Reviewed how {} and {} were handled, and brought errors down by {} percent.",
    "Planned and delivered work on {} and {} for {} customers, on time and within budget.",
)
COMPANIES = [
    f"{first}{second} {kind}"
    for first in ("North", "Blue", "Stone", "Clear", "Red", "Oak", "Silver", "High")
    for second in ("field", "gate", "water", "bridge", "wood")
    for kind in ("Group", "Works")
]
GENERAL_SKILLS = ["Excel", "teamwork", "public speaking", "mentoring", "negotiation", "report writing"]
RESUME_SHARE = 0.1
NAME = "Generated Person"


class SimulatedPerson(NamedTuple):
    candidate: dict[str, Any]
    role: str
    """What the person really does, whatever language or wording their title has."""
    family: str


class Opening(NamedTuple):
    job: dict[str, Any]
    role: str
    family: str
    skills: list[str]
    years: int | None


def breadth(size: int) -> int:
    """How many families of occupations leave a pool of this size a few hundred people in each."""
    return max(6, size // 250)


def people(
    count: int, seed: int = 0, *, kinds: int | None = None, start: int = 0
) -> Iterator[SimulatedPerson]:
    """People `start` to `start + count`, each the same whichever slice asks. Dates count back from today.

    A tenth have a summary as long as a résumé. `kinds` limits the families of occupations.
    """
    known, today = families()[:kinds], datetime.now(UTC).date()
    for number in range(start, start + count):
        yield _person(number, random.Random(seed << 32 | number), known, today)


def openings(count: int, seed: int = 0, *, kinds: int | None = None) -> list[Opening]:
    """Jobs in English, each with a title, four skills and mostly a number of years."""
    known, draw, found = families()[:kinds], random.Random(f"jobs {seed}"), []
    for number in range(count):
        family = draw.choice(known)
        role = draw.choice(family.roles)[0]
        skills, years = draw.sample(family.skills, 4), draw.choice([None, 2, 3, 5, 8])
        title = _titled(draw.choice(role))
        title = f"Senior {title}" if years and years >= 5 and draw.random() < 0.5 else title
        asked = f" You have {years}+ years of experience." if years else ""
        description = f"{family.duty} Skills: {', '.join(skills)}.{asked}"
        job = {"id": f"job-{seed}-{number}", "title": title, "description": description}
        found.append(Opening(job, role[0], family.name, skills, years))
    return found


def _person(number: int, draw: random.Random, known: Sequence[Family], today: date) -> SimulatedPerson:
    language = draw.choices(range(4), list(LANGUAGES.values()))[0]
    family, other = draw.choice(known), draw.choice(known)
    role = draw.choice(family.roles)
    years = min(round(draw.gammavariate(2, 4.5)), 40)
    title = _titled(draw.choice(role[language]))
    if (years < 3 or years > 7) and draw.random() < 0.4:
        title = LEVELS[language][years > 7].format(title)
    own = draw.sample(family.skills, draw.randint(2, min(7, len(family.skills))))
    skills = list(dict.fromkeys([*own, *draw.sample(other.skills + GENERAL_SKILLS, draw.randint(0, 3))]))
    summary = INTRODUCTIONS[language].format(
        title=title, years=years, duty=family.duty, skills=", ".join(own[:3])
    )
    sentences = draw.randint(25, 60) if draw.random() < RESUME_SHARE else draw.randint(0, 3) * (language == 0)
    for _ in range(sentences):
        summary += " " + draw.choice(ACHIEVEMENTS).format(*draw.sample(skills, 2), draw.randint(3, 60))
    jobs = min(1 + int(years / draw.uniform(1.5, 8)), 6)
    months = [today.year * 12 + today.month - 1 - round(12 * years * step / jobs) for step in range(jobs + 1)]
    dates = [f"{month // 12}-{month % 12 + 1:02}" for month in months]
    earlier = (draw.choice(draw.choice([family, family, family, other]).roles) for _ in range(jobs - 1))
    titles = [title, *(_titled(each[language][0]) for each in earlier)]
    city, country = draw.choice(PLACES[language])
    candidate = {
        "id": f"person-{number}",
        "name": f"{NAME} {number}",
        "title": title,
        "summary": summary,
        "skills": skills,
        "years_experience": years,
        "experience": [
            {
                "title": held,
                "company": draw.choice(COMPANIES),
                "start": dates[n + 1],
                "end": dates[n] if n else None,
            }
            for n, held in enumerate(titles)
        ],
        "location": {"city": city, "country": country, "remote": draw.random() < 0.3},
        "work_authorization": [country],
        "clearances": ["secret"] if draw.random() < 0.04 else [],
        "languages": list(dict.fromkeys([list(LANGUAGES)[language], "English"])),
        "last_active": f"{today - timedelta(days=1 + int(draw.expovariate(1 / 200)))}T00:00:00Z",
    }
    return SimulatedPerson(candidate, role[0][0], family.name)


def _titled(title: str) -> str:
    return title[0].upper() + title[1:]
