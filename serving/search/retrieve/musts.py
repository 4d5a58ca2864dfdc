"""Clauses for what a person must have."""

from datetime import date
from typing import get_args

from talentloop.schemas.candidate import DegreeLevel
from talentloop.serving.language import skills
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.retrieve import dsl
from talentloop.serving.search.retrieve.dsl import Clause


def clauses(intent: Intent, today: date) -> list[Clause]:
    """Everyone who meets the musts passes them all."""
    return []


def skill(name: str) -> Clause:
    """A built-in skill was found when the profile was read; any other is looked for as a phrase."""
    known = skills.known(name)
    return dsl.is_("skills", known) if known else dsl.phrase("text", name)


def certificate(name: str) -> Clause:
    return skill(name)


def min_degree(level: DegreeLevel) -> Clause:
    return {"range": {"degree_level": {"gte": get_args(DegreeLevel).index(level)}}}
