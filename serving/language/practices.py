"""Tells a practice, such as budgeting, from a tool, such as SAP.

Whoever has used a tool names it. A practice goes by many wordings, or goes without saying in its trade, so a résumé
that does not name it proves less.
"""

from functools import cache, lru_cache

from talentloop.serving.language.lists import lines


@lru_cache(10_000)
def is_practice(skill: str) -> bool:
    """`skill` is a usual name, so in English."""
    words, lists = skill.replace("-", " ").split(), _lists()
    if not words or any(word.lower() in lists["names"] for word in words):
        return False
    if words[-1].lower() in lists["words"]:
        return True
    # With a capital inside it, as in BigQuery, the word is a name whatever its ending.
    return words[-1][1:].islower() and any(
        form.endswith(lists["endings"]) for form in (words[-1], words[-1].removesuffix("s"))
    )


@cache
def _lists() -> dict[str, tuple[str, ...]]:
    rows = (line.split(": ", 1) for line in lines("practices"))
    return {name: tuple(items.split("; ")) for name, items in rows}
