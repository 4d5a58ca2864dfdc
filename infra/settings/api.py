"""The HTTP API."""

from pydantic import Field

from talentloop.infra.settings.section import Section


class ApiSettings(Section):
    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(
        8000, ge=0, le=65535, description="A local deployment picks a free one unless it is set."
    )
    url: str | None = Field(None, description="The API's address, as `status` reports it.")
    requests_per_second: float = Field(1000, gt=0, description="For each key, in each API process.")
