"""Redis, which holds only what can be rebuilt."""

from collections.abc import Iterator
from contextlib import contextmanager

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import ConnectionError, RedisError

from talentloop.infra.settings import Settings, required
from talentloop.schemas.errors import Unavailable


class RedisAway(Unavailable):
    pass


def connect(settings: Settings, timeout: float = 0.5) -> Redis:
    """Gives up quickly, since a search can do without. A private CA goes in the URL: `?ssl_ca_certs=FILE`."""
    client: Redis = Redis.from_url(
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
    except (RedisError, OSError) as error:
        raise RedisAway(
            f"Redis failed with {type(error).__name__}. Check that it is up, and `redis.url`."
        ) from error
