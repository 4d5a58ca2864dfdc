"""Where an ATS's own messages come in."""

from pydantic import Field, SecretStr

from talentloop.infra.settings.section import Section


class GreenhouseSettings(Section):
    secret: SecretStr | None = Field(None, description="The webhooks' secret key. Without one the route is off.")
    id_prefix: str = Field(
        "", max_length=64, description="Goes before Greenhouse's candidate and job ids, to make ours."
    )
