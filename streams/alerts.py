"""Checks each new or changed profile against its tenant's saved searches, and tells each match once."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from talentloop.infra.kafka.publisher import Publisher
from talentloop.infra.opensearch import indexes
from talentloop.infra.opensearch.client import chunks
from talentloop.infra.stores import Stores
from talentloop.infra.stores.saved_searches import Revision
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.saved_search import Match
from talentloop.schemas.scope import Scope
from talentloop.serving.alerts.watchlist import Watch, Watchlist
from talentloop.serving.desk.people import rejections
from talentloop.serving.language.profile import read
from talentloop.serving.profiles.index_document import documents
from talentloop.serving.text.encoder import Encoder
from talentloop.streams.indexing.encoders import Encoders
from talentloop.streams.indexing.writer import Indexed, Written, can_write

Before = Mapping[str, Candidate | None]
Met = list[tuple[Watch, Indexed]]
_LOADED_AT_ONCE = 500
_SEARCHES_IN_A_RECORD = 100
"""So that a record stays under Kafka's limit, whatever their names."""


@dataclass
class _Held:
    watchlist: Watchlist | None = None
    revision: Revision | None = None
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Alerts:
    def __init__(self, stores: Stores, publisher: Publisher) -> None:
        self._stores, self._publisher = stores, publisher
        self._held: dict[str, _Held] = defaultdict(_Held)

    async def check(self, written: Written, before: Before) -> None:
        """`before` has, by qualified id, the earlier profile of everyone who changed. Safe to call twice."""
        by_tenant = defaultdict(list)
        for one in written.indexed:
            if one.profile.key in before:
                by_tenant[one.profile.tenant].append(one)
        if not (by_tenant and written.encoder):
            return
        revisions = await self._stores.saved_searches.revisions(by_tenant)
        for tenant, people in by_tenant.items():
            if tenant not in revisions:
                self._held.pop(tenant, None)
                continue
            stores, held = self._stores.within(Scope(tenant)), self._held[tenant]
            async with held.turn:
                watchlist = await _current(held, revisions[tenant], written.encoder, stores)
                met = await asyncio.to_thread(_newly_met, watchlist, people, before)
            if met:
                await self._tell(await _still_wanted(met, stores), stores)

    async def prepare(self, encoders: Encoders) -> None:
        """Loads long watchlists before a profile needs them, and forgets those of tenants that have none left."""
        revisions = await self._stores.saved_searches.revisions()
        for tenant in self._held.keys() - revisions.keys():
            del self._held[tenant]
        if not (long := [tenant for tenant, (count, _) in revisions.items() if count >= _LOADED_AT_ONCE]):
            return
        held_indexes = await indexes.every(self._stores.client, self._stores.settings)
        live = [one for one in held_indexes if one.live and can_write(one)]
        if live and (encoder := await encoders.of(live[-1])):
            for tenant in long:
                async with (held := self._held[tenant]).turn:
                    await _current(held, revisions[tenant], encoder, self._stores.within(Scope(tenant)))

    async def _tell(self, met: Met, stores: Stores) -> None:
        """Kafka first: after a crash a match may be told again, and is never lost."""
        now, topic, tenant = datetime.now(UTC), stores.settings.topics.matches, stores.scope.tenant
        pending: dict[str, list[Watch]] = defaultdict(list)
        for watch, one in met:
            pending[one.profile.id].append(watch)
        people = set(pending)
        merged = await _told_under_another_id(people, stores)
        published = False
        while pending:
            told = await stores.matches.told(pending.keys())
            new = {
                person: untold
                for person, watches in pending.items()
                if (
                    untold := [
                        w
                        for w in watches
                        if w.id not in told[person].searches and (w.id, person) not in merged
                    ]
                )
            }
            if new and not published:
                published = True
                await self._publisher.publish(
                    (topic, person, _encoded(person, some, tenant, now))
                    for person, watches in new.items()
                    for some in chunks(watches, _SEARCHES_IN_A_RECORD)
                )
            ids = {person: [watch.id for watch in watches] for person, watches in new.items()}
            pending = {person: new[person] for person in await stores.matches.add(ids, told, now)}
        # After the write, so that this or a racing erasure sees the other.
        departures = await stores.profiles.departures(people)
        await stores.matches.unlink(departures.keys() & people, departures)


async def _current(held: _Held, revision: Revision, encoder: Encoder, stores: Stores) -> Watchlist:
    """Years of experience and consent go by the day, so each day starts a new watchlist."""
    watchlist, today = held.watchlist, datetime.now(UTC).date()
    if watchlist is None or (watchlist.encoder.id, watchlist.today) != (encoder.id, today):
        watchlist = held.watchlist = Watchlist(stores.scope.tenant, encoder, today)
        held.revision = None
    if held.revision != revision:
        ids = await stores.saved_searches.ids()
        watchlist.remove(watchlist.watches.keys() - ids)
        for some in chunks(list(ids - watchlist.watches.keys()), _LOADED_AT_ONCE):
            await asyncio.to_thread(watchlist.add, (await stores.saved_searches.get(some)).values())
        held.revision = revision
    return watchlist


def _newly_met(watchlist: Watchlist, people: Sequence[Indexed], before: Before) -> Met:
    """Only someone who meets a search now has their earlier profile read."""
    met = watchlist.meeting([one.document for one in people])
    earlier = [(row, old) for row in {row for _, row in met} if (old := before[people[row].profile.key])]
    already = set()
    if earlier:
        old_people = [(old, people[row].profile.ref, read(old, watchlist.today)) for row, old in earlier]
        tenants = [people[row].profile.tenant for row, _ in earlier]
        old_documents = documents(watchlist.encoder, old_people, datetime.now(UTC), tenants)
        old_met = watchlist.meeting(old_documents)
        already = {(watch.id, earlier[at][0]) for watch, at in old_met}
    return [(watch, people[row]) for watch, row in met if (watch.id, row) not in already]


async def _still_wanted(met: Met, stores: Stores) -> Met:
    """A job's search tells of nobody while the job is closed, and never of someone rejected for it."""
    for_jobs = [(watch.told_as.job_id, one.profile.id) for watch, one in met if watch.told_as.job_id]
    if not for_jobs:
        return met
    jobs, rejected = await asyncio.gather(
        stores.jobs.get_many({job for job, _ in for_jobs}),
        rejections(stores, {person for _, person in for_jobs}),
    )
    wanted = {
        pair for pair in for_jobs if pair not in rejected and pair[0] in jobs and not jobs[pair[0]].closed
    }
    return [
        (watch, one)
        for watch, one in met
        if not watch.told_as.job_id or (watch.told_as.job_id, one.profile.id) in wanted
    ]


async def _told_under_another_id(people: set[str], stores: Stores) -> set[tuple[str, str]]:
    """The searches and people for which a record that was merged into them has matched."""
    if not (duplicates := await stores.profiles.with_duplicates(people) - people):
        return set()
    departures = await stores.profiles.departures(duplicates)
    found = await stores.matches.of_people(duplicates)
    return {(one.saved_search_id, departures.survivor(one.candidate_id)) for one in found}


def _encoded(person: str, watches: Sequence[Watch], tenant: str, at: datetime) -> bytes:
    searches = [watch.told_as for watch in watches]
    return (
        Match(at=at, tenant=tenant, candidate_id=person, saved_searches=searches).model_dump_json().encode()
    )
