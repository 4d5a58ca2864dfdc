"""The record of a served page."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from talentloop.schemas.decision import Decision, Trial
from talentloop.serving.profiles.cards import Cards, Rows
from talentloop.serving.search.present.cursors import Context
from talentloop.serving.search.present.page import Page
from talentloop.serving.search.rank.ranking import Ranking
from talentloop.serving.search.trace import Trace

TOP_ROWS = 40
DEEP_ROWS = 20
"""Sampled from the rest: a model trained on the top alone misranks the others."""
APPLICANT_ROWS = 1000
"""In place of that sample where a job's own applicants are ranked, so that an audit can count every one."""


@dataclass(frozen=True)
class Tried:
    """A challenger's part in a search, for every row of the ranking."""

    version: str
    positions: Rows
    picked: list[bool | None] | None
    """None in shadow."""

    def of(self, rows: Rows) -> Trial:
        return Trial(
            version=self.version,
            mode="shadow" if self.picked is None else "interleave",
            positions=self.positions[rows].tolist(),
            picked=[self.picked[row] for row in rows] if self.picked else [],
        )


def unseen_rows(ranked: int, after: int, seed: int, *, applicants: bool) -> Rows:
    """The rows to log beside a first page that ends before position `after`."""
    top_end = min(max(TOP_ROWS, after), ranked)
    count = min(APPLICANT_ROWS if applicants else DEEP_ROWS, ranked - top_end)
    deep = np.random.default_rng(seed).choice(ranked - top_end, count, replace=False)
    return np.concatenate([np.arange(after, top_end), np.sort(deep) + top_end])


def decision(
    context: Context,
    ranking: Ranking,
    rows: Rows,
    cards: Cards,
    page: Page,
    at: datetime,
    actor: str | None,
    trace: Trace,
) -> Decision:
    """`cards` follow `rows`, which start with those of the page."""
    logged = ranking.take(rows)
    return Decision(
        **{name: value for name, value in context if name in Decision.model_fields},
        offset=page.start,
        at=at,
        actor=actor,
        degraded=sorted(trace.degraded),
        ranked=len(ranking),
        shown=len(page.rows),
        candidates=cards.ids,
        positions=rows.tolist(),
        propensities=logged.stages["propensity"].tolist(),
        scores=logged.stages["final"].tolist(),
        l2_scores=[None if score != score else score for score in logged.stages["l2"].tolist()],
        feature_names=list(logged.features),
        features=np.stack(list(logged.features.values()), axis=1).astype("<f4").tobytes(),
    )
