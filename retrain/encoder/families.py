"""Our glossary of occupations, which the encoder learns from and the simulator draws on."""

from pathlib import Path
from typing import NamedTuple

GLOSSARY = Path(__file__).parent / "glossary"


class Family(NamedTuple):
    name: str
    duty: str
    skills: list[str]
    roles: list[list[list[str]]]
    """For each role, its titles in English, German, Spanish and Chinese."""
    sector: str


def read_glossary() -> list[Family]:
    """A file is a sector. A family is "# name | duty | skills", followed by rows of "en | de | es | zh"."""
    families: list[Family] = []
    for path in sorted(GLOSSARY.glob("*.txt")):
        for line in filter(str.strip, path.read_text(encoding="utf-8").splitlines()):
            cells = [cell.strip() for cell in line.removeprefix("#").split("|")]
            if line.startswith("#"):
                name, duty, skills = cells
                families.append(Family(name, duty, skills.split(", "), [], path.stem))
            else:
                families[-1].roles.append([cell.split(" / ") for cell in cells])
    return families
