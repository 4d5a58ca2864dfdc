"""Which field a column or a JSON key fills, from its name or from the user's mapping."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import cache, lru_cache

from talentloop.infra.ats.importers import column_names
from talentloop.infra.ats.importers.source import Kind, Options
from talentloop.schemas.errors import InvalidInput

NAMES: dict[Kind, dict[str, str]] = {
    "candidates": column_names.CANDIDATES,
    "jobs": column_names.JOBS,
    "applications": column_names.APPLICATIONS,
}
LISTS = frozenset(
    [
        *("skills", "languages", "work_authorization", "clearances", "tags", "visible_to"),
        *("email", "phone", "certificates", "education", "opt_out", "opt_in"),
    ]
)
TEXTS = frozenset(["summary", "resume", "description"])
OTHERS = "*"
"""In a mapping, stands for every column that fills no field."""
_SEVERAL = LISTS | TEXTS | {"experience", "attributes", "skip"}
"""Any number of columns may fill these."""
_SAME_FIELD = {"emails": "email", "phones": "phone", "location": "city"}
_MAPPED, _OWN = -2, -1
"""Ranks that beat every usual name: a column that the user mapped, and one of our own JSON keys."""


@lru_cache(10_000)
def key(name: str) -> str:
    """A name less its case, accents, spaces and punctuation. "Fähigkeiten" and "FAEHIGKEITEN" agree."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name[:200].casefold())))
    return letters.replace("ae", "a").replace("oe", "o").replace("ue", "u")


def keys(names: str) -> frozenset[str]:
    return frozenset(map(key, names.split("|")))


def bare(name: str) -> str:
    """The key of "Skills (comma separated)" less its remark."""
    return key(re.sub(r"[(（\[].*", "", name[:200]))


@cache
def _known(kind: Kind) -> dict[str, tuple[str, int]]:
    listed = ((field, names.split("|")) for field, names in NAMES[kind].items())
    return {key(name): (field, rank) for field, names in listed for rank, name in enumerate(names)}


@lru_cache(10_000)
def usual_field(name: str, kind: Kind) -> tuple[str, int] | None:
    """The field, and how well the name fits it: lower is better."""
    known = _known(kind)
    if found := known.get(key(name)) or known.get(bare(name)):
        return found
    # "Skill 2", and "Phone 1 - Value" as address books write it
    found = known.get(re.sub(r"\d{1,3}(?:value)?$", "", key(name)))
    return (found[0], 99) if found and found[0] in LISTS else None


class Columns:
    def __init__(self, options: Options) -> None:
        self.kind = options.kind or "candidates"
        fields = (*NAMES[self.kind], *(() if self.kind == "applications" else ("attributes",)), "skip")
        mapping = {name: _SAME_FIELD.get(field, field) for name, field in options.mapping.items()}
        for name, field in mapping.items():
            allowed = [one for one in fields if name != OTHERS or one in ("attributes", "skip")]
            if field not in allowed:
                raise InvalidInput(f"Cannot map `{name}` to `{field}`. Choose from: {', '.join(allowed)}.")
        self.others = mapping.get(OTHERS)
        self._mapped = {key(name) or name: field for name, field in mapping.items() if name != OTHERS}

    def mapped(self, name: str) -> str | None:
        return self._mapped.get(key(name) or name.strip())

    def field(self, name: str) -> tuple[str, int] | None:
        field = self.mapped(name)
        return (field, _MAPPED) if field else usual_field(name, self.kind)

    def identify(self, fields: Collection[str]) -> bool:
        """Whether these fields say whom or what a row is about."""
        if self.kind == "applications":
            return "job_id" in fields and ("candidate_id" in fields or "email" in fields)
        return "id" in fields or "email" in fields or "link" in fields

    def assign(
        self, names: Sequence[str], own: Collection[str], unknown: Collection[str]
    ) -> list[tuple[str, int] | None]:
        """The field of each column. Beside "Current title", "Position" is the vacancy, so the best fit alone counts.

        A name in `own` is one of our JSON keys, which only a mapping beats. One in `unknown` fits no field.
        """
        fits = [None if name in unknown else self.field(name) for name in names]
        fits = [
            (fit[0], min(fit[1], _OWN)) if fit and name in own else fit
            for name, fit in zip(names, fits, strict=True)
        ]
        ranked = sorted(((fit[1], at, fit[0]) for at, fit in enumerate(fits) if fit), reverse=True)
        best = {field: at for _, at, field in ranked}
        other = (self.others, 99) if self.others else None
        return [
            fit if fit and (fit[0] in _SEVERAL or best[fit[0]] == at) else other if name else None
            for at, (name, fit) in enumerate(zip(names, fits, strict=True))
        ]
