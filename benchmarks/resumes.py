"""Search quality on real résumés, with default settings and no feedback.

    talentloop up --detach
    python benchmarks/resumes.py FOLDER

FOLDER holds resumes.jsonl (candidates) and categories.tsv (id, category). A result is relevant when it has the
query's category. The résumés go into a namespace of their own, which is removed afterwards.
"""

import argparse
import asyncio
import csv
import json
import math
import uuid
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

from kafka import KafkaAdminClient

from talentloop.infra import kafka, search_index
from talentloop.infra.settings import Settings, load_settings
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import CandidateUpserted
from talentloop.schemas.filters import Filters
from talentloop.schemas.search import Search
from talentloop.serving.engine import Engine
from talentloop.serving.indexing import Indexer
from talentloop.serving.tally import Tally

DEPTH = 20
Judged = tuple[Search, str, int]
"""A search, the category that is relevant, and how many people of it can be found."""


def read(folder: Path) -> tuple[list[Candidate], dict[str, str]]:
    with (folder / "resumes.jsonl").open(encoding="utf-8") as file:
        people = [Candidate.model_validate_json(line) for line in file]
    with (folder / "categories.tsv").open(encoding="utf-8") as file:
        return people, {row["id"]: row["category"] for row in csv.DictReader(file, delimiter="\t")}


def tasks(people: list[Candidate], categories: dict[str, str], every: int) -> dict[str, list[Judged]]:
    sizes = Counter(categories.values())
    asking = [(one, categories[one.id], sizes[categories[one.id]] - 1) for one in people[::every]]
    return {
        "category name": [
            (Search(text=name.replace("-", " ").lower()), name, size) for name, size in sorted(sizes.items())
        ],
        "like": [(Search(like=[one.id]), name, size) for one, name, size in asking],
        "job_description": [
            (Search(job_description=one.summary, filters=Filters(exclude_ids=[one.id])), name, size)
            for one, name, size in asking
        ],
    }


def ndcg(relevant: list[bool], findable: int) -> float:
    gains = [1 / math.log2(rank + 2) for rank in range(DEPTH)]
    return sum(gain for gain, hit in zip(gains, relevant, strict=False) if hit) / sum(gains[:findable])


async def load(engine: Engine, people: list[Candidate]) -> None:
    now = datetime.now(UTC)
    events = [
        CandidateUpserted(type="candidate.upserted", id=one.id, at=now, candidate=one) for one in people
    ]
    indexer = Indexer(engine.client, engine.settings)
    await indexer.ensure()
    await indexer.apply((await engine.stores.profiles.apply((event, None) for event in events)).profiles)
    await search_index.refresh(engine.client, engine.settings)
    await Tally(engine.stores, engine.redis, engine.settings).rebuild()


async def measure(engine: Engine, searches: list[Judged], categories: dict[str, str]) -> dict[str, float]:
    """The mean, and that of each half of the queries: choose on the even half, and check on the odd one."""
    scores = []
    for search, category, findable in searches:
        response = await engine.search(search)
        if "l2" in response.degraded or "vector" in response.degraded:
            raise SystemExit(f"A search ran without {response.degraded}. Try again on a quieter machine.")
        scores.append(ndcg([categories[one.candidate_id] == category for one in response.results], findable))
    parts = {"ndcg@20": scores, "even": scores[::2], "odd": scores[1::2]}
    return {name: round(fmean(part), 3) for name, part in parts.items()} | {"queries": len(scores)}


async def remove(engine: Engine) -> None:
    ours = engine.settings.namespace
    await engine.client.indices.delete(index=f"{ours}*")
    async for key in engine.redis.scan_iter(f"{ours}*", count=10_000):
        await engine.redis.unlink(key)
    admin = KafkaAdminClient(**kafka.client_config(engine.settings))
    admin.delete_topics([topic for topic in admin.list_topics() if topic.startswith(ours)])
    admin.close()


async def run(settings: Settings, without_l2: Settings, folder: Path, every: int) -> None:
    people, categories = read(folder)
    async with Engine(settings) as engine, Engine(without_l2) as plain:
        try:
            await load(engine, people)
            for name, searches in tasks(people, categories, every).items():
                for l2, searcher in ((True, engine), (False, plain)):
                    figures = await measure(searcher, searches, categories)
                    print(json.dumps({"query": name, "l2": l2, **figures}), flush=True)
        finally:
            await remove(engine)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="Use every n-th résumé as a query.")
    arguments = parser.parse_args()
    own = {"namespace": f"resumes_{uuid.uuid4().hex[:8]}"}
    asyncio.run(
        run(load_settings(own), load_settings(own | {"funnel.l2": 0}), arguments.folder, arguments.every)
    )
