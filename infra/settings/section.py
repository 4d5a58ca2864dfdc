from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A table of the settings file. A misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)
