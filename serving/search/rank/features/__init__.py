"""L1's features, each declared once, over whole columns. Unknown is NaN, never zero.

Serving logs these values and training reads the log, so a name must keep its meaning: give a changed feature a
new name. No feature reads a name, a contact detail or a protected attribute.
"""

from collections.abc import Collection

import numpy as np

from talentloop.serving.profiles.cards import Column
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.rank import requirement_features
from talentloop.serving.search.rank.features import builtin
from talentloop.serving.search.rank.features.attributes import attribute_columns, attribute_of
from talentloop.serving.search.rank.features.declaration import FEATURES, Feature, Past, Pool, feature
from talentloop.serving.search.rank.features.plugins import load_plugins

__all__ = [
    "FEATURES",
    "Column",
    "Feature",
    "Intent",
    "Past",
    "Pool",
    "attribute_of",
    "builtin",
    "feature",
    "feature_columns",
    "load_plugins",
    "requirement_features",
]


def feature_columns(intent: Intent, pool: Pool, wanted: Collection[str] = ()) -> dict[str, Column]:
    """Every declared feature, and those of the pool's attributes. Any other name in `wanted` is unknown."""
    columns = {name: np.asarray(each.compute(intent, pool), np.float32) for name, each in FEATURES.items()}
    if pool.attributes:
        columns |= attribute_columns(intent, pool, wanted)
    return columns | {name: pool.unknown() for name in wanted if name not in columns}
