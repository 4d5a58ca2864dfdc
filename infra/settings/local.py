"""A local deployment."""

from pathlib import Path

from pydantic import Field

from talentloop.infra.settings.section import Names, Section


class LocalSettings(Section):
    opensearch_heap_mb: int = Field(1024, ge=256, description="1 GB serves a million profiles.")
    opensearch_java_options: Names = Field((), description="Further options for OpenSearch's Java.")
    redis_memory_mb: int = Field(1024, ge=16, description="Past this, the oldest cursors are dropped.")
    log_mb: float = Field(10, gt=0, description="Each process keeps two logs of about this size.")
    start_seconds: float = Field(300, gt=0, description="How long `up` waits, once downloads are done.")
    conda_channel: str = Field("conda-forge", description="A mirror's URL, for OpenSearch, Java and Redis.")
    maven_repository: str | None = Field(
        None, description="A mirror's URL, for Kafka and OpenSearch's plugins."
    )


def signpost(cache: Path, servers: str) -> Path | None:
    """The file that names the home whose Kafka has this address, so that a client finds its password."""
    host, _, port = servers.partition(":")
    here = host in ("127.0.0.1", "localhost") and port.isdecimal()
    return cache.expanduser() / "homes" / port if here else None
