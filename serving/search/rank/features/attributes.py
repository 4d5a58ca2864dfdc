"""Features from the attributes in `learning.attributes`, which need no code.

For the attribute `source`:

    attribute.source            the person's value as a number
    attribute.source=referral   1 if the person has this value
    job.source, job.source=...  the same of the job
    match.source                1 if the person has one of the job's values; for numbers, how far above it
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from math import isfinite, nan

import numpy as np

from talentloop.infra.settings.protected import is_protected
from talentloop.schemas.candidate import Attributes
from talentloop.serving.profiles.attributes import as_text
from talentloop.serving.profiles.cards import Column
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.rank.features.declaration import Pool

MOST_CATEGORIES = 16
"""Of one attribute, besides those that the model reads."""
LARGEST_NUMBER = 1e30
_NAME = re.compile(r"(attribute|job|match)\.([^=]+)(=.+)?")
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def attribute_of(feature: str, among: Iterable[str]) -> str | None:
    """Which of these attributes a feature reads."""
    found = _NAME.fullmatch(feature)
    return next((name for name in among if _slug(name) == found[2]), None) if found else None


def values_of(attributes: Attributes | None, name: str) -> list[str]:
    """As the index holds them. `name` is case-folded."""
    given = [held for key, held in (attributes or {}).items() if key.casefold() == name]
    values = [value for held in given for value in (held if isinstance(held, list) else [held])]
    return [as_text(value) for value in values if value is not None]


def categories(name: str, people: Iterable[Iterable[str]]) -> list[str]:
    """The features for an attribute's commonest values. A value that only one person has could identify them."""
    counts = Counter(kind for values in people for kind in _kinds(tuple(values)))
    commonest = sorted(counts, key=lambda kind: (-counts[kind], kind))[:MOST_CATEGORIES]
    return [f"attribute.{_slug(name)}={kind}" for kind in commonest if counts[kind] > 1]


def attribute_columns(intent: Intent, pool: Pool, wanted: Collection[str]) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for name, people in pool.attributes.items():
        of_job = tuple(values_of(intent.job.attributes if intent.job else None, name))
        for feature, values in _columns(name, [tuple(each) for each in people], of_job, wanted):
            columns[feature] = np.full(len(people), values, np.float32)
    return columns


def _columns(
    name: str, people: Sequence[tuple[str, ...]], of_job: tuple[str, ...], wanted: Collection[str]
) -> Iterator[tuple[str, float | Sequence[float]]]:
    person, job, match = (f"{side}.{_slug(name)}" for side in ("attribute", "job", "match"))
    numbers, kinds = list(map(_number, people)), list(map(_kinds, people))
    job_number, job_kinds = _number(of_job), _kinds(of_job)
    yield person, numbers
    for feature in sorted(
        {*categories(name, people), *(each for each in wanted if each.startswith(f"{person}="))}
    ):
        kind = feature.partition("=")[2]
        yield feature, [kind in theirs for theirs in kinds]
    held = [f"{job}={kind}" for kind in sorted(job_kinds)[:MOST_CATEGORIES]]
    for feature in sorted({*held, *(each for each in wanted if each.startswith(f"{job}="))}):
        yield feature, feature.partition("=")[2] in job_kinds
    if job_kinds:
        yield match, [not job_kinds.isdisjoint(theirs) if theirs else nan for theirs in kinds]
    elif isfinite(job_number):
        yield job, job_number
        yield match, [number - job_number for number in numbers]


@lru_cache(10_000)
def _number(values: tuple[str, ...]) -> float:
    """The first value that is a number, a percentage, or a yes or a no."""
    for text in values:
        try:
            number = _TRUTH[text] if text in _TRUTH else float(text.removesuffix("%"))
        except ValueError:
            continue
        if abs(number) < LARGEST_NUMBER:
            return number
    return nan


@lru_cache(10_000)
def _kinds(values: tuple[str, ...]) -> frozenset[str]:
    """A value that tells of a protected characteristic, such as the tag "veteran", is never read."""
    words = (text for text in values if not isfinite(_number((text,))) and not is_protected(text))
    return frozenset(filter(None, map(_slug, words)))


@lru_cache(10_000)
def _slug(text: str) -> str:
    """Without the characters that LightGBM refuses in a feature's name."""
    return re.sub(r"[^\w+#-]+", "_", text).strip("_")[:60]
