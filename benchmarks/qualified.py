"""Whether the people who qualify come first, with default settings and no feedback, beside the textbook funnel.

    talentloop up --detach
    python benchmarks/qualified.py DATA

DATA holds resumes/resumes.jsonl, reqs/reqs.jsonl, reqs/credentials.jsonl and jobs/postings.jsonl. A req is one job,
written as a sentence and as a description, with the ids of those who qualify. `qualified.jsonl` has more reqs on
the same résumés, model-written and model-labelled, in a part for tuning and a part for testing.
"""

import argparse
import asyncio
import json
from collections.abc import Iterator
from itertools import filterfalse
from pathlib import Path
from statistics import fmean, median
from typing import Any

from funnel import answer, engines, resumes

from talentloop.infra.settings import load_settings
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.filters import Filters
from talentloop.schemas.result import Result
from talentloop.schemas.search import Search
from talentloop.serving.search.engine import Engine

TOP = 10
LICENCES = ("CPA", "RN", "PMP")
"""Those whose every mention is labelled. The file's other rows are single spellings of a skill."""
Req = dict[str, Any]


def lines(path: Path) -> list[Req]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def parts(data: Path) -> dict[str, list[Req]]:
    postings = lines(data / "jobs" / "postings.jsonl")
    found: dict[str, list[Req]] = {"reqs": lines(data / "reqs" / "reqs.jsonl")}
    for req in lines(Path(__file__).with_suffix(".jsonl")):
        if "posting" in req:
            req["job_description"] = "{title}\n{description}".format(**postings[req["posting"]])
        found.setdefault(req["part"], []).append(req)
    return found


def asked(reqs: list[Req]) -> Iterator[tuple[str, list[Req]]]:
    for form in ("sentence", "job_description"):
        if having := [req for req in reqs if form in req]:
            yield form, having


def is_even(key: str) -> bool:
    """Whether L2's weights were fitted on this résumé."""
    return key[-1] in "02468"


def share(ids: list[str], req: Req) -> float:
    """Of the places in the top ten that qualified people could take."""
    return len(set(ids[:TOP]) & set(req["qualified"])) / min(TOP, len(req["qualified"]))


def say(**figures: Any) -> None:
    print(
        json.dumps({name: round(v, 3) if isinstance(v, float) else v for name, v in figures.items()}),
        flush=True,
    )


def is_proven(result: Result) -> Iterator[bool]:
    """For each tick: whether it has marked words, and the result's evidence marks them too."""
    marked = [(one.field, one.text[start:end]) for one in result.evidence for start, end in one.spans]
    for tick in (one for one in result.criteria if one.met and one.need != "exclude"):
        proof = tick.proof
        words = proof.text[slice(*proof.spans[0])] if proof else ""
        yield bool(proof and words) and any(words in text for _, text in marked)


async def everyone(engine: Engine, search: Search) -> set[str]:
    response = await answer(engine, search.model_copy(update={"size": 100}))
    found = {one.candidate_id for one in response.results}
    while response.cursor:
        response = await answer(engine, Search(cursor=response.cursor, size=100))
        found |= {one.candidate_id for one in response.results}
    return found


async def top_tens(systems: dict[str, Engine], part: str, reqs: list[Req], show: bool) -> None:
    proven: list[bool] = []
    for form, having in asked(reqs):
        for system, engine in systems.items():
            shares, l2_ms = [], []
            for req in having:
                search = Search.model_validate(
                    {"text" if form == "sentence" else form: req[form], "size": TOP}
                )
                response = await answer(engine, search)
                shares.append(share([one.candidate_id for one in response.results], req))
                l2_ms.append(response.timings_ms.get("l2", 0.0))
                proven += [shown for one in response.results for shown in is_proven(one)]
                if show and system == "talentloop":
                    counts = f"{response.qualified} counted, {len(req['qualified'])} labelled"
                    print(f"\n{req['req']}, {form}: {shares[-1]:.2f}; {counts}")
                    for one in response.results:
                        print(
                            "  +" if one.candidate_id in req["qualified"] else "  -",
                            one.candidate_id,
                            one.profile.title,
                            "|",
                            one.reason,
                        )
            say(
                part=part,
                form=form,
                system=system,
                qualified_share=fmean(shares),
                reqs=len(shares),
                l2_ms=median(l2_ms),
            )
    say(part=part, ticks=len(proven), proven=fmean(proven))


async def filters(engine: Engine, reqs: list[Req], labels: list[Req]) -> None:
    strings = [req for req in reqs if "boolean" in req]
    returned = [
        len(await everyone(engine, Search(text=req["boolean"])) & set(req["qualified"])) for req in strings
    ]
    say(boolean_strings_return=sum(returned) / sum(len(req["qualified"]) for req in strings))
    spellings = [one for one in labels if one["skill"] not in LICENCES]
    having = {
        name: await everyone(engine, Search(filters=Filters(skills=[name])))
        for name in {one["skill"] for one in spellings}
    }
    say(
        spellings=len(spellings),
        right=sum((one["id"] in having[one["skill"]]) == one["holds"] for one in spellings),
    )
    labels = [one for one in labels if one["skill"] in LICENCES]
    for field in ("certificates", "skills"):
        passing = {
            (name, key)
            for name in LICENCES
            for key in await everyone(engine, Search(filters=Filters.model_validate({field: [name]})))
        }
        holders = {(one["skill"], one["id"]) for one in labels if one["holds"]}
        right = len(passing & holders)
        say(
            filter=field,
            passed=len(passing),
            right=right / len(passing),
            holders_who_pass=right / len(holders),
        )


async def run(people: list[Candidate], reqs: dict[str, list[Req]], labels: list[Req], show: bool) -> None:
    async with engines(people) as systems:
        for part, its in reqs.items():
            await top_tens(systems, part, its, show)
        if "reqs" in reqs:
            await filters(systems["talentloop"], reqs["reqs"], labels)


def run_textbook(people: list[Candidate], reqs: dict[str, list[Req]]) -> None:
    from textbook import Textbook

    textbook = Textbook(people, load_settings().cache)
    for part, its in reqs.items():
        for form, having in asked(its):
            found = [textbook.search(req[form]) for req in having]
            for stage in ("fused", "reranked"):
                shares = [share(each[stage], req) for each, req in zip(found, having, strict=True)]
                say(part=part, form=form, system=f"textbook: {stage}", qualified_share=fmean(shares))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", action="append", choices=["reqs", "tuning", "test", "postings"])
    parser.add_argument(
        "--only", choices=["talentloop", "textbook"], help="The textbook funnel needs PyTorch."
    )
    parser.add_argument("--show", action="store_true", help="Print each top ten, with its reasons.")
    parser.add_argument("--odd", action="store_true", help="Only the résumés that nothing was fitted on.")
    arguments = parser.parse_args()
    pool, _ = resumes(arguments.data / "resumes", 1)
    chosen = {part: its for part, its in parts(arguments.data).items() if part in (arguments.part or [part])}
    held = lines(arguments.data / "reqs" / "credentials.jsonl")
    if arguments.odd:
        pool, held = (
            [one for one in pool if not is_even(one.id)],
            [one for one in held if not is_even(one["id"])],
        )
        for its in chosen.values():
            odd = [req | {"qualified": list(filterfalse(is_even, req["qualified"]))} for req in its]
            its[:] = [req for req in odd if req["qualified"]]
    if arguments.only != "textbook":
        asyncio.run(run(pool, chosen, held, arguments.show))
    if arguments.only != "talentloop":
        run_textbook(pool, chosen)
