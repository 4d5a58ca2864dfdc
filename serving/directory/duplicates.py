"""Records that seem to be one person, and what merging two of them takes."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Sequence
from datetime import datetime
from itertools import combinations
from typing import Any, NamedTuple, get_args

from talentloop.infra.opensearch.client import chunks
from talentloop.infra.opensearch.search_index import FEW_PEOPLE
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import CandidateEvent, CandidateMerged, CandidatePatched, new_id
from talentloop.serving.directory.people import Directory, Record
from talentloop.serving.profiles import identity
from talentloop.serving.profiles.identity import Likeness

LARGEST_GROUP = 20
"""A key that more people share is an agency's address or a template, and makes no duplicates."""
SECONDS = 5
_KEYS_AT_ONCE = 50_000
_KEYS_OF_A_PERSON = 10
_SHARED_KEYS = 2_000
_CHECKED_AT_ONCE = 100
_Pair = tuple[Record, Record]


class Group(NamedTuple):
    same: list[Likeness]
    records: list[Record]
    """The first two are flagged as a pair."""


async def duplicates_of(own: Record, directory: Directory) -> list[tuple[Record, list[Likeness]]]:
    keys = identity.shared_keys(own.person)
    holders = await asyncio.gather(
        *(directory.ids([{"term": {identity.SHARED: key}}], LARGEST_GROUP + 1) for key in keys)
    )
    ids = [key for some in holders if len(some) <= LARGEST_GROUP for key in some if key != own.person.id]
    pairs = await _undismissed([(own, other) for other in (await directory.records(ids)).values()], directory)
    found = await asyncio.to_thread(
        lambda: [(other, identity.likeness(own.person, other.person)) for _, other in pairs]
    )
    return sorted(((other, same) for other, same in found if same), key=lambda one: -len(one[1]))


async def groups(directory: Directory, size: int) -> tuple[list[Group], bool]:
    """Up to `size` groups, those with one address first, and whether there may be more."""
    deadline = time.monotonic() + SECONDS
    found: list[Group] = []
    checked: set[tuple[str, ...]] = set()
    more = False
    async for proposed, cut_short in _proposed(directory):
        more |= cut_short
        named = dict.fromkeys(pair for ids in proposed for pair in combinations(sorted(ids), 2))
        for some in chunks([pair for pair in named if pair not in checked], size + 1):
            held = await directory.records(key for pair in some for key in pair)
            pairs = [(held[one], held[other]) for one, other in some if one in held and other in held]
            found = await asyncio.to_thread(_joined, found, await _undismissed(pairs, directory))
            if len(found) > size or (time.monotonic() > deadline and len(named) > size):
                return found[:size], True
        checked.update(named)
        if time.monotonic() > deadline:
            return found, True
    return found, more


async def _undismissed(pairs: list[_Pair], directory: Directory) -> list[_Pair]:
    distinct = await directory.stores.distinct.among(frozenset((a.ref, b.ref)) for a, b in pairs)
    return [(a, b) for a, b in pairs if frozenset((a.ref, b.ref)) not in distinct]


def _joined(found: list[Group], pairs: list[_Pair]) -> list[Group]:
    """Each pair that is alike joins the groups that its two are in."""
    for pair in pairs:
        if same := identity.likeness(pair[0].person, pair[1].person):
            refs = {one.ref for one in pair}
            touched = [group for group in found if any(one.ref in refs for one in group.records)]
            members = {one.ref: one for some in (*(g.records for g in touched), pair) for one in some}
            reasons = {*same, *(reason for group in touched for reason in group.same)}
            joined = Group([one for one in get_args(Likeness) if one in reasons], list(members.values()))
            at = found.index(touched[0]) if touched else len(found)
            found = [*found[:at], joined, *(group for group in found[at:] if group not in touched)]
    return found


async def holders_of(keys: Collection[str], directory: Directory) -> list[frozenset[str]]:
    """For each of these keys that several people share, and not too many, their ids."""
    wanted = sorted(keys)
    terms = {"field": identity.SHARED, "include": wanted, "size": len(wanted), "execution_hint": "map"}
    answer = await directory.index.search(
        [{"terms": {identity.SHARED: wanted}}], aggs={"keys": {"terms": terms}}
    )
    buckets = answer["aggregations"]["keys"]["buckets"]
    shared = [bucket["key"] for bucket in buckets if 1 < bucket["doc_count"] <= LARGEST_GROUP]
    return [ids for some in chunks(shared, _CHECKED_AT_ONCE) for ids in await _sharing(directory, some)]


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
    if people <= FEW_PEOPLE:  # By default OpenSearch first builds ordinals for the keys of every tenant.
        terms["execution_hint"] = "map"
    if pool["_shards"]["total"] == 1:
        rounds = [terms | {"shard_min_doc_count": 2}]
    else:
        # Two records may lie in two shards, so each shard must report all its keys, a part at a time.
        parts = people * _KEYS_OF_A_PERSON // _KEYS_AT_ONCE + 1
        every = terms | {"shard_size": 2 * _KEYS_AT_ONCE}
        rounds = [every | {"include": {"partition": part, "num_partitions": parts}} for part in range(parts)]
    for asked in rounds:
        # Any `terminate_after` has a shard searched in one piece. In slices, each drops keys before they are counted.
        answer = await index.search([], aggs={"keys": {"terms": asked}}, terminate_after=2**31 - 1)
        buckets = answer["aggregations"]["keys"]["buckets"]
        keys = [bucket["key"] for bucket in buckets if bucket["doc_count"] <= LARGEST_GROUP]
        for some in list(chunks(keys, _CHECKED_AT_ONCE)) or [[]]:
            yield await _sharing(directory, some) if some else [], len(buckets) == _SHARED_KEYS


async def _sharing(directory: Directory, keys: Sequence[str]) -> list[frozenset[str]]:
    """For each key, the ids of those who have it."""
    body = {
        "size": len(keys) * LARGEST_GROUP,
        "stored_fields": "_none_",
        "docvalue_fields": ["id", identity.SHARED],
    }
    answer = await directory.index.search([{"terms": {identity.SHARED: keys}}], **body)
    holders = defaultdict(list)
    for hit in answer.get("hits", {}).get("hits", []):
        for key in hit["fields"][identity.SHARED]:
            holders[key].append(hit["fields"]["id"][0])
    return [frozenset(holders[key]) for key in keys]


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
