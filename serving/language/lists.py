"""The word lists in `data/`. Those named `more_` come from the taxonomies, and the rest are model-written."""

from importlib.resources import files


def lines(name: str) -> list[str]:
    """The lines of a list, less comments and empty ones."""
    text = (files("talentloop.serving.language") / "data" / f"{name}.txt").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("# ")]


def listed(name: str) -> frozenset[str]:
    """The words of a list that has several to a line."""
    return frozenset(" ".join(lines(name)).split())
