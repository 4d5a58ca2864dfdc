"""A bounded line of searches, fair between tenants. Past it, a refusal now is better than an answer too late."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from talentloop.schemas.errors import Overloaded


class Admission:
    """Tenants with waiting searches take turns. When the line is full, the tenant with the most in it loses one."""

    def __init__(self, running: int, waiting: int) -> None:
        self._free = running
        self._room = waiting
        self._lines: dict[str, deque[asyncio.Future[bool]]] = {}

    @asynccontextmanager
    async def turn(self, tenant: str) -> AsyncIterator[None]:
        if self._free:
            self._free -= 1
        elif not await self._wait(tenant):
            raise Overloaded("Too many searches are waiting. Try again in a second, or add workers.")
        try:
            yield
        finally:
            self._pass_on()

    async def _wait(self, tenant: str) -> bool:
        admitted: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._lines.setdefault(tenant, deque()).append(admitted)
        self._room -= 1
        if self._room < 0:
            longest = max(self._lines, key=lambda name: (len(self._lines[name]), name == tenant))
            self._leave(longest, self._lines[longest][-1]).set_result(False)
        try:
            return await asyncio.shield(admitted)
        except asyncio.CancelledError:
            if not admitted.done():
                self._leave(tenant, admitted)
            elif admitted.result():
                self._pass_on()
            raise

    def _pass_on(self) -> None:
        if not self._lines:
            self._free += 1
            return
        tenant = next(iter(self._lines))
        line = self._lines[tenant] = self._lines.pop(tenant)
        self._leave(tenant, line[0]).set_result(True)

    def _leave(self, tenant: str, waiter: asyncio.Future[bool]) -> asyncio.Future[bool]:
        self._lines[tenant].remove(waiter)
        self._room += 1
        if not self._lines[tenant]:
            del self._lines[tenant]
        return waiter
