"""What L2 reads of a search and of each finalist."""

from collections.abc import Sequence

from talentloop.serving.language.profile import ParsedProfile
from talentloop.serving.profiles.cards import TITLES_KEPT, Cards, Column
from talentloop.serving.search.query.intent import SKILLS_ASKED, Intent
from talentloop.serving.text.cross_encoder import CrossEncoder
from talentloop.serving.text.phrases import Phrases

SKILLS_SHOWN = 6


def scores(l2: CrossEncoder, intent: Intent, finalists: Cards) -> Column:
    query = Phrases((intent.wanted,), tuple(intent.preferences.skills[:SKILLS_ASKED]))
    having = {skill: finalists.have(skill) for skill in query.skills}
    people = []
    for row in range(len(finalists)):
        title, earlier, skills = finalists.words(row)
        people.append(_person([title, *earlier], [skill for skill in having if having[skill][row]], skills))
    return l2.score(query, people)


def asked(logged: str) -> Phrases:
    """The query's side, from a decision's `wanted`."""
    title, _, skills = logged.partition("; ")
    return Phrases((title,), tuple(skills.split(", ")) if skills else ())


def title_asked(logged: str) -> str:
    return asked(logged).titles[0]


def person(query: Phrases, profile: ParsedProfile) -> Phrases:
    """The person's side from a whole profile, for training."""
    shared = [skill for skill in query.skills if skill in profile.skills]
    return _person([profile.title, *profile.earlier_titles[:TITLES_KEPT]], shared, profile.skills)


def _person(titles: Sequence[str], shared: Sequence[str], skills: Sequence[str]) -> Phrases:
    """The skills that were asked for come first."""
    return Phrases(tuple(filter(None, titles)), tuple(dict.fromkeys([*shared, *skills]))[:SKILLS_SHOWN])
