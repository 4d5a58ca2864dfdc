"""From the ways of asking to one set of preferences."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from talentloop.schemas import limits
from talentloop.schemas.search import Preferences
from talentloop.serving.language import description as posting
from talentloop.serving.language.box import parse
from talentloop.serving.language.gender import neutral
from talentloop.serving.language.names import names_in, without_names
from talentloop.serving.language.personal import without_details
from talentloop.serving.language.skills import Vocabulary, built_in, canonical
from talentloop.serving.language.titles import LEVELS, names_role, rarer_role, seniority
from talentloop.serving.language.words import STOP_WORDS, analysed, marked_short, terms, unpaused

SKILLS = 12
KEYWORDS = 12
LONG_BOX_WORDS = 30
"""A search box with more plain words than this holds a pasted description."""
_DETAILS = re.compile(
    r"\s(?:with|w/|who|having|that|mit|con|que|for(?= (?:an?|our|my|the|night|day|weekend)\b)"
    r"|(?:licen[sc]e )?(?:required|preferred|needed|wanted|gesucht))(?:\s|$)|[,;(，]",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"^(?:(?:i|we|wir|ich|am|are|i.m|we.re|please) )*(?:need|want|looking for|seeking|find|show|suchen?|busc(?:o|amos)"
    r"|necesit(?:o|amos)|hiring(?= an? ))(?: me| us)?(?: an?| some| einen?| una?)? ",
    re.IGNORECASE,
)


class Example(NamedTuple):
    """A person whom a search should find the like of."""

    title: str
    skills: list[str]
    keywords: Counter[str]
    """How often the profile uses each of its telling words."""


def plain(text: str | None) -> str:
    """The words of a search box that are not banned, without its syntax."""
    return neutral(" ".join(term.text for term in parse(text).wanted))


def prose(description: str | None) -> str:
    """What a description says of the work. It may be someone's résumé, so it loses what a profile loses."""
    text = without_details(posting.relevant(description or ""))
    return without_names(text, names_in(None, text))


def preferences(
    text: str | None = None,
    title: str | None = None,
    description: str | None = None,
    examples: Sequence[Example] = (),
    vocabulary: Vocabulary | None = None,
) -> Preferences:
    """Reads a search box, a job's title and description, and example people. On a conflict the earlier wins."""
    vocabulary = vocabulary or built_in()
    wanted = parse(text).wanted
    if sum(term.plain for term in wanted) > LONG_BOX_WORDS:
        description = f"{text if all(term.plain for term in wanted) else plain(text)}\n{description or ''}"
        wanted = tuple(term for term in wanted if not term.plain)
    typed = " ".join(
        term.text if term.plain else f"{term.text}," for term in wanted if term.field != "company"
    )
    described = prose(description)
    body, marked_body = analysed(described)

    skills = [canonical(term.text) for term in wanted if term.field == "skill" and not term.prefix]
    for short in (typed, title or ""):
        skills += vocabulary.find(marked_short(short), short, short=True)
    typed_title = " ".join(term.text for term in wanted if term.field == "title") or _title_part(typed)
    other_title = title or posting.title_in(described) or _shared_title(examples)
    best_title = neutral(typed_title or other_title or "")

    mentioned = [vocabulary.find(marked_body, body)] if body else []
    mentioned += [
        Counter({skill: 1 + 3 / (3 + at) for at, skill in enumerate(one.skills)}) for one in examples
    ]
    words = [posting.telling(unpaused(marked_body).split())] if body else []
    words += [one.keywords for one in examples]

    level = seniority(typed_title or typed)
    level = seniority(best_title) if level is None else level
    years = posting.years_in(typed)
    return Preferences(
        title=best_title[: limits.NAME_CHARACTERS] or None,
        seniority=None if level is None else LEVELS[level],
        skills=[
            skill
            for skill in dict.fromkeys(skills + _leading(mentioned, SKILLS))
            if len(skill) <= limits.NAME_CHARACTERS
        ][: limits.FILTER_ITEMS],
        years=posting.years_in(described) if years is None else years,
        keywords=_leading(words, KEYWORDS),
    )


def usual(wanted: Preferences) -> Preferences:
    """Preferences as someone typed them, in the forms that profiles are read into."""
    title = neutral(wanted.title or "")[: limits.NAME_CHARACTERS] or None
    return wanted.model_copy(
        update={"title": title, "skills": list(dict.fromkeys(map(canonical, wanted.skills)))}
    )


def _title_part(typed: str) -> str:
    """The title in "data engineer with Spark, 5 years" or in "data engineer spark". Empty without a role."""
    parts = [part.split() for part in _DETAILS.split(posting.without_years(_LEAD_IN.sub("", typed)))]
    if rarer_role(first := terms(" ".join(parts[0]))) and not names_role(first):
        return " ".join(parts[0])
    words = next((part for part in parts if names_role(terms(" ".join(part)))), [])
    last = max((at for at, word in enumerate(words) if names_role(terms(word))), default=0)
    head, tail = " ".join(words[: last + 1]), " ".join(words[last + 1 :])
    # In "Entwickler Java" and "Head of Sales", what follows the role is what tells it apart.
    complete = len(terms(head)) > 1 + (seniority(head) is not None) and STOP_WORDS.isdisjoint(terms(tail)[:1])
    return head if complete and built_in().find(marked_short(tail), tail, short=True) else " ".join(words)


def _shared_title(examples: Sequence[Example]) -> str | None:
    """The title that has the most in common with the others'."""
    titles = [(one.title, set(terms(one.title))) for one in examples if terms(one.title)]
    counts = Counter(word for _, words in titles for word in words)
    best = max(titles, key=lambda one: sum(counts[word] for word in one[1]) / len(one[1]), default=None)
    return best[0] if best else None


def _leading(sources: Sequence[Counter[str]], count: int) -> list[str]:
    """What several sources mention comes before what one repeats."""
    weights: dict[str, float] = {}
    for source in sources:
        for item, mentions in source.items():
            weights[item] = weights.get(item, 0) + 1 + math.log(mentions)
    return sorted(weights, key=weights.__getitem__, reverse=True)[:count]
