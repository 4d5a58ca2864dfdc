"""A lock in MLflow itself, so that a rollback needs no other service.

Aliases have no compare-and-swap, but only one of two callers can create a registered model of a given name.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from talentloop.infra.mlflow.client import AlreadyExists, Mlflow
from talentloop.schemas.errors import NotFound

LEASE_SECONDS = 20
"""A holder that is seen for this long was killed. Timed by the one who waits, so no two clocks must agree."""


@asynccontextmanager
async def locked(mlflow: Mlflow, name: str) -> AsyncIterator[None]:
    async def release() -> None:
        with suppress(NotFound):
            await mlflow.delete("registered-models/delete", name=name)

    holder, since = None, 0.0
    while True:
        with suppress(AlreadyExists):
            await mlflow.post("registered-models/create", name=name)
            break
        with suppress(NotFound):
            made = (await mlflow.get("registered-models/get", name=name))["registered_model"]
            if made["creation_timestamp"] != holder:
                holder, since = made["creation_timestamp"], time.monotonic()
            elif time.monotonic() - since > LEASE_SECONDS:
                await release()
        await asyncio.sleep(0.1)
    try:
        yield
    finally:
        await release()
