"""Every Prometheus metric, named in one place."""

from collections.abc import Iterable

from prometheus_client import Counter, Gauge, Histogram

_QUICK = (0.001, 0.0025, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.25, 0.5, 1, 2.5, 10)
_SLOW = (0.1, 0.25, 0.5, 1, 1.5, 2.5, 5, 15, 60, 300, 1800)

STAGE_SECONDS = Histogram(
    "talentloop_stage_seconds", "Time in each stage of a search", ["stage"], buckets=_QUICK
)
SEARCHES = Counter("talentloop_searches", "Searches, by `ok` or the code of their error", ["outcome"])
DEGRADED = Counter("talentloop_degraded", "Searches answered without a part", ["part"])
MODEL_VERSION = Gauge("talentloop_model_version", "The registry version that serves; 0 is the cold start")
MODEL_AGE_SECONDS = Gauge("talentloop_model_age_seconds", "Time since the serving version was trained")

EVENTS = Counter("talentloop_events", "Records that an agent has written and acknowledged", ["topic"])
DEAD_LETTERS = Counter("talentloop_dead_letters", "Records sent to the dead-letter topic", ["topic"])
LAG = Gauge("talentloop_lag_events", "Records that no agent has committed yet", ["topic"])
FRESHNESS_SECONDS = Histogram(
    "talentloop_freshness_seconds", "From a record's arrival in Kafka to its write", ["topic"], buckets=_SLOW
)

ROLE_SILENT_SECONDS = Gauge("talentloop_role_silent_seconds", "Time since a role's last heartbeat", ["role"])


def count_from_zero(topics: Iterable[str]) -> None:
    """Prometheus sees no rise in a counter that first appears at 500, as a burst of dead letters would."""
    for topic in topics:
        DEAD_LETTERS.labels(topic)
