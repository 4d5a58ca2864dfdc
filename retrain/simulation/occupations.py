"""The kinds of work that generated people do, from the encoder's glossary."""

import random
from functools import cache

from talentloop.retrain.encoder.families import Family, read_glossary


@cache
def families() -> list[Family]:
    """Software, data and sales first, so that a small pool has them; then a fixed mix of the rest."""
    found = [
        family._replace(roles=[role for role in family.roles if all(map(any, role))])
        for family in read_glossary()
    ]
    random.Random(0).shuffle(found)
    familiar = {"data scientist", "data engineer", "data analyst", "backend developer", "account executive"}
    found = [family for family in found if family.roles and len(family.skills) >= 5]
    return sorted(found, key=lambda family: not any(familiar & {*role[0]} for role in family.roles))
