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
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

from kafka import KafkaAdminClient

from talentloop.infra.clients import Clients
from talentloop.infra.kafka.connection import client_config
from talentloop.infra.opensearch import indexes
from talentloop.infra.settings import load_settings
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import CandidateUpserted
from talentloop.schemas.filters import Filters
from talentloop.schemas.response import SearchResponse
from talentloop.schemas.scope import Scope
from talentloop.schemas.search import Search
from talentloop.serving.search.engine import Engine
from talentloop.streams.agents import Agents
from talentloop.streams.indexing.lifecycle import Lifecycle
from talentloop.streams.indexing.writer import Indexer
from talentloop.streams.outcomes.projector import OutcomeProjector

DEPTH = 20
BATCH = 200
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


@asynccontextmanager
async def engines(people: list[Candidate]) -> AsyncIterator[dict[str, Engine]]:
    """The default engine and one without L2, over these people, in a namespace that is removed afterwards."""
    own = {
        "namespace": f"quality_{uuid.uuid4().hex[:8]}",
        "funnel.deadline_ms": 60_000,
        "funnel.l2_timeout_ms": 60_000,
    }
    async with (
        Clients(load_settings(own)) as clients,
        Clients(load_settings(own | {"funnel.l2": 0})) as others,
        Engine(clients) as engine,
        Engine(others) as plain,
    ):
        try:
            await load(clients, people)
            yield {"talentloop": engine, "without L2": plain}
        finally:
            await remove(clients)


async def load(clients: Clients, people: list[Candidate]) -> None:
    now, settings, stores = datetime.now(UTC), clients.settings, clients.stores(Scope())
    events = [
        CandidateUpserted(type="candidate.upserted", id=one.id, at=now, candidate=one) for one in people
    ]
    indexer, projector = (
        Indexer(clients.opensearch, settings),
        OutcomeProjector(stores, clients.redis, settings),
    )
    await Lifecycle(clients.opensearch, settings).build()
    await projector.rebuild()
    handle = Agents(stores, indexer, projector, settings).by_topic()[settings.topics.candidates]
    for start in range(0, len(events), BATCH):
        await handle([(event, None) for event in events[start : start + BATCH]])
    await indexes.refresh(clients.opensearch, settings)


async def remove(clients: Clients) -> None:
    ours = clients.settings.namespace
    await clients.opensearch.indices.delete(index=f"{ours}*")
    async for key in clients.redis.scan_iter(f"{ours}*", count=10_000):
        await clients.redis.unlink(key)
    admin = KafkaAdminClient(**client_config(clients.settings))
    admin.delete_topics([topic for topic in admin.list_topics() if topic.startswith(ours)])
    admin.close()


async def answer(engine: Engine, search: Search) -> SearchResponse:
    response = await engine.search(search, Scope())
    if "l2" in response.degraded or "vector" in response.degraded:
        raise SystemExit(f"A search ran without {response.degraded}. Try again on a quieter machine.")
    return response


def report(name: str, system: str, found: list[list[str]], searches: list[Judged]) -> None:
    """The mean, and that of each half of the queries: choose on the even half, and check on the odd one."""
    scores = [
        ndcg([key in relevant for key in ids], len(relevant))
        for ids, (_, relevant) in zip(found, searches, strict=True)
    ]
    parts = {"ndcg@20": scores, "even": scores[::2], "odd": scores[1::2]}
    figures = {part: round(fmean(values), 3) for part, values in parts.items()}
    print(json.dumps({"query": name, "system": system, **figures, "queries": len(scores)}), flush=True)


async def run(people: list[Candidate], tasks: dict[str, list[Judged]]) -> None:
    async with engines(people) as systems:
        for name, searches in tasks.items():
            for system, engine in systems.items():
                answers = [await answer(engine, search) for search, _ in searches]
                report(
                    name, system, [[one.candidate_id for one in each.results] for each in answers], searches
                )


def run_textbook(people: list[Candidate], tasks: dict[str, list[Judged]]) -> None:
    """A whole résumé leaves the cross-encoder no room for the person, so those queries stop at fusion."""
    from textbook import Textbook

    textbook = Textbook(people, load_settings().cache)
    for name in ("category name", "job_description"):
        found = [
            textbook.search(search.text)
            if search.text
            else textbook.search(
                search.job_description or "",
                rerank=False,
                without=search.filters.exclude_ids[0] if search.filters else None,
            )
            for search, _ in tasks[name]
        ]
        for stage in found[0]:
            report(name, f"textbook: {stage}", [each[stage] for each in found], tasks[name])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, help="Use every n-th résumé as a query.")
    parser.add_argument(
        "--only", choices=["resumes", "titles", "textbook"], help="The textbook funnel needs PyTorch."
    )
    arguments = parser.parse_args()
    pool = resumes(arguments.data / "resumes", arguments.every)
    if arguments.only in (None, "resumes"):
        asyncio.run(run(*pool))
    for language in ("en", "de", "es", "zh") if arguments.only in (None, "titles") else ():
        asyncio.run(run(*titles(arguments.data / "titles" / language)))
    if arguments.only in (None, "textbook"):
        run_textbook(*pool)
