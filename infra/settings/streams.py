"""The agents, and how long what they store is kept."""

from pydantic import Field

from talentloop.infra.settings.section import Section


class StreamsSettings(Section):
    batch: int = Field(1000, ge=1, le=10_000, description="The most events in one write.")
    stall_seconds: float = Field(
        45, gt=0, description="A worker exits if events wait this long in Kafka while it reads none."
    )
    metrics_host: str = Field("127.0.0.1", description="The address of the agents' Prometheus endpoint.")
    metrics_port: int | None = Field(None, ge=1, le=65535, description="Its port; without one it is off.")


class RetentionSettings(Section):
    kafka_days: float = Field(
        28, gt=0, description="Every topic, dead letters too. Kafka deletes up to a day later."
    )
    decisions_days: float = Field(730, gt=0, le=36_500, description="Served rankings, and feedback.")
