"""Where the four services are. No address has a default, so nothing is written to a stranger's server."""

from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr

from talentloop.infra.settings.section import Section


class KafkaSettings(Section):
    servers: str | None = Field(None, description="Bootstrap servers: `host:port`, separated by commas.")
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    username: str | None = None
    password: SecretStr | None = None
    ca_file: Path | None = Field(None, description="Certificates to trust in place of the system's.")
    partitions: int = Field(4, ge=1, description="For each topic that talentloop creates.")
    replicas: int = Field(
        -1, description="For each topic that talentloop creates; -1 is the broker's default."
    )


class OpenSearchSettings(Section):
    url: str | None = None
    username: str | None = None
    password: SecretStr | None = None
    ca_file: Path | None = Field(None, description="Certificates to trust in place of the system's.")
    shards: int = Field(1, ge=1, description="For each large index that talentloop creates.")


class RedisSettings(Section):
    url: SecretStr | None = Field(None, description="`redis://` or, for TLS, `rediss://`, with any password.")


class MlflowSettings(Section):
    url: str | None = None
