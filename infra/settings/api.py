"""The HTTP API, and the tokens that it accepts."""

from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from talentloop.infra.settings.section import Section

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class ApiSettings(Section):
    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(
        8000, ge=0, le=65535, description="A local deployment picks a free one unless it is set."
    )
    url: str | None = Field(None, description="The API's address, as `status` reports it.")
    requests_per_second: float = Field(1000, gt=0, description="For each key, in each API process.")


class TokenSettings(Section):
    jwks_url: str | None = Field(
        None,
        description="Where the ATS publishes its signing keys. With it, its tokens are accepted beside keys.",
    )
    issuer: str | None = Field(None, description="A token's `iss` must equal it.")
    audience: str = Field("talentloop", description="A token's `aud` must name it.")
    claim_prefix: str = Field("", description="Stands before the claims `tenant`, `role` and `groups`.")

    @model_validator(mode="after")
    def _can_be_trusted(self) -> Self:
        if self.jwks_url:
            url = urlsplit(self.jwks_url)
            if url.scheme != "https" and not (url.scheme == "http" and url.hostname in _LOOPBACK):
                raise ValueError(
                    "`jwks_url` must start with https://, or anyone on the way could sign tokens"
                )
            if not self.issuer:
                raise ValueError("`jwks_url` needs an `issuer`")
        return self
