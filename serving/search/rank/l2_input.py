"""The two short texts that L2 reads."""

from talentloop.serving.profiles.cards import TITLES_KEPT, Cards, Column, Words
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.text.cross_encoder import CrossEncoder

SKILLS_SHOWN = 6


def scores(l2: CrossEncoder, intent: Intent, finalists: Cards) -> Column:
    asked = intent.asked
    return l2.score(asked, [digest(asked, finalists.words(row)) for row in range(len(finalists))])


def title_asked(asked: str) -> str:
    """What is wanted, without the skills that `Intent.asked` adds."""
    return asked.partition("; ")[0]


def digest(asked: str, words: Words) -> str:
    """A person's side: titles, then skills, with those that were asked for first."""
    wanted = set(asked.partition("; ")[2].casefold().split(", "))
    skills = sorted(words.skills, key=lambda skill: skill.casefold() not in wanted)[:SKILLS_SHOWN]
    return "; ".join(filter(None, [words.title, *words.earlier_titles[:TITLES_KEPT], ", ".join(skills)]))
