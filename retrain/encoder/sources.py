"""The training sources, read into one shape: ESCO, O*NET, China's classification and our glossary."""

import csv
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from talentloop.retrain.encoder.families import read_glossary

LANGUAGES = ("en", "de", "es", "zh")

Names = dict[str, list[str]]
"""Ways to name one thing, by language."""


@dataclass
class Occupation:
    """`group` is shared with close relatives. Each of `rows` is one title with its translations."""

    source: str
    group: str
    descriptions: dict[str, str]
    rows: list[Names]
    skills: list[str] = field(default_factory=list)
    unaligned: Names = field(default_factory=dict)
    """Titles known only to belong to the occupation."""


def occupations(taxonomies: Path) -> list[Occupation]:
    """Every occupation that has an English description."""
    return _esco(taxonomies / "esco") + _onet(taxonomies / "onet") + glossary()


def glossary() -> list[Occupation]:
    def names(role: list[list[str]]) -> Names:
        titles = ([_squeezed(title).lower() for title in cell] for cell in role)
        return dict(zip(LANGUAGES, titles, strict=True))

    return [
        Occupation(
            "glossary",
            each.sector,
            {"en": f"{each.name}: {each.duty}"},
            [*map(names, each.roles)],
            each.skills,
        )
        for each in read_glossary()
    ]


def chinese_occupations(taxonomies: Path) -> list[Occupation]:
    """China's classification, with the vacancy titles that were coded to each occupation."""
    coded = defaultdict(list)
    for row in _table(taxonomies / "csco" / "coded_titles_zh.csv"):
        coded[row["expected_code"]].append(row["job_name"].lower())
    found = []
    for row in _table(taxonomies / "csco" / "occupations_zh.csv"):
        if row["definition"]:
            name = row["name"].rstrip("LS/")
            titles = dict.fromkeys([name, *row["alias"].split(","), *coded[row["code"]]])
            about = {"zh": f"{name}：{row['definition']}"}
            tasks = [task for task in re.split(r"\s*\d+\.", row["tasks"]) if task]
            found.append(
                Occupation("csco", row["code"][:7], about, [], tasks, {"zh": [*filter(None, titles)]})
            )
    return found


def skills(taxonomies: Path) -> list[str]:
    """ESCO's skills: each is its labels run together, then its description."""
    return [_squeezed(row["description"]) for row in _table(taxonomies / "esco" / "skills_en.csv")]


def isco_groups(taxonomies: Path) -> dict[str, str]:
    """What the people in each ISCO unit group do, by its code."""
    rows = _table(taxonomies / "esco" / "isco_groups_en.csv")
    # The text goes on to list the occupations that belong elsewhere.
    return {row["CODE"]: _squeezed(row["DESCRIPTION"]).split("Some related occ")[0] for row in rows}


def _esco(folder: Path) -> list[Occupation]:
    tables = {
        language: {row["conceptUri"]: row for row in _table(folder / f"occupations_{language}.csv")}
        for language in ("en", "de", "es")
    }
    found = []
    for uri, english in tables["en"].items():
        records = {language: table[uri] for language, table in tables.items() if uri in table}
        # German and Spanish preferred labels are "masculine/feminine".
        preferred = {
            language: _labels(row["preferredLabel"], "\n" if language == "en" else "/")
            for language, row in records.items()
        }
        others = {language: _labels(row["altLabels"], "\n") for language, row in records.items()}
        about = {
            language: _squeezed(f"{row['preferredLabel']}: {row['description']}")
            for language, row in records.items()
        }
        rows = [preferred, *({"en": [title]} for title in others.pop("en"))]
        found.append(Occupation("esco", english["iscoGroup"], about, rows, unaligned=others))
    return found


def _onet(folder: Path) -> list[Occupation]:
    code = "O*NET-SOC Code"
    found = {}
    for row in _table(folder / "occupation_data.csv"):
        about = {"en": _squeezed(f"{row['Title']}: {row['Description']}")}
        found[row[code]] = Occupation("onet", row[code][:6], about, [])
    for name, column in [
        ("sample_of_reported_titles.csv", "Reported Job Title"),
        ("alternate_titles.csv", "Alternate Title"),
    ]:
        for row in _table(folder / name):
            title = _squeezed(row[column].lower())
            # "Chief Executive Officer (CEO)" also teaches each half alone.
            halves = re.fullmatch(r"(.+) \((.+)\)", title)
            names = {"en": [title, *(halves.groups() if halves else ())]}
            if names not in found[row[code]].rows:
                found[row[code]].rows.append(names)
    for row in _table(folder / "technology_skills.csv"):
        found[row[code]].skills.append(row["Example"])
    return [occupation for occupation in found.values() if occupation.rows]


def _labels(cell: str, separator: str) -> list[str]:
    return [_squeezed(label.lower()) for label in cell.split(separator) if label.strip()]


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
