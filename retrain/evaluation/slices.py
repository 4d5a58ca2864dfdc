"""The comparison of two models again, for each job family, recruiter and language: a mean can hide a loss."""

import re
from collections import Counter
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from talentloop.retrain.data.dataset import Dataset, Floats
from talentloop.retrain.data.position_bias import PositionBias
from talentloop.retrain.encoder.families import read_glossary
from talentloop.retrain.evaluation.evaluation import Comparison, agreements, bootstrap
from talentloop.serving.language.folding import HAN
from talentloop.serving.search.rank.l2_input import title_asked
from talentloop.serving.text.cross_encoder import phrase_encoder
from talentloop.serving.text.encoder import Vectors

MOST_SLICES = 40
"""Only this many of the largest job families, recruiters and languages are compared."""
LEAST_LIKENESS = 0.5
"""A title that is further than this from all in the glossary is in no family."""
LANGUAGES = ("English", "German", "Spanish", "Chinese")


class Slice(NamedTuple):
    by: str
    name: str
    comparison: Comparison

    def __str__(self) -> str:
        return f"the {self.by} {self.name} ({self.comparison.new:.3f} against {self.comparison.old:.3f})"

    def row(self) -> dict[str, Any]:
        found = self.comparison
        figures = {"jobs": found.jobs, "agreement": found.new, "champion": found.old, "lost": found.loses}
        return {"by": self.by, "name": self.name, **figures}


def sliced(data: Dataset, bias: PositionBias, old: Floats, new: Floats) -> list[Slice]:
    weights = agreements(data, bias, old, new)
    titles, which = np.unique([title_asked(wanted) for wanted in data.searches.wanted], return_inverse=True)
    kinds = {
        "job family": np.array(_families(titles.tolist()), object)[which],
        "recruiter": data.searches.actor,
        "language": np.array([language_of(title) for title in titles], object)[which],
    }
    return [
        Slice(
            by, name, bootstrap(data.searches.job[names == name], *(each[names == name] for each in weights))
        )
        for by, names in kinds.items()
        for name, _ in Counter(filter(None, names)).most_common(MOST_SLICES)
    ]


def language_of(title: str) -> str:
    """The language whose titles in the glossary share most words and endings with it. English wins a tie."""
    if re.search(f"[{HAN}]", title):
        return "Chinese"
    parts = _parts(title)
    return max(LANGUAGES[:3], key=lambda language: len(parts & _vocabulary(language))) if parts else ""


def _parts(title: str) -> set[str]:
    words = re.findall(r"[^\W\d_]{2,}", title.casefold())
    return {*words, *(f"-{word[-5:]}" for word in words)}


@cache
def _vocabulary(language: str) -> frozenset[str]:
    roles = (role for family in read_glossary() for role in family.roles)
    return frozenset(
        part for role in roles for title in role[LANGUAGES.index(language)] for part in _parts(title)
    )


def _families(titles: list[str]) -> list[str]:
    sectors, known = _sectors()
    found = []
    for start in range(0, len(titles), 1000):
        likeness = phrase_encoder().titles(titles[start : start + 1000]) @ known.T
        found += [sectors[row.argmax()] if row.max() >= LEAST_LIKENESS else "" for row in likeness]
    return found


@cache
def _sectors() -> tuple[list[str], Vectors]:
    roles = [
        (family.sector.replace("_", " "), role[0][0]) for family in read_glossary() for role in family.roles
    ]
    return [sector for sector, _ in roles], phrase_encoder().titles([title for _, title in roles])
