"""Where an ATS's own messages come in."""

import json
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, SecretStr

from talentloop.infra.settings.section import Section

Stages = Annotated[
    dict[str, Literal["none", "contact", "reply", "shortlist", "interview"]],
    BeforeValidator(lambda value: json.loads(value) if isinstance(value, str) else value),
]


class GreenhouseSettings(Section):
    secret: SecretStr | None = Field(
        None, description="The webhooks' secret key. Without one the route is off."
    )
    id_prefix: str = Field(
        "", max_length=64, description="Goes before Greenhouse's candidate and job ids, to make ours."
    )
    stages: Stages = Field(
        {}, description="A stage's name, and the action that reaching it is, or `none`. JSON in a variable."
    )
