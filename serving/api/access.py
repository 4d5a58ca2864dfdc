"""Who may do what, and how often."""

import time
from collections.abc import Awaitable, Callable
from typing import Annotated

from cachetools import TTLCache
from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from talentloop.infra.stores.api_keys import Key, Keys, Role
from talentloop.infra.stores.tenants import Tenants
from talentloop.schemas.errors import Forbidden, TalentloopError, Unauthorized
from talentloop.serving.api.tokens import Tokens

CALLERS = 100_000
_BEARER = HTTPBearer(auto_error=False, description="A key from `talentloop keys create`, or the ATS's token.")


class RateLimited(TalentloopError):
    code = "rate_limited"
    status = 429


class Authoriser:
    def __init__(self, keys: Keys, tenants: Tenants, tokens: Tokens | None, per_second: float) -> None:
        self._keys = keys
        self._tenants = tenants
        self._tokens = tokens
        self._per_second = per_second
        self._allowances: TTLCache[tuple[str, str], tuple[float, float]] = TTLCache(
            CALLERS, max(1, 1 / per_second)
        )

    async def admit(self, secret: str | None, roles: tuple[Role, ...]) -> Key:
        key = await self._key(secret) if secret else None
        if key is None:
            raise Unauthorized("Send `Authorization: Bearer KEY`, with a key from `talentloop keys create`.")
        if key.role not in roles:
            raise Forbidden(f"This key has the role `{key.role}`; this needs `{roles[0]}`.")
        self._spend((key.tenant, key.id))
        return key

    async def _key(self, secret: str) -> Key | None:
        tokens = self._tokens if secret.count(".") == 2 else None
        key = await (tokens or self._keys).check(secret)
        tenant = key and (await self._tenants.among([key.tenant])).get(key.tenant)
        # One issued for a deleted tenant must not open another of the same name. A token counts whole seconds.
        return key if key and tenant and key.created >= tenant.created.replace(microsecond=0) else None

    def _spend(self, caller: tuple[str, str]) -> None:
        """A token bucket that holds one second's requests."""
        now, most = time.monotonic(), max(self._per_second, 1)
        left, then = self._allowances.get(caller, (most, now))
        left = min(most, left + (now - then) * self._per_second)
        if left < 1:
            raise RateLimited(
                f"A key may make {self._per_second:g} requests a second. Wait, or send batches."
            )
        self._allowances[caller] = (left - 1, now)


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
