"""Retraining, the gate and trials."""

from typing import Literal

from pydantic import Field

from talentloop.infra.settings.section import Section


class LearningSettings(Section):
    auto_promote: bool = Field(False, description="Promotes a version that passes the gate.")
    trial: Literal["off", "shadow", "interleave"] = Field("shadow", description="How a challenger is tried.")
    trial_share: float = Field(0.1, ge=0, le=1, description="The share of searches that try the challenger.")
