"""Retraining, the gate and trials."""

from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from talentloop.infra.settings.protected import is_protected
from talentloop.infra.settings.section import Names, Section

MOST_ATTRIBUTES = 30


class LearningSettings(Section):
    auto_promote: bool = Field(False, description="Promotes a version that passes the gate.")
    trial: Literal["off", "shadow", "interleave"] = Field("shadow", description="How a challenger is tried.")
    trial_share: float = Field(0.1, ge=0, le=1, description="The share of searches that try the challenger.")
    holdout_share: float = Field(
        0.05,
        ge=0,
        le=1,
        description="The share of searches that interleave a new champion with the one before.",
    )
    holdout_days: float = Field(14, ge=0, description="How long after a promotion the holdout lasts.")
    poll_seconds: float = Field(2, gt=0, description="How often workers look at the registry's aliases.")
    fusion_hours: float = Field(0, ge=0, description="Between scheduled fits of fusion; 0 is never.")
    l1_hours: float = Field(24, ge=0, description="Between scheduled fits of L1; 0 is never.")
    l2_hours: float = Field(
        0, ge=0, description="Between scheduled tunings of L2, given the `finetune` extra; 0 is never."
    )
    encoder_hours: float = Field(
        0, ge=0, description="Between scheduled tunings of the encoder, given that extra; 0 is never."
    )
    max_searches: int = Field(100_000, ge=10, description="Training reads the latest searches with feedback.")
    max_applications: int = Field(
        100_000, ge=0, description="Training reads the latest jobs' applications, up to this many; 0 is none."
    )
    attributes: Names = Field(
        (),
        max_length=MOST_ATTRIBUTES,
        description="The attributes of people and jobs that L1 may learn from.",
    )
    outcome_features: bool = Field(
        False,
        description="Lets L1 learn from past replies and likeness to past hires, which can entrench prejudice.",
    )
    l1_budget_ms: float = Field(25, gt=0, description="The gate's limit on L1's CPU time for 1,000 people.")
    l2_budget_ms: float = Field(250, gt=0, description="The gate's limit on a tuned L2's, for 100 people.")
    index_grace_minutes: float = Field(
        60, ge=0, description="How long a search index stays once nothing needs it."
    )
    demographics: Path | None = Field(
        None,
        description="The audit's file. With it, the gate refuses a version that leaves a group worse off.",
    )
    judged: Path | None = Field(
        None, description="A file of judged queries. With it, the gate refuses a version that loses on them."
    )
    threads: int = Field(2, ge=1, description="Cores that training may use.")

    @field_validator("attributes")
    @classmethod
    def _none_is_protected(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if found := next(filter(is_protected, names), None):
            raise ValueError(
                f"`{found}` denotes a protected characteristic, which ranking must not learn from. "
                "Take it off the list; `talentloop audit` can measure by it"
            )
        return tuple(dict.fromkeys(name.casefold() for name in names))
