"""Times talentloop with default settings, the bare services and the peer, on one deployment in one run.

    python -m benchmarks.speed --pool 10000 100000 1000000 --out figures.json

The pool grows from each size to the next. Run it on an idle machine.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import psutil
import uvloop
from opensearchpy import AsyncOpenSearch

from benchmarks.speed import floors, recall, report, searching, streaming, wide
from benchmarks.speed.work import Json, candidates, flat, say, searches
from talentloop.infra import local
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.process import interpreter
from talentloop.infra.settings import Settings, load_settings

WARM_UP, TIMED, TOGETHER = 300, 300, 500
FEEDBACK_EVENTS = 200_000


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pool", type=int, nargs="+", default=[100_000])
    parser.add_argument("--peer-pool", type=int, default=5000, help="0 leaves the peer out")
    parser.add_argument("--out", type=Path, help="every figure as JSON, and beside it a plot")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)
        home = load_settings({"home": Path(folder) / "home"}, {})
        try:
            figures = uvloop.run(
                measure(local.up(home, say), sorted(options.pool), options.peer_pool, options.out)
            )
        finally:
            local.down(home)
    print(report.table(figures))
    if options.out:
        report.plot(figures, options.out.with_suffix(".png"))


async def measure(settings: Settings, sizes: list[int], peer_pool: int, out: Path | None) -> Json:
    figures: Json = {"pools": {}}

    def note(part: Json, name: str, value: object) -> None:
        part[name] = value
        say(f"{name}: {json.dumps(value)}")
        if out:
            out.write_text(json.dumps(figures, indent=1))

    asked = searches(seed=1)
    # The targets that do not name a size are measured at 100,000, or as near as this run gets.
    main_size = figures["main_size"] = min(sizes, key=lambda size: abs(size - 100_000))
    async with opensearch.connect(settings, 300) as client, searching.api(settings) as api:
        bare = floors.Bare(client)
        interpreter.settle()  # or this client's own collections would count against the bare services
        for start, size in zip([0, *sizes], sizes, strict=False):
            say(f"Growing the pool to {size:,}")
            here = figures["pools"][str(size)] = {}
            note(here, "indexed_per_s", await streaming.ingest(settings, client, start, size))
            vectors = await recall.indexed_vectors(client, settings, size)
            await settled(client)
            note(here, "bare_indexed_per_s", await bare.index(start, size, vectors))
            await settled(client)
            await bare.retrieve(islice(asked, WARM_UP))
            await searching.throughput(api.search, islice(asked, WARM_UP))
            timed = list(islice(asked, TIMED))
            note(here, "http", await searching.latency(api.search, timed))
            note(here, "bare", await bare.retrieve(timed))
            note(here, "http_per_s", await searching.throughput(api.search, islice(asked, TOGETHER)))
            async with searching.topic(settings) as ask:
                note(here, "kafka_per_s", await searching.throughput(ask, islice(asked, TOGETHER)))
                note(here, "kafka", await searching.latency(ask, islice(asked, TIMED // 3)))
            note(here, "recall", await recall.recall(client, settings, vectors, timed[:50]))
            note(here, "memory_mb", memory(settings))
            note(here, "disk_kb_each", await disk(client, settings) / size / 1000)
            if size == main_size:
                async with searching.second_api(settings, "funnel.l2=0") as plain:
                    await searching.throughput(plain.search, islice(asked, WARM_UP))
                    note(figures, "without_l2", await searching.latency(plain.search, islice(asked, TIMED)))
                if peer_pool:
                    note(figures, "peer", await asyncio.to_thread(peer, settings, peer_pool, asked))
                note(figures, "wide", await wide.searches(settings, api, size, asked))
                note(figures, "freshness", await streaming.freshness(api, size))
                busy = await streaming.during_an_import(settings, client, api, size, islice(asked, 60))
                note(figures, "during_an_import", busy)
                note(figures, "commands_ms", await wide.commands(settings))
                note(
                    figures, "feedback_per_s", await streaming.feedback(settings, api, size, FEEDBACK_EVENTS)
                )
                note(figures, "idle_agent_per_s", floors.idle_agent(settings, FEEDBACK_EVENTS))
    return figures


async def settled(client: AsyncOpenSearch) -> None:
    """Waits for merges, so that one system's leftovers do not slow the other."""
    quiet = 0
    while quiet < 3:
        await asyncio.sleep(0.5)
        merges = (await client.indices.stats(metric="merge"))["_all"]["total"]["merges"]["current"]
        quiet = 0 if merges else quiet + 1


def memory(settings: Settings) -> Json:
    return {
        name: psutil.Process(pid).memory_info().rss // 2**20 for name, pid in local.pids(settings).items()
    }


async def disk(client: AsyncOpenSearch, settings: Settings) -> int:
    names = f"{settings.namespace}-search-*,{settings.namespace}-profiles"
    return (await client.indices.stats(index=names, metric="store"))["_all"]["primaries"]["store"][
        "size_in_bytes"
    ]


def peer(settings: Settings, pool: int, asked: Iterator[Json]) -> Json:
    work = {
        "opensearch": settings.opensearch.url,
        "index": "peer",
        "cache": str(settings.cache / "peer"),
        "people": [flat(candidate) for candidate in candidates(0, pool)],
        "searches": list(islice(asked, 300)),
    }
    command = [sys.executable, "-m", "uv", "run", "--quiet", "--script", Path(__file__).with_name("peer.py")]
    return json.loads(subprocess.check_output(command, input=json.dumps(work), text=True).splitlines()[-1])


if __name__ == "__main__":
    main()
