"""Who may do what, and how often."""

import time
from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from talentloop.infra.stores.api_keys import Key, Keys, Role
from talentloop.schemas.errors import TalentloopError

_BEARER = HTTPBearer(auto_error=False, description="A key from `talentloop keys create`.")


class Unauthorized(TalentloopError):
    code = "unauthorized"
    status = 401


class Forbidden(TalentloopError):
    code = "forbidden"
    status = 403


class RateLimited(TalentloopError):
    code = "rate_limited"
    status = 429


class Authoriser:
    def __init__(self, keys: Keys, per_second: float) -> None:
        self._keys = keys
        self._per_second = per_second
        self._allowances: dict[str, tuple[float, float]] = {}

    async def admit(self, secret: str | None, roles: tuple[Role, ...]) -> Key:
        key = await self._keys.check(secret) if secret else None
        if key is None:
            raise Unauthorized("Send `Authorization: Bearer KEY`, with a key from `talentloop keys create`.")
        if key.role not in roles:
            raise Forbidden(f"This key has the role `{key.role}`; this needs `{roles[0]}`.")
        self._spend(key.id)
        return key

    def _spend(self, key_id: str) -> None:
        """A token bucket that holds one second's requests."""
        now, most = time.monotonic(), max(self._per_second, 1)
        left, then = self._allowances.get(key_id, (most, now))
        left = min(most, left + (now - then) * self._per_second)
        if left < 1:
            raise RateLimited(
                f"A key may make {self._per_second:g} requests a second. Wait, or send batches."
            )
        self._allowances[key_id] = (left - 1, now)


def _with_role(*roles: Role) -> Callable[..., Awaitable[Key]]:
    async def caller(
        request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
    ) -> Key:
        authoriser: Authoriser = request.state.authoriser
        key = request.state.key = await authoriser.admit(
            bearer.credentials if bearer else None, (*roles, "admin")
        )
        return key

    return caller


Searcher = Annotated[Key, Depends(_with_role("search"))]
Anyone = Annotated[Key, Depends(_with_role("ingest", "search"))]
Admin = Annotated[Key, Depends(_with_role())]
