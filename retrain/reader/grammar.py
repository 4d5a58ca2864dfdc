"""A small grammar that writes marked-up résumé text.

A line of `data/` is `key = one; another`. A key that is given again gains alternatives, and `:=` replaces them.
`3*` weights an alternative, `~` is empty, `_` is a space and `\\s` a semicolon. `{key}` stands for one of that
key's alternatives, and `{!key}` for the same one throughout a résumé. `<T:...>` labels what it holds.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from random import Random

_SLOT = re.compile(r"\{(!?)(\w+)\}")
_WEIGHT = re.compile(r"(?:(\d+)\*)?(.*)")
_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\s": ";", "_": " "}
_ESCAPE = re.compile(r"\{!?\w+\}|\\[nts]|_")

Sources = Mapping[str, Callable[[], str]]
"""Keys whose values come from word lists."""


class Grammar:
    """For one résumé."""

    def __init__(
        self, language: str, sources: Sources, random: Random, english: "Grammar | None" = None
    ) -> None:
        self._rules, self._sources, self._random, self._english = rules(language), sources, random, english
        self.language = language
        self._kept: dict[str, str] = {}

    def __call__(self, template: str) -> str:
        return _SLOT.sub(self._filled, template) if "{" in template else template

    def _filled(self, slot: re.Match[str]) -> str:
        keep, key = slot.groups()
        if key.startswith("en_") and self._english:
            return self._english(f"{{{key[3:]}}}")
        if key not in self._rules:
            return self._sources[key]()
        chosen = self._random.choice(self._rules[key])
        return self(self._kept.setdefault(key, chosen) if keep else chosen)


@cache
def rules(language: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in ("common", language):
        for line in (files("talentloop.retrain.reader") / f"data/{name}.txt").read_text("utf-8").splitlines():
            if not line.startswith("#"):
                key, sign, listed = line.split(" ", 2)
                found[key] = (found.get(key, []) if sign == "=" else []) + _alternatives(listed)
    return found


def _alternatives(listed: str) -> list[str]:
    found = []
    for item in listed.split("; "):
        weight, text = _WEIGHT.match(item).groups()  # type: ignore[union-attr]
        plain = _ESCAPE.sub(lambda one: _ESCAPES.get(one[0], one[0]), text)
        found += ["" if text == "~" else plain] * int(weight or 1)
    return found
