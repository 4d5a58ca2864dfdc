"""Carries `do_not_contact` to the other records with that e-mail or phone: a call to either reaches one person."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import permutations

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch import indexes
from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.infra.stores import Stores
from talentloop.infra.stores.ids import split
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import CandidatePatched, new_id
from talentloop.schemas.scope import Scope
from talentloop.serving.directory.duplicates import holders_of
from talentloop.serving.directory.people import Directory, Record
from talentloop.serving.profiles import identity
from talentloop.streams.indexing.writer import Indexer, Written

_BANNED = {"term": {"findable_until": date.min.toordinal()}}


async def carry(written: Written, stores: Stores, indexer: Indexer) -> Written:
    """Marks whoever shares a contact with a banned person, and returns `written` without them. Safe to repeat.

    A record that states `do_not_contact: false` is left alone. One request, where nobody is concerned.
    """
    keys: dict[str, set[str]] = defaultdict(set)
    banned: dict[str, set[str]] = defaultdict(set)
    for one in written.indexed:
        contacts = [key for key in one.document[identity.SHARED] if key[0] in "ep"]  # e-mails and phones
        stated = one.profile.candidate and one.profile.candidate.do_not_contact
        if contacts and stated is not False:
            (banned if stated else keys)[one.profile.tenant].update(contacts)
    if not (written.encoder and (keys or banned)):
        return written
    index = indexes.live(stores.settings, written.encoder.id)
    for tenant, held in await _held_by_the_banned(set().union(*keys.values()), index, stores):
        banned[tenant] |= keys[tenant].intersection(held)
    if not any(banned.values()):
        return written
    # Of a ban and a newcomer that are written at once, whichever looks second sees the other.
    await opensearch.refresh(stores.client, index)
    patches = []
    for tenant in filter(banned.get, banned):
        theirs = stores.within(Scope(tenant))
        directory = Directory.of(SearchIndex(stores.client, index, theirs.scope), theirs)
        groups = await holders_of(banned[tenant], directory)
        records = await directory.records(key for ids in groups for key in ids)
        reached = {one.ref: one for ids in groups for one in _reached([*map(records.get, ids)])}
        patches += [(_mark(one, tenant), None) for one in reached.values()]
    if not patches:
        return written
    marked = (await stores.profiles.apply(patches)).profiles
    await indexer.apply(marked)
    gone = {one.key for one in marked}
    return written._replace(indexed=[one for one in written.indexed if one.profile.key not in gone])


async def _held_by_the_banned(keys: set[str], index: str, stores: Stores) -> list[tuple[str, list[str]]]:
    """The tenant and the keys of each banned person who has one of these."""
    if not keys:
        return []
    query = {"bool": {"filter": [_BANNED, {"terms": {identity.SHARED: list(keys)}}]}}
    body = {"query": query, "size": 10_000, "_source": False, "docvalue_fields": [identity.SHARED]}
    answer = await stores.client.search(index=index, body=body, preference=opensearch.PRIMARIES)
    hits = opensearch.whole(answer)["hits"]["hits"]
    return [(split(hit["_id"])[0], hit["fields"][identity.SHARED]) for hit in hits]


def _reached(group: list[Record | None]) -> Iterator[Record]:
    for one, other in permutations(filter(None, group), 2):
        is_open = one.person.do_not_contact and other.person.do_not_contact is None
        if is_open and {"email", "phone"}.intersection(identity.likeness(one.person, other.person)):
            yield other


def _mark(record: Record, tenant: str) -> CandidatePatched:
    """Dated as the record is, so that whatever its sender states later wins."""
    patch = Candidate(id=record.person.id, do_not_contact=True)
    return CandidatePatched(
        type="candidate.patched", id=new_id(), at=record.updated_at, tenant=tenant, candidate=patch
    )
