"""What our L2 reads of a pair: a vector for each phrase, and how far the two sides use the same words."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from talentloop.serving.text.own_encoder import OwnEncoder
from talentloop.serving.text.words import title_key

QUERY_PHRASES = 6
PERSON_PHRASES = 10
ROLES = 4
PADDING, HEADLINE, TITLE, SKILL = range(ROLES)
RELATED_WORDS, SAME_WORDS = 0.7, 0.95
"""Cosines between which a word begins to match another, and matches fully, as most translations do."""
EARLIER_TITLE_SHARE = 0.8

Inputs = dict[str, NDArray[Any]]
Tokens = list[tuple[str, int]]


class Phrases(NamedTuple):
    """One side of a pair: what is wanted, or a person."""

    titles: tuple[str, ...]
    """The headline first."""
    skills: tuple[str, ...] = ()

    @classmethod
    def of(cls, side: "Phrases | str") -> "Phrases":
        """A text is read as "title; title; skill, skill". The headline keeps its commas."""
        if isinstance(side, Phrases):
            return side
        headline, *sections = [section.strip() for section in side.split(";") if section.strip()] or [""]
        lists = [
            [item.strip() for item in re.split("[,，、]", section) if item.strip()] for section in sections
        ]
        titles = (items[0] for items in lists if len(items) == 1)
        return cls((headline, *titles), tuple(item for items in lists if len(items) > 1 for item in items))

    def __str__(self) -> str:
        """For a model that reads running text."""
        return "; ".join(filter(None, [*self.titles, ", ".join(self.skills)]))

    def tokens(self) -> Tokens:
        headline, *titles = self.titles or ("",)
        return [
            (headline, HEADLINE),
            *((one, TITLE) for one in titles),
            *((one, SKILL) for one in self.skills),
        ]


def phrase_inputs(encoder: OwnEncoder, queries: Sequence[Phrases], profiles: Sequence[Phrases]) -> Inputs:
    """The network's inputs, for one query and many people or for one query per person."""
    asked = [one.tokens()[:QUERY_PHRASES] for one in queries]
    people = [one.tokens()[:PERSON_PHRASES] for one in profiles]
    query, query_roles = _embedded(encoder, asked, QUERY_PHRASES)
    profile, profile_roles = _embedded(encoder, people, PERSON_PHRASES)
    pairs = zip(asked * (len(people) // len(asked)), people, strict=True)
    wording = [
        explained(encoder, headline, [[text for text, role in one if role != SKILL] for _, one in group])
        for headline, group in groupby(pairs, lambda pair: pair[0][0][0])
    ]
    return {
        "query": query,
        "query_roles": query_roles,
        "profile": profile,
        "profile_roles": profile_roles,
        "explained": np.concatenate(wording)[:, None],
    }


def _embedded(encoder: OwnEncoder, texts: list[Tokens], width: int) -> tuple[NDArray[Any], NDArray[Any]]:
    roles = np.array(
        [[role for _, role in text] + [PADDING] * (width - len(text)) for text in texts], np.int64
    )
    vectors = np.zeros((len(texts), width, encoder.dim), np.float32)
    vectors[roles != PADDING] = encoder.titles([phrase for text in texts for phrase, _ in text])
    return vectors, roles


def explained(encoder: OwnEncoder, wanted: str, people: Sequence[Sequence[str]]) -> NDArray[np.float32]:
    """Of each person's titles, the current one first: the best share of its words, by weight, that `wanted` has too."""
    titles = [
        (row, EARLIER_TITLE_SHARE if at else 1.0, _words(text))
        for row, person in enumerate(people)
        for at, text in enumerate(person)
    ]
    listed = list(dict.fromkeys(word for *_, title in titles for word in title))
    cosines = (encoder.titles(listed) @ encoder.titles(_words(wanted)).T).max(axis=1, initial=0)
    weights = encoder.word_weights(listed)
    found = weights * np.interp(cosines, [RELATED_WORDS, SAME_WORDS], [0, 1])
    weight_of, found_of = (dict(zip(listed, values.tolist(), strict=True)) for values in (weights, found))
    best = [0.0] * len(people)
    for row, share, title in titles:
        if total := sum(weight_of[word] for word in title):
            best[row] = max(best[row], share * sum(found_of[word] for word in title) / total)
    return np.array(best, np.float32)


@lru_cache(50_000)
def _words(title: str) -> list[str]:
    return title_key(title).split()
