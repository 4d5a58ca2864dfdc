"""Corrects plain words that the pool does not hold. A word is checked once, and a listed word never."""

from collections.abc import Iterable
from math import inf

from cachetools import TLRUCache

from talentloop.infra.opensearch.client import Json
from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.schemas.scope import Scope
from talentloop.serving.language.box import parse
from talentloop.serving.language.titles import is_role
from talentloop.serving.language.words import terms
from talentloop.serving.search.query.respelling import is_doubtful, is_listed, is_whole
from talentloop.serving.search.retrieve import dsl

LONG_WORD = 8
"""From this length a word may be two edits off, and may be corrected to any word in the pool."""
MOST_WORDS = 10
OPTIONS = 20
RARE_SHARE = 0.0001
COMMON_PROFILES = 500
"""A large pool holds every misspelling, so a rare word also gives way to a neighbour that this many people use."""
REMEMBERED_WORDS = 20_000
KEPT_SECONDS, RARE_SECONDS = 3600, 60
"""How long it is remembered that a word is in use, and what a rare one means: that changes as people come."""
IN_USE = ""


class Speller:
    """The index suggests neighbours from everyone's words. Only those that the scope's own people use count."""

    def __init__(self) -> None:
        self._meant: TLRUCache[tuple[Scope, str], str] = TLRUCache(
            REMEMBERED_WORDS, lambda _, meant, now: now + (KEPT_SECONDS if meant == IN_USE else RARE_SECONDS)
        )

    async def corrections(self, text: str | None, index: SearchIndex) -> dict[str, str]:
        """Each misspelt term with the likeliest one meant. What is required or banned is taken as typed."""
        typed = terms(" ".join(term.text for term in parse(text).wanted if term.plain))
        words = [word for word in dict.fromkeys(typed) if is_doubtful(word)][:MOST_WORDS]
        meant = {word: self._meant.get((index.scope, word)) for word in words}
        if unchecked := [word for word in words if meant[word] is None]:
            found = dict.fromkeys(unchecked, IN_USE) | await _checked(unchecked, index)
            self._meant.update({(index.scope, word): other for word, other in found.items()})
            meant.update(found)
        return {word: other for word, other in meant.items() if other and other != word}


async def _checked(words: list[str], index: SearchIndex) -> dict[str, str]:
    everyone, users = await _users(words, index)
    rare = [word for word in words if users[word] <= RARE_SHARE * everyone]
    if not rare:
        return {}
    options = await _neighbours(rare, index)
    users |= (await _users({one["text"] for some in options.values() for one in some}, index))[1]
    meant = {}
    for word in rare:
        least = max(COMMON_PROFILES, users[word] + 1) if users[word] else 1
        ranked = [
            (is_role(other), is_listed(other), one["score"], users[other], other)
            for one in options[word]
            if users[other := one["text"]] >= least
        ]
        meant[word] = max(ranked)[-1] if ranked else word
    return meant


async def _users(words: Iterable[str], index: SearchIndex) -> tuple[int, dict[str, int]]:
    """How many people the scope holds, and how many of them use each word."""
    listed = list(words)
    everyone, *each = await index.counts([], [dsl.EVERYBODY, *(dsl.is_("text", one) for one in listed)], inf)
    return everyone, dict(zip(listed, each, strict=True))


async def _neighbours(words: list[str], index: SearchIndex) -> dict[str, list[Json]]:
    how = {"field": "text", "suggest_mode": "always", "size": OPTIONS, "max_term_freq": 2**30}
    suggest = {
        word: {"text": word, "term": {**how, "max_edits": 1 + (len(word) >= LONG_WORD)}} for word in words
    }
    found = (await index.search([dsl.NOBODY], suggest=suggest)).get("suggest", {})
    # A short word lies one letter from many that have nothing to do with it.
    return {
        word: [
            option
            for entry in found.get(word, [])
            for option in entry["options"]
            if len(option["text"]) >= LONG_WORD or is_whole(option["text"])
        ]
        for word in words
    }
