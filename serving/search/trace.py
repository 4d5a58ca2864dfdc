"""What one search did without, and how long its stages took."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Literal

from talentloop.infra.process import metrics
from talentloop.schemas.errors import Unavailable
from talentloop.schemas.response import SearchResponse

log = logging.getLogger(__name__)
Part = Literal["outcomes", "vector", "l2", "paging", "decision_log"]
"""What a search may do without. Hard filters and erasure are not among these."""


class Trace:
    def __init__(self) -> None:
        self.degraded: set[str] = set()
        self.timings_ms: dict[str, float] = {}

    @contextmanager
    def optional(self, part: Part, failure: type[Exception] = Unavailable) -> Iterator[None]:
        """Goes on without the part if it is out of reach or late."""
        try:
            yield
        except (failure, TimeoutError) as error:
            if part not in self.degraded:
                log.warning("Answering without %s: %s", part, type(error).__name__)
            self.degraded.add(part)

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        start = perf_counter()
        yield
        self.timings_ms[stage] = round(self.timings_ms.get(stage, 0) + (perf_counter() - start) * 1000, 2)

    def stamped(self, response: SearchResponse) -> SearchResponse:
        response.degraded, response.timings_ms = sorted(self.degraded), self.timings_ms
        return response

    def report(self, outcome: str) -> None:
        metrics.SEARCHES.labels(outcome).inc()
        for stage, milliseconds in self.timings_ms.items():
            metrics.STAGE_SECONDS.labels(stage).observe(milliseconds / 1000)
        for part in self.degraded:
            metrics.DEGRADED.labels(part).inc()
        log.info(
            "Search", extra={"outcome": outcome, "degraded": sorted(self.degraded), "ms": self.timings_ms}
        )
