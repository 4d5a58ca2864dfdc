"""Derives `serving/language/data/more_skills.txt` from O*NET's technologies and ESCO's fields of knowledge.

    python -m talentloop.retrain.vocabulary TAXONOMIES > more_skills.txt

A name is kept only if it can hardly mean anything else, and holds no skill that `skills.txt` already lists.
"""

import csv
import re
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from talentloop.serving.language.description import generic_terms
from talentloop.serving.language.places import locate
from talentloop.serving.language.skills import Vocabulary
from talentloop.serving.language.titles import is_role
from talentloop.serving.language.words import marked_short, terms

HEADER = """\
# Made by `python -m talentloop.retrain.vocabulary`, which selects and shortens names from two sources:
# O*NET 29.3 Technology Skills, by the U.S. Department of Labor, Employment and Training Administration (CC BY 4.0);
# and the ESCO classification, version 1.2.0, of the European Commission. Neither has approved these changes."""
SHORTEST_NAME = 5
COMMON = 4
"""A name that looks like any word must be in use in this many occupations."""
OTHER_MENTIONS = 2
"""ESCO's export runs a concept's labels together. Its first words are a name if this many other texts use them."""
_DISCIPLINE = re.compile(
    r"(?:ing|ics|ogy|sis|aphy|etry|agement|opment|law|design|care|therapy|safety|control|science|medicine)$"
)
_CAMEL_CASE = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}")


def products(names: Counter[str], ordinary: set[str]) -> Iterator[str]:
    """ "IBM Rational ClearCase" is ClearCase, as résumés write it. "Port scanners" is no product."""
    for name, occupations in names.items():
        words = name.removesuffix(" software").split()
        coined = [word for word in words if word.lower() not in ordinary and word.isalnum()]
        if _CAMEL_CASE.search(words[-1]) and words[-1] in coined:
            yield words[-1]
        elif (
            len(words) == 1
            and coined
            and occupations >= COMMON
            and not (words[0].isupper() or locate(words[0]))
        ):
            yield words[0]
        elif len(words) == 2 and all(not word.islower() for word in words) and words[0] in coined:
            yield " ".join(words)


def disciplines(concepts: list[str], texts: list[str]) -> Iterator[str]:
    """Two-word fields such as "soil mechanics". ESCO defines knowledge with "The", and a skill with a verb."""
    pairs: Counter[tuple[str, str]] = Counter()
    for text in texts:
        words = re.findall(r"\w+|[^\w\s]", text.lower())
        pairs.update(set(pairwise(words)))
    for concept in concepts:
        first, second, *_ = concept.split()
        named = re.search(r"[a-z] The [a-z]", concept) and first.isalpha() and _DISCIPLINE.search(second)
        if named and pairs[first, second] > OTHER_MENTIONS and generic_terms().isdisjoint(terms(first)):
            yield f"{first} {second}".title()


def column(file: Path, name: str) -> list[str]:
    with file.open(encoding="utf-8", newline="") as opened:
        return [row[name] for row in csv.DictReader(opened)]


def derived(taxonomies: Path) -> list[str]:
    concepts = column(taxonomies / "esco/skills_en.csv", "description")
    texts = (
        concepts
        + column(taxonomies / "esco/occupations_en.csv", "description")
        + column(taxonomies / "onet/occupation_data.csv", "Description")
    )
    titles = " ".join(column(taxonomies / "onet/alternate_titles.csv", "Alternate Title")).lower()
    ordinary = set(re.findall(r"\b[a-z]+\b", " ".join([*texts, titles])))
    names = [
        *products(Counter(column(taxonomies / "onet/technology_skills.csv", "Example")), ordinary),
        *disciplines(concepts, texts),
    ]
    listed = Vocabulary(derived=False)
    kept = {
        " ".join(terms(name)): name
        for name in sorted(names, reverse=True)
        if len(name) >= SHORTEST_NAME
        and re.fullmatch(r"[A-Za-z0-9 ]+", name)
        and not is_role(terms(name)[-1])
        if terms(name)[-1] not in ordinary or " " in name
        if not listed.find(marked_short(name), name, short=True)
    }
    return sorted(kept.values(), key=str.lower)


if __name__ == "__main__":
    names = "; ".join(name.replace(" ", "_") for name in derived(Path(sys.argv[1])))
    print(HEADER, *(line.rstrip(";").replace("_", " ") for line in textwrap.wrap(names, 400)), sep="\n")
