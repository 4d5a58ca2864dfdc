"""The ATS's own signed tokens (JWT), checked against the keys that it publishes (JWKS)."""

import asyncio
import logging
import time
from datetime import UTC, datetime
from typing import Annotated

import httpx
import jwt
from pydantic import BaseModel, Field, ValidationError

from talentloop.infra.process.proxies import bypass_for_loopback
from talentloop.infra.settings.api import TokenSettings
from talentloop.infra.stores.api_keys import Key, Role
from talentloop.schemas.base import Name, Names
from talentloop.schemas.errors import Unauthorized, Unavailable, reasons
from talentloop.schemas.scope import Tenant

log = logging.getLogger(__name__)
ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
"""Public-key algorithms only: a published key must not be able to sign."""
LEEWAY_SECONDS = 30
KEPT_SECONDS = 300
"""A key that the ATS withdraws works for at most this long, while its JWKS can be fetched."""
PAUSE_SECONDS = 5
"""Between two fetches, however many tokens name an unknown key."""


class _Claims(BaseModel):
    sub: Annotated[Name, Field(min_length=1)]
    name: Name | None = None
    iat: datetime | None = None
    tenant: Tenant
    role: Role
    groups: Names = []


class Tokens:
    def __init__(self, settings: TokenSettings) -> None:
        bypass_for_loopback(str(settings.jwks_url))
        self._settings = settings
        self._keys: list[jwt.PyJWK] = []
        self._fetched = self._tried = float("-inf")
        self._fetching = asyncio.Lock()

    async def check(self, token: str) -> Key:
        """What the token allows, as a key. Raises `Unauthorized` with the reason."""
        settings = self._settings
        try:
            found = jwt.decode(
                token,
                await self._key(jwt.get_unverified_header(token).get("kid")),
                ALGORITHMS,
                audience=settings.audience,
                issuer=settings.issuer,
                leeway=LEEWAY_SECONDS,
                options={"require": ["exp"]},
            )
            ours = {name: found.get(settings.claim_prefix + name) for name in ("tenant", "role", "groups")}
            claims = _Claims.model_validate(found | ours)
        except jwt.PyJWTError as error:
            raise Unauthorized(f"The token was refused: {str(error)[:200].rstrip('.')}.") from None
        except ValidationError as error:
            raise Unauthorized(f"The token's claims were refused: {reasons(error)}.") from None
        return Key(
            id=f"token:{claims.sub}",
            name=claims.name or claims.sub,
            role=claims.role,
            tenant=claims.tenant,
            groups=claims.groups,
            created=claims.iat or datetime.now(UTC),
        )

    async def _key(self, key_id: str | None) -> jwt.PyJWK:
        if not self._named(key_id) or time.monotonic() > self._fetched + KEPT_SECONDS:
            await self._fetch()
        if not self._keys:
            raise Unavailable("The keys that sign tokens cannot be fetched. Check `tokens.jwks_url`.")
        if len(named := self._named(key_id)) != 1:
            raise Unauthorized("The token's `kid` must name one of the keys at `tokens.jwks_url`.")
        return named[0]

    def _named(self, key_id: str | None) -> list[jwt.PyJWK]:
        return [key for key in self._keys if key_id in (None, key.key_id)]

    async def _fetch(self) -> None:
        """The keys of the last fetch serve on while the ATS is away."""
        url = str(self._settings.jwks_url)
        async with self._fetching:
            if time.monotonic() < self._tried + PAUSE_SECONDS:
                return
            try:
                async with httpx.AsyncClient(timeout=3) as http:
                    published = jwt.PyJWKSet((await http.get(url)).raise_for_status().json()["keys"])
                self._keys = [key for key in published.keys if key.public_key_use in (None, "sig")]
                self._fetched = time.monotonic()
            except (httpx.HTTPError, jwt.PyJWTError, ValueError, LookupError, TypeError) as error:
                log.warning("Cannot fetch the keys that sign tokens: %s", type(error).__name__)
            self._tried = time.monotonic()
