"""The agents, and how long what they store is kept."""

from pydantic import Field

from talentloop.infra.settings.section import Section


class StreamsSettings(Section):
    batch: int = Field(1000, ge=1, description="The most events in one write.")


class RetentionSettings(Section):
    kafka_days: float = Field(28, gt=0, description="Every topic, dead letters too.")
    decisions_days: float = Field(730, gt=0, description="Served rankings and the feedback on them.")
