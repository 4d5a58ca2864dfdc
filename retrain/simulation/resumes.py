"""Generated people as an ATS would hold them: a name, and a résumé for the reader to read."""

import random
import re
import unicodedata
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Any

from talentloop.retrain.simulation import pool
from talentloop.retrain.simulation.occupations import families
from talentloop.retrain.simulation.pool import SimulatedPerson

GENERATED = "generated"
"""The attribute that tells these people from real ones."""
_TRACKS = {"nursing": "nursing", "technology": "development|data|developer"}
_NURSE = "Registered Nurse (RN)"


def people(count: int, kinds: int, start: int = 0) -> list[SimulatedPerson]:
    """The pool's people, without the skills and jobs from other trades that it mixes in as noise."""
    by_name = {family.name: family for family in families()}
    found = []
    for person in pool.people(count, kinds=kinds, start=start):
        family, facts = by_name[person.family], person.candidate
        titles = {title.casefold() for role in family.roles for language in role for title in language}
        earlier = [
            job if job["title"].casefold() in titles else job | {"title": facts["title"]}
            for job in facts["experience"][1:]
        ]
        skills = [skill for skill in facts["skills"] if skill in family.skills]
        kept = {"skills": skills, "experience": [facts["experience"][0], *earlier]}
        found.append(person._replace(candidate=facts | kept))
    return found


def with_resume(person: SimulatedPerson) -> dict[str, Any]:
    """The same candidate every time. All but the name and the last activity has to be read from the text."""
    facts = person.candidate
    draw, language = random.Random(facts["id"]), facts["languages"][0]
    track = next(
        (name for name, words in _TRACKS.items() if re.search(words, person.family, re.I)), "business"
    )
    given, family = (draw.choice(_lists()[f"{part} {language}"]) for part in ("given", "family"))
    name = family + given if language == "Chinese" else f"{given} {family}"
    profile, experience, education, certificates, skills, languages, ongoing = _lists()[
        f"headings {language}"
    ]
    sections = {
        profile: [_introduction(facts["summary"])],
        experience: _jobs(facts, track, ongoing, draw),
        education: [_degree(facts, track, draw)],
        certificates: _certificates(track, draw),
        skills: [", ".join(facts["skills"])],
        languages: [", ".join(_lists()[f"spoken {language}"])],
    }
    place = facts["location"]
    lines = [name, facts["title"], f"{place['city']}, {place['country']}", _contact(name, facts)]
    for heading, entries in sections.items():
        lines += ["", heading.upper(), *entries] if entries else []
    return {
        "id": facts["id"],
        "name": name,
        "resume": "\n".join(lines),
        "location": {"remote": place["remote"]},
        "work_authorization": facts["work_authorization"],
        "last_active": facts["last_active"],
        "attributes": {GENERATED: True},
    }


def _contact(name: str, facts: dict[str, Any]) -> str:
    """Each person's own, so that nobody looks like a duplicate by chance."""
    number = int(facts["id"].rpartition("-")[2])
    latin = unicodedata.normalize("NFKD", name.lower()).encode("ascii", "ignore").decode()
    mailbox = ".".join(re.findall("[a-z]+", latin.replace("'", ""))) or "cv"
    (phone,) = _lists()[f"phone {facts['languages'][0]}"]
    return f"{mailbox}{number}@example.com | {phone.format(201 + number // 100 % 790, number % 100)}"


def _introduction(summary: str) -> str:
    """Without the filler that the pool adds to make some summaries long."""
    return " ".join(
        re.split(r"(?<=\.) (?=[A-Z])", summary)[: 3 if summary.isascii() and " with " in summary else 2]
    )


def _jobs(facts: dict[str, Any], track: str, ongoing: str, draw: random.Random) -> list[str]:
    language = facts["languages"][0]
    deeds = _lists()[f"done {track if language == 'English' else language}"]

    def month(iso: str) -> str:
        form = {"English": "%b %Y", "Chinese": "%Y.%m"}.get(language, "%m/%Y")
        return f"{date.fromisoformat(iso + '-01'):{form}}"

    lines = []
    for job in facts["experience"]:
        employer = f"{job['company'].split()[0]} {draw.choice(_lists()[f'employers {track}'])}"
        period = f"{month(job['start'])} – {month(job['end']) if job['end'] else ongoing}"
        done = (
            deed.format(*draw.sample(facts["skills"], 2), draw.randint(6, 40))
            for deed in draw.sample(deeds, 2)
        )
        lines += ["", job["title"], f"{employer} | {period}", *(f"• {deed}" for deed in done)]
    return lines[1:]


def _degree(facts: dict[str, Any], track: str, draw: random.Random) -> str:
    language = facts["languages"][0]
    subject = _lists()[f"subject {track}"][list(pool.LANGUAGES).index(language)]
    degree, school = (draw.choice(_lists()[f"{part} {language}"]) for part in ("degrees", "schools"))
    return f"{degree.format(subject)}\n{school}, {facts['experience'][-1]['start'][:4]}"


def _certificates(track: str, draw: random.Random) -> list[str]:
    """Some are not held, so that searches have something to tell apart."""
    usual = [
        name
        for name in _lists()[f"certificates {track}"]
        if draw.random() < (0.7 if track == "nursing" else 0.25)
    ]
    statuses = ["", " (in progress)", " (expired)"]
    return [name + draw.choices(statuses, [16, 2, 1])[0] for name in [_NURSE] * (track == "nursing") + usual]


@cache
def _lists() -> dict[str, list[str]]:
    text = (files("talentloop.retrain.simulation") / "resumes.txt").read_text(encoding="utf-8")
    entries = (line.partition(": ") for line in text.splitlines() if line and not line.startswith("#"))
    return {name: items.split(" | ") for name, _, items in entries}
