"""Which words may be misspelt, and what a correction may change."""

from collections.abc import Mapping

from talentloop.serving.language.description import generic_terms
from talentloop.serving.language.folding import WORD
from talentloop.serving.language.skills import known, skill_terms
from talentloop.serving.language.titles import is_role, seniority
from talentloop.serving.language.words import terms

SHORTEST_WORD = 4


def respelt(text: str, corrections: Mapping[str, str]) -> str:
    """The text with the corrections that give a role or a skill. Any other may be a real word's neighbour."""
    sure = {word: meant for word, meant in corrections.items() if is_whole(meant)}
    return WORD.sub(lambda found: sure.get(" ".join(terms(found[0])), found[0]), text) if sure else text


def is_doubtful(word: str) -> bool:
    readable = len(word) >= SHORTEST_WORD and word.isascii() and word.isalpha()
    return readable and not is_listed(word) and word not in generic_terms()


def is_listed(word: str) -> bool:
    return word in skill_terms() or is_whole(word)


def is_whole(word: str) -> bool:
    """Whether the word by itself is a role, a level or a skill."""
    return is_role(word) or known(word) is not None or seniority(word) is not None
