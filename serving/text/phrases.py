"""What our L2 reads of a pair: a vector for each phrase, and how far the two sides use the same words."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from talentloop.serving.text.own_encoder import OwnEncoder
from talentloop.serving.text.words import title_key

QUERY_PHRASES = 6
DIGEST_PHRASES = 10
ROLES = 4
PADDING, HEADLINE, TITLE, SKILL = range(ROLES)
RELATED_WORDS, SAME_WORDS = 0.7, 0.95
"""Cosines between which a word begins to match another, and matches fully, as most translations do."""
EARLIER_TITLE_SHARE = 0.8

Inputs = dict[str, NDArray[Any]]
Phrases = list[tuple[str, int]]


def phrase_inputs(encoder: OwnEncoder, queries: Sequence[str], digests: Sequence[str]) -> Inputs:
    """The network's inputs, for one query and many digests or for one query per digest."""
    asked = [phrases(text)[:QUERY_PHRASES] for text in queries]
    people = [phrases(text)[:DIGEST_PHRASES] for text in digests]
    query, query_roles = _embedded(encoder, asked, QUERY_PHRASES)
    profile, profile_roles = _embedded(encoder, people, DIGEST_PHRASES)
    pairs = zip(asked * (len(people) // len(asked)), people, strict=True)
    explained = [
        _explained(encoder, headline, [person for _, person in group])
        for headline, group in groupby(pairs, lambda pair: pair[0][0][0])
    ]
    return {
        "query": query,
        "query_roles": query_roles,
        "profile": profile,
        "profile_roles": profile_roles,
        "explained": np.concatenate(explained)[:, None],
    }


def phrases(text: str) -> Phrases:
    """Each phrase of "title; title; skill, skill" with its role. The headline keeps its commas."""
    headline, *sections = [section for section in text.split(";") if section.strip()] or [""]
    found = [(headline, HEADLINE)]
    for section in sections:
        items = [item for item in re.split("[,，、]", section) if item.strip()]
        found += [(item, TITLE if len(items) == 1 else SKILL) for item in items]
    return found


def _embedded(encoder: OwnEncoder, texts: list[Phrases], width: int) -> tuple[NDArray[Any], NDArray[Any]]:
    roles = np.array(
        [[role for _, role in text] + [PADDING] * (width - len(text)) for text in texts], np.int64
    )
    vectors = np.zeros((len(texts), width, encoder.dim), np.float32)
    vectors[roles != PADDING] = encoder.titles([phrase for text in texts for phrase, _ in text])
    return vectors, roles


def _explained(encoder: OwnEncoder, wanted: str, people: list[Phrases]) -> NDArray[np.float32]:
    """For each person's best title, the share of its words that the query also has, by their weight."""
    titles = [
        (row, 1.0 if role == HEADLINE else EARLIER_TITLE_SHARE, title_key(text).split())
        for row, person in enumerate(people)
        for text, role in person
        if role != SKILL
    ]
    listed = list(dict.fromkeys(word for *_, title in titles for word in title))
    cosines = (encoder.titles(listed) @ encoder.titles(title_key(wanted).split()).T).max(axis=1, initial=0)
    weights = encoder.word_weights(listed)
    found = weights * np.interp(cosines, [RELATED_WORDS, SAME_WORDS], [0, 1])
    weight_of, found_of = (dict(zip(listed, values.tolist(), strict=True)) for values in (weights, found))
    best = [0.0] * len(people)
    for row, share, title in titles:
        if total := sum(weight_of[word] for word in title):
            best[row] = max(best[row], share * sum(found_of[word] for word in title) / total)
    return np.array(best, np.float32)
