"""What came of past searches, as ranking sees it. `serving.outcomes` reads it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.float32]


class Verdicts(NamedTuple):
    liked: list[str]
    """Shortlisted or further and not rejected since, the latest first."""
    rejected: list[str]


class History(NamedTuple):
    contacts: Column
    replies: Column
    hired: list[str]
    """The people hired for the most similar jobs, at most 20."""
    hired_weights: Column


class Marks(NamedTuple):
    finalist: bool
    """Interviewed for a job, and not hired for it."""
    hired: bool


class Outcomes:
    def __init__(self, redis: Any, settings: Any) -> None:
        from importlib import import_module

        self._new = import_module("talentloop.serving.outcomes.reader").Outcomes(redis, settings)
        self._settings = settings

    async def for_job(self, job_id: str) -> Any:
        from importlib import import_module

        async with import_module("talentloop.infra.opensearch.client").connect(self._settings) as client:
            stores = import_module("talentloop.infra.stores").Stores(client, self._settings)
            return await self._new.for_job(stores, job_id)

    async def history(self, title: Any, ids: Any) -> Any:
        none = np.zeros(len(ids), np.float32)
        return await self._new.history(self._settings.tenant, title, ids) or History(none, none, [], none[:0])
