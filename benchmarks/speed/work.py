"""The generated people and searches that every system gets, and how times are summed up."""

import random
import sys
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, TypeVar

import numpy as np

from talentloop.retrain.simulation.pool import openings, people

T = TypeVar("T")
Json = dict[str, Any]


def say(message: str) -> None:
    print(f"{datetime.now(UTC):%H:%M:%S} {message}", file=sys.stderr, flush=True)


def candidates(start: int, stop: int) -> Iterator[Json]:
    """With two attributes, for filters that pass 10% and 0.1%."""
    for number, person in enumerate(people(stop - start, start=start), start):
        yield person.candidate | {"attributes": {"of_10": number % 10, "of_1000": number % 1000}}


def flat(candidate: Json) -> Json:
    """A person as the bare index and the peer take them."""
    jobs = (f"{job['title']} at {job['company']}" for job in candidate["experience"])
    return {
        "id": candidate["id"],
        "text": ". ".join([candidate["title"], ", ".join(candidate["skills"]), candidate["summary"], *jobs]),
        "country": candidate["location"]["country"],
        "years": candidate["years_experience"],
    }


def searches(seed: int) -> Iterator[Json]:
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


def event(kind: str, number: object, **fields: Any) -> Json:
    return {"type": kind, "id": f"{kind}-{number}", "at": datetime.now(UTC).isoformat(), **fields}


async def each_timed(call: Callable[[T], Awaitable[object]], inputs: Iterable[T]) -> Json:
    """One call at a time."""
    took = []
    for one in inputs:
        started = time.perf_counter()
        await call(one)
        took.append((time.perf_counter() - started) * 1000)
    return spread(took)


def spread(milliseconds: list[float]) -> Json:
    return {"median_ms": float(np.median(milliseconds)), "p95_ms": float(np.percentile(milliseconds, 95))}
