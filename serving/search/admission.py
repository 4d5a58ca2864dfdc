"""A bounded line of searches: past it, a refusal now is better than an answer too late."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from talentloop.schemas.errors import Overloaded


class Admission:
    def __init__(self, running: int, waiting: int) -> None:
        self._turns = asyncio.Semaphore(running)
        self._room = running + waiting

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        if not self._room:
            raise Overloaded("Too many searches are waiting. Try again in a second, or add workers.")
        self._room -= 1
        try:
            async with self._turns:
                yield
        finally:
            self._room += 1
