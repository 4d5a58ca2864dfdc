"""The kinds of work that generated people do, from the encoder's glossary."""

import random
from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Family(NamedTuple):
    name: str
    duty: str
    skills: list[str]
    roles: list[list[list[str]]]
    """For each role, its titles in English, German, Spanish and Chinese."""


@cache
def families() -> list[Family]:
    """Software, data and sales first, so that a small pool has them; then a fixed mix of the rest."""
    found: list[Family] = []
    for file in sorted(
        (files("talentloop.retrain") / "encoder" / "glossary").iterdir(), key=lambda f: f.name
    ):
        for line in file.read_text(encoding="utf-8").splitlines():
            cells = [cell.strip() for cell in line.lstrip("#").split("|")]
            if line.startswith("#") and len(cells) == 3:
                found.append(Family(cells[0], cells[1], cells[2].split(", "), []))
            elif len(cells) == 4 and all(cells):
                found[-1].roles.append([cell.split(" / ") for cell in cells])
    random.Random(0).shuffle(found)
    familiar = {"data scientist", "data engineer", "data analyst", "backend developer", "account executive"}
    found = [family for family in found if family.roles and len(family.skills) >= 5]
    return sorted(found, key=lambda family: not any(familiar & {*role[0]} for role in family.roles))
