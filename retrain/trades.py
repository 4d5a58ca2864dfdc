"""Derives `serving/language/data/more_roles.txt` from the occupations of ESCO and O*NET.

    python -m talentloop.retrain.trades TAXONOMIES > more_roles.txt

A word is kept if it heads job titles, seldom stands anywhere else in one, and names no skill.
"""

import re
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from talentloop.retrain.vocabulary import column
from talentloop.serving.language.skills import known
from talentloop.serving.language.titles import FIRST, is_role
from talentloop.serving.language.words import STOP_WORDS, terms

HEADER = """\
# Made by `python -m talentloop.retrain.trades`, which selects single words from two sources:
# O*NET 29.3's job titles, by the U.S. Department of Labor, Employment and Training Administration (CC BY 4.0);
# and the ESCO classification, version 1.2.0, of the European Commission. Neither has approved these changes."""
SHORTEST = 5
HEAD_SHARE = 0.6
THING_MENTIONS = 10
_PERSON = {
    "en": re.compile(r"(?:er|or|ist|ian|man|person|eur|ant|smith|wright)$"),
    "de": re.compile(r"(?:er|or|ist|eur|ar|loge|graf|wirt|schmied|arzt|mann|nom)$"),
    "es": re.compile(r"(?:or|ista|ero|ante|ente|ario|ogo|omo|afo|ico|in|atra|eta|uta|oto)$"),
}
_SURELY = re.compile(r"(?:ist|ian|man|person|smith|wright|maker|grapher)$")
_THINGS = frozenset(
    terms(
        "analyzer applicator breaker buffer burner calibrator clarifier compiler cracker dispenser enumerator extractor"
        " filler granulator imager insulator logger mapper marker papier player poster provider reader recorder"
        " regulator sanitizer splitter stapler starter switcher vendor wrapper"
    )
)
"""In a search, these more likely mean a thing or a firm."""
_ASIDE = re.compile(r"\(.*|,.*| (?:of|in|for|für|im|-|–) .*")


def heads(titles: list[str], language: str) -> Iterator[str]:
    """A title's head is its first word in Spanish, and otherwise its last."""
    heading, used = Counter[str](), Counter[str]()
    for words in filter(None, (terms(_ASIDE.sub("", title)) for title in titles)):
        heading[words[0 if language == "es" else -1]] += 1
        used.update(set(words))
    for word, count in heading.items():
        if count >= HEAD_SHARE * used[word] and _PERSON[language].search(word):
            yield FIRST * (language == "es") + word


def derived(taxonomies: Path) -> list[str]:
    found = set(heads(column(taxonomies / "onet/sample_of_reported_titles.csv", "Reported Job Title"), "en"))
    rare = heads(column(taxonomies / "onet/alternate_titles.csv", "Alternate Title"), "en")
    found.update(filter(_SURELY.search, rare))
    for language in _PERSON:
        file = taxonomies / f"esco/occupations_{language}.csv"
        labels = [label.partition("/")[0] for label in column(file, "preferredLabel")]
        found.update(heads(labels, language))
    # Whatever ESCO's skills speak of in the singular is a thing as well: a mixer, a printer, a scanner.
    things = Counter(
        re.findall(r"\b[a-z]+\b", " ".join(column(taxonomies / "esco/skills_en.csv", "description")))
    )
    return sorted(
        entry
        for entry in found
        if len(word := entry.removeprefix(FIRST)) >= SHORTEST
        and word.isalpha()
        and things[word] < THING_MENTIONS
        if not (is_role(word) or known(word) or word in STOP_WORDS | _THINGS)
    )


if __name__ == "__main__":
    print(HEADER, *textwrap.wrap(" ".join(derived(Path(sys.argv[1]))), 400), sep="\n")
