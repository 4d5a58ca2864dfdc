"""The two short texts that L2 reads."""

from collections.abc import Sequence
from datetime import date

from talentloop.schemas.candidate import Candidate
from talentloop.serving.language.profile import read
from talentloop.serving.profiles.cards import TITLES_KEPT, Words
from talentloop.serving.profiles.index_document import words

SKILLS_SHOWN = 6


def ask(wanted: str, skills: Sequence[str]) -> str:
    """The query's side: what is wanted, then its first skills."""
    return "; ".join(filter(None, [wanted.replace(";", " "), ", ".join(skills[:SKILLS_SHOWN])]))


def title_asked(asked: str) -> str:
    """What is wanted, without the skills that `ask` adds."""
    return asked.partition("; ")[0]


def digest(asked: str, words: Words) -> str:
    """A person's side: titles, then skills, with those that were asked for first."""
    wanted = set(asked.partition("; ")[2].casefold().split(", "))
    skills = sorted(words.skills, key=lambda skill: skill.casefold() not in wanted)[:SKILLS_SHOWN]
    return "; ".join(filter(None, [words.title, *words.earlier_titles[:TITLES_KEPT], ", ".join(skills)]))


def digests(asked: str, candidates: Sequence[Candidate], today: date) -> list[str]:
    """The same texts from whole profiles, for training."""
    readings = (read(candidate, today) for candidate in candidates)
    return [digest(asked, words(reading)) for reading in readings]
