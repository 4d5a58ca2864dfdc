"""A local deployment."""

from pydantic import Field

from talentloop.infra.settings.section import Section


class LocalSettings(Section):
    opensearch_heap_mb: int = Field(1024, ge=256, description="1 GB serves a million profiles.")
