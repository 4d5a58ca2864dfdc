"""What a role checks of the services before it starts. One that is away is the role's to wait for."""

import re
from contextlib import suppress

from opensearchpy import OpenSearchException

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.redis import client as redis
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import InvalidInput, Unavailable

OLDEST = {"OpenSearch": (2, 13), "Redis": (7, 0)}


async def check_versions(settings: Settings) -> None:
    with suppress(Unavailable, OpenSearchException):
        async with opensearch.connect(settings, timeout=5) as client:
            _require("OpenSearch", (await client.info())["version"]["number"])
    with suppress(Unavailable), redis.reaching():
        async with redis.connect(settings, timeout=2) as cache:
            _require("Redis", str((await cache.info("server")).get("redis_version", "")))


def _require(service: str, version: str) -> None:
    """A server that hides its version passes."""
    found, oldest = tuple(map(int, re.findall(r"\d+", version)[:2])), OLDEST[service]
    if len(found) == 2 and found < oldest:
        raise InvalidInput(
            f"{service} is version {version}, and talentloop needs {oldest[0]}.{oldest[1]} or later. Upgrade it."
        )
