"""What one of the gate's checks found."""

from typing import Any, Literal

from pydantic import BaseModel, Field, computed_field, model_validator

Result = Literal["passed", "failed", "not_shown", "not_measured"]
_UNMEASURED = ("not measured", "no search reached deep enough", "L1 is the champion's")


class Check(BaseModel):
    name: str
    result: Result = Field(
        description="`not_shown`: the data cannot show what the gate requires, which holds the version back. "
        "`not_measured`: an optional check did not run."
    )
    detail: str

    @computed_field(description="Whether it lets the version through.")  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return self.result in ("passed", "not_measured")

    @model_validator(mode="before")
    @classmethod
    def _with_result(cls, stored: Any) -> Any:
        """Runs of the first release hold only `passed`, which is also true for a check that did not run."""
        if isinstance(stored, dict) and "result" not in stored:
            measured = "passed" if stored.get("passed") else "failed"
            return stored | {
                "result": "not_measured" if stored["detail"].startswith(_UNMEASURED) else measured
            }
        return stored
