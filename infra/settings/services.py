"""Where the four services are. No address has a default, so nothing is written to a stranger's server."""

from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import quote, unquote, urlsplit

from pydantic import Field, SecretStr, model_validator

from talentloop.infra.settings.section import Section


class KafkaSettings(Section):
    servers: str | None = Field(None, description="Bootstrap servers: `host:port`, separated by commas.")
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = Field(
        "PLAINTEXT", description="Whether to use TLS, SASL or both."
    )
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] = Field(
        "PLAIN", description="How the broker checks who we are."
    )
    username: str | None = Field(None, description="For SASL; with `token_url`, the client's id.")
    password: SecretStr | None = Field(None, description="For SASL; with `token_url`, the client's secret.")
    token_url: str | None = Field(
        None, pattern=r"^https?://", description="For OAUTHBEARER: where client credentials get a token."
    )
    token_scope: str | None = Field(None, description="The scope to ask `token_url` for.")
    token_file: Path | None = Field(
        None, description="For OAUTHBEARER: a token that another program keeps fresh."
    )
    ca_file: Path | None = Field(None, description="Certificates to trust in place of the system's.")
    cert_file: Path | None = Field(None, description="A client certificate in PEM, with or without its key.")
    key_file: Path | None = Field(None, description="The key of `cert_file`, if it is kept apart.")
    key_password: SecretStr | None = Field(None, description="If that key is encrypted.")
    partitions: int = Field(4, ge=1, description="For each topic. `streams` adds those that a topic lacks.")
    replicas: int = Field(
        -1, description="For each topic that talentloop creates; -1 is the broker's default."
    )
    registry_url: str | None = Field(
        None, pattern=r"^https?://", description="A schema registry, to read the Avro records that it frames."
    )
    registry_username: str | None = Field(None, description="For HTTP basic authentication.")
    registry_password: SecretStr | None = Field(None, description="For HTTP basic authentication.")
    registry_ca_file: Path | None = Field(None, description="Certificates to trust in place of the system's.")

    @model_validator(mode="before")
    @classmethod
    def _hide_credentials(cls, given: Any) -> Any:
        return _credentials_apart(given, "registry_")

    @model_validator(mode="after")
    def _has_what_its_protocol_needs(self) -> Self:
        if self.sasl_mechanism == "OAUTHBEARER" and bool(self.token_url) == bool(self.token_file):
            raise ValueError("OAUTHBEARER needs one of `token_url` and `token_file`")
        if self.cert_file and not self.security_protocol.endswith("SSL"):
            raise ValueError("`cert_file` is set, so `security_protocol` must be SSL or SASL_SSL")
        return self


class HttpService(Section):
    """Credentials in `url` move to `username` and `password`, so that the URL is safe to show."""

    url: str | None = None
    username: str | None = Field(None, description="For HTTP basic authentication.")
    password: SecretStr | None = Field(None, description="For HTTP basic authentication.")
    ca_file: Path | None = Field(None, description="Certificates to trust in place of the system's.")

    @model_validator(mode="before")
    @classmethod
    def _hide_credentials(cls, given: Any) -> Any:
        return _credentials_apart(given, "")

    @property
    def url_with_credentials(self) -> str | None:
        """For a client that takes only a URL. It is a secret."""
        if not (self.url and self.username and self.password):
            return self.url
        user, password = (quote(part, safe="") for part in (self.username, self.password.get_secret_value()))
        return self.url.replace("://", f"://{user}:{password}@", 1)


class OpenSearchSettings(HttpService):
    url: str | None = Field(None, description="`http://` or `https://`.")
    aws_region: str | None = Field(
        None, description="Signs requests for Amazon OpenSearch Service (SigV4), given the `aws` extra."
    )
    shards: int = Field(1, ge=1, description="For each large index that talentloop creates.")
    replicas: int | None = Field(
        None, ge=0, description="Copies of each shard. Without it, one if there is a second node."
    )


class RedisSettings(Section):
    url: SecretStr | None = Field(
        None,
        description="`redis://` or `rediss://`, with any password; `?ssl_ca_certs=FILE` names a private CA.",
    )
    cluster: bool = Field(False, description="The URL names a node of a Redis in cluster mode.")


class MlflowSettings(HttpService):
    url: str | None = Field(None, description="The tracking server, which must serve its own artifacts.")
    password: SecretStr | None = Field(None, description="With no username, it is sent as a bearer token.")


def _credentials_apart(given: Any, prefix: str) -> Any:
    url = given.get(f"{prefix}url") if isinstance(given, dict) else None
    if not isinstance(url, str) or not (parts := urlsplit(url)).username:
        return given
    return given | {
        f"{prefix}url": parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(),
        f"{prefix}username": unquote(parts.username),
        f"{prefix}password": unquote(parts.password or ""),
    }
