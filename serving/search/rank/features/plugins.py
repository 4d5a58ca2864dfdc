"""Features that other packages add, through the entry point group `talentloop.features`."""

import logging
from dataclasses import replace
from functools import cache
from importlib.metadata import entry_points

import numpy as np

from talentloop.schemas.errors import InvalidInput
from talentloop.serving.profiles.cards import Column
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.rank.features.declaration import FEATURES, Compute, Feature, Pool

log = logging.getLogger(__name__)
GROUP = "talentloop.features"


@cache
def load_plugins() -> None:
    """An entry point names a module of `@feature` functions, or one function. Loading a model calls this."""
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        try:
            loaded = entry.load()
        except Exception as error:
            raise InvalidInput(
                f"The feature `{entry.name}` ({entry.value}) does not load: {error}. Mend or uninstall its package."
            ) from error
        if callable(loaded) and all(each.compute is not loaded for each in FEATURES.values()):
            FEATURES.setdefault(entry.name, Feature(entry.name, loaded))
    for name, each in FEATURES.items():
        if not each.compute.__module__.startswith("talentloop."):
            FEATURES[name] = replace(each, compute=_guarded(name, each.compute))


def _guarded(name: str, compute: Compute) -> Compute:
    """Somebody else's fault makes the feature unknown, and fails no search."""

    def guarded(intent: Intent, pool: Pool) -> Column:
        try:
            column = np.broadcast_to(np.asarray(compute(intent, pool), np.float32), len(pool.cards))
        except Exception as error:
            _complain(name, type(error).__name__)
            return pool.unknown()
        return np.where(np.isfinite(column), column, np.float32("nan"))

    return guarded


@cache
def _complain(name: str, cause: str) -> None:
    log.error("The feature `%s` raised %s, and is unknown wherever it does.", name, cause)
