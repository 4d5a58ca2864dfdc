"""Redis, which holds only what can be rebuilt."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from redis.asyncio import Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import ConnectionError, MovedError, RedisClusterException, RedisError

from talentloop.infra.settings import Settings, required
from talentloop.schemas.errors import Unavailable


class RedisAway(Unavailable):
    pass


class _Cluster(RedisCluster):
    """As a lone server's client does, it connects on first use and fails with a `RedisError`."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def initialize(self, *arguments: Any, **options: Any) -> Self:
        try:
            await super().initialize(*arguments, **options)
        except RedisClusterException as error:
            raise ConnectionError("No node of the cluster answers.") from error
        return self


def connect(settings: Settings, timeout: float = 0.5) -> Redis:
    """Gives up quickly, since a search can do without. A private CA goes in the URL: `?ssl_ca_certs=FILE`.

    For a cluster's sake, the keys of one command or script must share a hash tag.
    """
    kind: Any = _Cluster if settings.redis.cluster else Redis
    client: Redis = kind.from_url(
        required(settings.redis.url, "redis.url").get_secret_value(),
        socket_timeout=timeout,
        socket_connect_timeout=timeout,
        # Once more, for a pooled connection that a restart has closed.
        retry=Retry(NoBackoff(), 1, (ConnectionError,)),
        max_connections=1000,
    )
    return client


@contextmanager
def reaching() -> Iterator[None]:
    """Turns Redis's failures into `Unavailable`."""
    try:
        yield
    except MovedError as error:
        raise RedisAway("This Redis is a cluster of several shards. Set `redis.cluster` to true.") from error
    except (RedisError, RedisClusterException, OSError) as error:
        raise RedisAway(
            f"Redis failed with {type(error).__name__}. Check that it is up, and `redis.url`."
        ) from error
