"""A local deployment."""

from pydantic import Field

from talentloop.infra.settings.section import Section


class LocalSettings(Section):
    opensearch_heap_mb: int = Field(1024, ge=256, description="1 GB serves a million profiles.")
    redis_memory_mb: int = Field(1024, ge=16, description="Past this, the oldest frozen pages are dropped.")
    log_mb: float = Field(10, gt=0, description="Each process keeps two logs of about this size.")
    start_seconds: float = Field(300, gt=0, description="How long `up` waits, once downloads are done.")
    conda_channel: str = Field("conda-forge", description="A mirror's URL, for OpenSearch, Java and Redis.")
    maven_repository: str | None = Field(None, description="A mirror's URL, for Kafka and the k-NN plugin.")
