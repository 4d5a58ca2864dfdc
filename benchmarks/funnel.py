"""Search quality on real résumés and titles, with default settings and no feedback, with and without L2.

    talentloop up --detach
    python benchmarks/funnel.py DATA

DATA holds resumes/ (resumes.jsonl, and categories.tsv with id and category) and titles/ (TalentCLEF's sets).
Each pool goes into a namespace of its own, which is removed afterwards.
"""

import argparse
import asyncio
import json
import math
import uuid
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

from kafka import KafkaAdminClient

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.opensearch import search_index
from talentloop.infra.settings import load_settings
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import CandidateUpserted
from talentloop.schemas.filters import Filters
from talentloop.schemas.search import Search
from talentloop.serving.search.engine import Engine
from talentloop.streams.indexing.writer import Indexer
from talentloop.streams.outcomes.projector import OutcomeProjector

DEPTH = 20
Judged = tuple[Search, set[str]]
"""A search, and the people who are relevant to it."""
Pool = tuple[list[Candidate], dict[str, list[Judged]]]


def resumes(folder: Path, every: int) -> Pool:
    """A result is relevant when it has the query's category."""
    with (folder / "resumes.jsonl").open(encoding="utf-8") as file:
        people = [Candidate.model_validate_json(line) for line in file]
    category, members = dict(rows(folder / "categories.tsv")[1:]), defaultdict(set)
    for key, name in category.items():
        members[name].add(key)
    asking = [(one, members[category[one.id]] - {one.id}) for one in people[::every]]
    return people, {
        "category name": [
            (Search(text=name.replace("-", " ").lower()), keys) for name, keys in sorted(members.items())
        ],
        "like": [(Search(like=[one.id]), keys) for one, keys in asking],
        "job_description": [
            (Search(job_description=one.summary, filters=Filters(exclude_ids=[one.id])), keys)
            for one, keys in asking
        ],
    }


def titles(folder: Path) -> Pool:
    """Each title of the corpus is a profile that holds nothing else."""
    people = [Candidate(id=key, title=title) for key, title in rows(folder / "corpus_elements")[1:]]
    relevant = defaultdict(set)
    for query, _, key, _ in rows(folder / "qrels.tsv"):
        relevant[query].add(key)
    searches = [(Search(text=text), relevant[query]) for query, text in rows(folder / "queries")[1:]]
    return people, {f"titles, {folder.name}": searches}


def rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]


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
    await OutcomeProjector(engine.stores, engine.redis, engine.settings).rebuild()


async def measure(engine: Engine, searches: list[Judged]) -> dict[str, float]:
    """The mean, and that of each half of the queries: choose on the even half, and check on the odd one."""
    scores = []
    for search, relevant in searches:
        response = await engine.search(search)
        if "l2" in response.degraded or "vector" in response.degraded:
            raise SystemExit(f"A search ran without {response.degraded}. Try again on a quieter machine.")
        scores.append(ndcg([one.candidate_id in relevant for one in response.results], len(relevant)))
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


async def run(people: list[Candidate], tasks: dict[str, list[Judged]]) -> None:
    own = {"namespace": f"quality_{uuid.uuid4().hex[:8]}"}
    async with Engine(load_settings(own)) as engine, Engine(load_settings(own | {"funnel.l2": 0})) as plain:
        try:
            await load(engine, people)
            for name, searches in tasks.items():
                for l2, searcher in ((True, engine), (False, plain)):
                    figures = await measure(searcher, searches)
                    print(json.dumps({"query": name, "l2": l2, **figures}), flush=True)
        finally:
            await remove(engine)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, help="Use every n-th résumé as a query.")
    arguments = parser.parse_args()
    asyncio.run(run(*resumes(arguments.data / "resumes", arguments.every)))
    for language in ("en", "de", "es", "zh"):
        asyncio.run(run(*titles(arguments.data / "titles" / language)))
