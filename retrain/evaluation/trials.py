"""The verdict from live searches on a challenger, or on a new champion in its holdout."""

import re
from typing import Literal

import numpy as np
from pydantic import BaseModel

from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.retrain.data.dataset import Dataset, Mask
from talentloop.retrain.data.load import read_searches
from talentloop.retrain.data.position_bias import estimate
from talentloop.retrain.evaluation.evaluation import Comparison, bootstrap, compare
from talentloop.schemas.errors import NotFound
from talentloop.schemas.manifest import COLD_START
from talentloop.serving.models.version import INHERITED

Mode = Literal["holdout", "interleave", "shadow"]


class Finding(BaseModel):
    mode: Mode
    measure: str
    searches: int
    comparison: Comparison


class Verdict(BaseModel):
    champion: str
    challenger: str
    verdict: Literal["better", "worse", "undecided"]
    """Interleaving decides where there was any, since only it shows recruiters the challenger's people."""
    gate: str
    findings: list[Finding]


def findings(data: Dataset, champion: str, challenger: str) -> list[Finding]:
    """The one that decides comes first."""
    found = []
    model, trial = (
        np.array([re.sub(rf"^{INHERITED}\d+", COLD_START, name) for name in column])
        for column in (data.searches.model, data.searches.trial)
    )
    against = model == champion
    interleavings: list[tuple[Mode, Mask, int]] = [
        ("holdout", (model == challenger) & (trial == f"{champion} interleave"), -1),
        ("interleave", against & (trial == f"{challenger} interleave"), 1),
    ]
    for mode, mixed, side in interleavings:
        if mixed.any():
            tried = data.only(mixed)
            lead = side * np.sign(np.bincount(tried.rows.search, tried.rows.grade * tried.rows.trial_pick))
            wins = bootstrap(tried.searches.job, (lead < 0) * 1.0, (lead > 0) * 1.0, np.ones(len(tried)))
            found.append(Finding(mode=mode, measure="searches won", searches=len(tried), comparison=wins))
    if (shadowed := against & (trial == f"{challenger} shadow")).any():
        tried = data.only(shadowed)
        shadow = compare(tried, estimate(data).cautious(), tried.rows.score, -1.0 * tried.rows.trial_position)
        found.append(Finding(mode="shadow", measure="agreement", searches=len(tried), comparison=shadow))
    return found


async def verdict(settings: Settings, challenger: str | None = None) -> Verdict:
    async with Registry(settings) as registry, opensearch.connect(settings, timeout=120) as client:
        state = await registry.state()
        if (challenger := challenger or state.challenger or state.champion) == COLD_START:
            raise NotFound(
                "There is no challenger. A version becomes one by passing the gate in `talentloop train`."
            )
        version = await registry.version(challenger)
        data = await read_searches(Stores(client, settings), version.created)
    # A version that was promoted since is judged against the champion before it.
    rivals = (move.previous for move in reversed(state.moves) if move.version == version.version)
    champion = next(rivals, state.champion) if state.champion == version.version else state.champion
    found = findings(data, champion, version.version) if data else []
    first = found[0].comparison if found else None
    return Verdict(
        champion=champion,
        challenger=version.version,
        verdict="better" if first and first.wins else "worse" if first and first.loses else "undecided",
        gate=version.verdict,
        findings=found,
    )
