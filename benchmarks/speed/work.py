"""The people and searches that every system gets, and how times are summed up."""

import random
import sys
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, Protocol, TypeVar

import numpy as np
import psutil

from talentloop.infra import local
from talentloop.infra.local.processes import SUPERVISOR
from talentloop.infra.settings import Settings
from talentloop.retrain.simulation.pool import openings, people

T = TypeVar("T")
Json = dict[str, Any]


def say(message: str) -> None:
    print(f"{datetime.now(UTC):%H:%M:%S} {message}", file=sys.stderr, flush=True)


class Source(Protocol):
    """People, numbered from 0, and searches for them."""

    name: str

    def candidates(self, start: int, stop: int) -> Iterator[Json]: ...
    def searches(self, seed: int) -> Iterator[Json]: ...
    def flat(self, candidate: Json) -> Json:
        """A person as the bare index and the peer take them."""


def marked(candidate: Json, number: int) -> Json:
    """With two attributes, for filters that pass 10% and 0.1%."""
    return candidate | {"attributes": {"of_10": number % 10, "of_1000": number % 1000}}


class Generated:
    name = "generated profiles"

    def candidates(self, start: int, stop: int) -> Iterator[Json]:
        for number, person in enumerate(people(stop - start, start=start), start):
            yield marked(person.candidate, number)

    def flat(self, candidate: Json) -> Json:
        jobs = (f"{job['title']} at {job['company']}" for job in candidate["experience"])
        return {
            "id": candidate["id"],
            "text": ". ".join(
                [candidate["title"], ", ".join(candidate["skills"]), candidate["summary"], *jobs]
            ),
            "country": candidate["location"]["country"],
            "years": candidate["years_experience"],
        }

    def searches(self, seed: int) -> Iterator[Json]:
        """A title and two skills each, no two alike. Every second one is filtered by country and years."""
        draw, seen = random.Random(seed), set()
        for batch in range(10_000):
            for opening in openings(500, seed * 10_000 + batch):
                text = f"{opening.job['title']} {' '.join(opening.skills[:2])}"
                if text not in seen:
                    seen.add(text)
                    filters = {
                        "location": {"country": draw.choice(["US", "US", "DE"])},
                        "min_years": draw.randint(2, 6),
                    }
                    yield {"text": text} | ({"filters": filters} if len(seen) % 2 else {})


def memory(settings: Settings) -> dict[str, int]:
    """Of each service and role, in MB."""
    return {name: sum(one.memory_info().rss for one in some) // 2**20 for name, some in _processes(settings)}


def processor_seconds(settings: Settings) -> dict[str, float]:
    return {name: sum(sum(one.cpu_times()[:2]) for one in some) for name, some in _processes(settings)}


def _processes(settings: Settings) -> Iterator[tuple[str, list[psutil.Process]]]:
    """Each service and role, with its helpers."""
    for name, pid in local.pids(settings).items():
        if name != SUPERVISOR:
            yield name, [process := psutil.Process(pid), *process.children()]


def event(kind: str, number: object, **fields: Any) -> Json:
    return {"type": kind, "id": f"{kind}-{number}", "at": datetime.now(UTC).isoformat(), **fields}


async def each_timed(call: Callable[[T], Awaitable[object]], inputs: Iterable[T]) -> list[float]:
    """Milliseconds, one call at a time."""
    took = []
    for one in inputs:
        started = time.perf_counter()
        await call(one)
        took.append((time.perf_counter() - started) * 1000)
    return took


def spread(milliseconds: list[float]) -> Json:
    return {"median_ms": float(np.median(milliseconds)), "p95_ms": float(np.percentile(milliseconds, 95))}
