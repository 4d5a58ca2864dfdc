"""Prometheus metrics as a few figures, for those who run no Prometheus."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from prometheus_client import Metric
from pydantic import BaseModel


class Spread(BaseModel):
    """In seconds. The quantiles are interpolated within a histogram's buckets."""

    count: int
    mean: float
    p50: float
    p95: float


def totals(counters: Iterable[Metric], label: str) -> dict[str, int]:
    samples = (sample for counter in counters for sample in counter.samples)
    return {s.labels[label]: int(s.value) for s in samples if s.name.endswith("_total")}


def spreads(histograms: Iterable[Metric], label: str) -> dict[str, Spread]:
    buckets: dict[str, list[tuple[float, float]]] = defaultdict(list)
    sums = {}
    for sample in (sample for histogram in histograms for sample in histogram.samples):
        if sample.name.endswith("_bucket"):
            buckets[sample.labels[label]].append((sample.value, float(sample.labels["le"])))
        elif sample.name.endswith("_sum"):
            sums[sample.labels[label]] = sample.value
    found = {}
    for name, (*finite, (count, _)) in buckets.items():
        if count:
            counts, bounds = zip((0, 0), *finite, strict=True)
            p50, p95 = np.interp([0.5 * count, 0.95 * count], counts, bounds)
            found[name] = Spread(count=int(count), mean=sums.get(name, 0) / count, p50=p50, p95=p95)
    return found
