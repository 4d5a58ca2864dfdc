import asyncio
import uuid
from contextlib import ExitStack
from datetime import UTC, datetime

import httpx
import pytest

from talentloop.infra.ats.importers.sending import send
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.stores.api_keys import Keys
from talentloop.infra.stores.tenants import Tenants


class Customer:
    """A tenant of the shared deployment, with nobody in it yet."""

    def __init__(self, deployment, clients):
        self.settings, self._clients = deployment.for_tenant(f"t{uuid.uuid4().hex[:10]}"), clients
        self._run(lambda *services: Tenants(*services).create(self.settings.tenant))

    def key(self, role, *groups):
        secret = self._run(lambda *services: Keys(*services).create(uuid.uuid4().hex, role, groups))
        headers = {"Authorization": f"Bearer {secret}"}
        return self._clients.enter_context(
            httpx.Client(base_url=self.settings.api.url, headers=headers, timeout=60)
        )

    def send(self, kind, *bodies):
        """Returns when searches show it."""
        part = "candidate" if kind in ("candidate.upserted", "candidate.patched") else None
        at = datetime.now(UTC)
        send(self.settings, [{"type": kind, "at": at, **({part: body} if part else body)} for body in bodies])

    def _run(self, work):
        async def run():
            async with opensearch.connect(self.settings) as client:
                return await work(client, self.settings)

        return asyncio.run(run())


@pytest.fixture(scope="module")
def customers(deployment):
    """`customers()` makes one."""
    with ExitStack() as clients:
        yield lambda: Customer(deployment, clients)
