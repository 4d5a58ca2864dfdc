"""Takes erased people's ids out of the logs."""

from collections import defaultdict
from collections.abc import Iterable

from talentloop.infra.stores import Stores
from talentloop.infra.stores.ids import split
from talentloop.infra.stores.state.departures import unlinked_id
from talentloop.schemas.scope import Scope


async def unlink(stores: Stores, keys: Iterable[str]) -> None:
    """A random id takes each qualified id's place, in the rows that an erasure covers. Nothing records which."""
    by_tenant = defaultdict(set)
    for tenant, person in map(split, keys):
        by_tenant[tenant].add(person)
    for tenant, ids in by_tenant.items():
        theirs = stores.within(Scope(tenant))
        departures = await theirs.profiles.departures(ids)
        by_survivor: dict[str, str] = {}
        aliases = {
            person: by_survivor.setdefault(departures.survivor(person), unlinked_id()) for person in ids
        }
        await theirs.decisions.unlink(aliases, departures)
        await theirs.feedback.unlink(aliases, departures)
        await theirs.matches.unlink(ids, departures)
        await theirs.saved_searches.unlink(ids, departures)
