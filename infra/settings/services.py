"""Where the four services are. No address has a default, so nothing is written to a stranger's server."""

from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr

from talentloop.infra.settings.section import Section


class KafkaSettings(Section):
    servers: str | None = Field(None, description="Bootstrap servers: `host:port`, separated by commas.")
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = Field(
        "PLAINTEXT", description="Whether to use TLS, SASL or both."
    )
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = Field(
        "PLAIN", description="How the broker checks the password."
    )
    username: str | None = Field(None, description="For SASL.")
    password: SecretStr | None = Field(None, description="For SASL.")
    ca_file: Path | None = Field(None, description="Certificates to trust in place of the system's.")
    partitions: int = Field(4, ge=1, description="For each topic that talentloop creates.")
    replicas: int = Field(
        -1, description="For each topic that talentloop creates; -1 is the broker's default."
    )


class OpenSearchSettings(Section):
    url: str | None = Field(None, description="`http://` or `https://`.")
    username: str | None = Field(None, description="For HTTP basic authentication.")
    password: SecretStr | None = Field(None, description="For HTTP basic authentication.")
    ca_file: Path | None = Field(None, description="Certificates to trust in place of the system's.")
    shards: int = Field(1, ge=1, description="For each large index that talentloop creates.")


class RedisSettings(Section):
    url: SecretStr | None = Field(
        None,
        description="`redis://` or `rediss://`, with any password; `?ssl_ca_certs=FILE` names a private CA.",
    )


class MlflowSettings(Section):
    url: str | None = Field(None, description="The tracking server, which must serve its own artifacts.")
    username: str | None = Field(None, description="For HTTP basic authentication.")
    password: SecretStr | None = Field(None, description="With no username, it is sent as a bearer token.")
    ca_file: Path | None = Field(None, description="Certificates to trust in place of the system's.")
