"""Records that seem to be one person, and what merging two of them takes."""

import asyncio
import time
from collections.abc import AsyncIterator
from datetime import datetime
from itertools import combinations
from typing import Any, NamedTuple, get_args

from talentloop.infra.opensearch.client import chunks
from talentloop.infra.opensearch.search_index import FEW_PEOPLE
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import CandidateEvent, CandidateMerged, CandidatePatched, new_id
from talentloop.serving.directory.people import Directory
from talentloop.serving.profiles import identity
from talentloop.serving.profiles.identity import Likeness

LARGEST_GROUP = 20
"""A key that more people share is an agency's address or a template, and makes no duplicates."""
SECONDS = 5
_KEYS_AT_ONCE = 50_000
_KEYS_OF_A_PERSON = 10
_SHARED_KEYS = 2_000
_CHECKED_AT_ONCE = 100


class Group(NamedTuple):
    same: list[Likeness]
    people: list[Candidate]


async def duplicates_of(person: Candidate, directory: Directory) -> list[tuple[Candidate, list[Likeness]]]:
    """`person` is a completed profile."""
    keys = identity.shared_keys(person)
    sharing = await asyncio.gather(
        *(directory.ids([{"term": {identity.SHARED: key}}], LARGEST_GROUP + 1) for key in keys)
    )
    ids = [key for some in sharing if len(some) <= LARGEST_GROUP for key in some if key != person.id]
    others = (await directory.people(ids)).values()
    found = await asyncio.to_thread(lambda: [(other, identity.likeness(person, other)) for other in others])
    return sorted(((other, same) for other, same in found if same), key=lambda one: -len(one[1]))


async def groups(directory: Directory, size: int) -> tuple[list[Group], bool]:
    """Up to `size` groups, those with one address first, and whether there may be more."""
    deadline = time.monotonic() + SECONDS
    found: list[Group] = []
    checked: set[frozenset[str]] = set()
    more = False
    async for proposed, cut_short in _proposed(directory):
        more |= cut_short
        fresh = [ids for ids in dict.fromkeys(proposed) if ids not in checked]
        checked.update(fresh)
        people = await directory.people(key for ids in fresh for key in sorted(ids))
        for ids in fresh:
            # A pair is quick to check, so a busy machine leaves none out.
            if len(ids) == 2 or time.monotonic() < deadline:
                found = await asyncio.to_thread(
                    _joined, found, [people[key] for key in sorted(ids & people.keys())]
                )
        if len(found) > size or time.monotonic() > deadline:
            return found[:size], True
    return found, more


def _joined(found: list[Group], people: list[Candidate]) -> list[Group]:
    """Each pair that is alike joins the groups that its two are in."""
    for pair in combinations(people, 2):
        if same := identity.likeness(*pair):
            members = {one.id: one for one in pair}
            touched = [group for group in found if any(one.id in members for one in group.people)]
            members = {one.id: one for group in touched for one in group.people} | members
            reasons = {*same, *(reason for group in touched for reason in group.same)}
            joined = Group([one for one in get_args(Likeness) if one in reasons], list(members.values()))
            at = found.index(touched[0]) if touched else len(found)
            found = [*found[:at], joined, *(group for group in found[at:] if group not in touched)]
    return found


async def _proposed(directory: Directory) -> AsyncIterator[tuple[list[frozenset[str]], bool]]:
    """The ids that share each key, some keys at a time, and whether keys were left out."""
    index = directory.index
    pool = await index.search([], track_total_hits=True)
    people = pool["hits"]["total"]["value"]
    terms: dict[str, Any] = {
        "field": identity.SHARED,
        "min_doc_count": 2,
        "order": {"_key": "asc"},
        "size": _SHARED_KEYS,
    }
    if people <= FEW_PEOPLE:  # The usual way first numbers the keys of every tenant.
        terms["execution_hint"] = "map"
    if pool["_shards"]["total"] == 1:
        rounds = [terms | {"shard_min_doc_count": 2}]
    else:
        # Two records may lie in two shards, so each shard must report all its keys, a part at a time.
        parts = people * _KEYS_OF_A_PERSON // _KEYS_AT_ONCE + 1
        every = terms | {"shard_size": 2 * _KEYS_AT_ONCE}
        rounds = [every | {"include": {"partition": part, "num_partitions": parts}} for part in range(parts)]
    for asked in rounds:
        buckets = (await index.search([], aggs={"keys": {"terms": asked}}))["aggregations"]["keys"]["buckets"]
        keys = [bucket["key"] for bucket in buckets if bucket["doc_count"] <= LARGEST_GROUP]
        for some in list(chunks(keys, _CHECKED_AT_ONCE)) or [[]]:
            yield await _sharing(directory, list(some)) if some else [], len(buckets) == _SHARED_KEYS


async def _sharing(directory: Directory, keys: list[str]) -> list[frozenset[str]]:
    body = {
        "size": len(keys) * LARGEST_GROUP,
        "stored_fields": "_none_",
        "docvalue_fields": ["id", identity.SHARED],
    }
    answer = await directory.index.search([{"terms": {identity.SHARED: keys}}], **body)
    hits = [hit["fields"] for hit in answer.get("hits", {}).get("hits", [])]
    return [frozenset(hit["id"][0] for hit in hits if key in hit[identity.SHARED]) for key in keys]


def merging(leaving: Candidate, staying: Candidate, at: datetime) -> list[CandidateEvent]:
    """Of two profiles as they were sent. The one that stays gains what it lacks, and any ban on contact."""
    given, held = (one.model_dump(exclude_defaults=True) for one in (leaving, staying))
    gained = {field: value for field, value in given.items() if field not in held}
    for field in ("emails", "phones"):
        if field in given and field in held:
            gained[field] = list(dict.fromkeys(held[field] + given[field]))
    if leaving.attributes:
        gained["attributes"] = {
            k: v for k, v in leaving.attributes.items() if k not in (staying.attributes or {})
        }
    if leaving.do_not_contact:
        gained["do_not_contact"] = True
    gained = {field: value for field, value in gained.items() if value}
    patch = Candidate.model_validate({"id": staying.id, **gained})
    return [
        *(
            [CandidatePatched(type="candidate.patched", id=new_id(), at=at, candidate=patch)]
            if gained
            else []
        ),
        CandidateMerged(
            type="candidate.merged", id=new_id(), at=at, candidate_id=leaving.id, into=staying.id
        ),
    ]
