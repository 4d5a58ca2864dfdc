"""What merges add up to. Ids that merges join are one person: one of them is served, and an erasure takes all."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from talentloop.infra.stores.state.order import NEVER
from talentloop.infra.stores.state.person import PersonState
from talentloop.schemas.events import RESTRICTIONS
from talentloop.schemas.scope import lowered


def settle(people: Mapping[str, PersonState]) -> None:
    """Set each one's `into` and `inherited`, and spread erasures. `people` holds everyone whom they link to."""
    for person in people.values():
        for link in person.links:
            people[link].links.add(person.id)
    merged = [person for person in people.values() if person.merged[1]]
    while sum(_spread_erasure(person, people[person.merged[1]]) for person in merged):
        pass
    groups: dict[str, list[tuple[int, PersonState]]] = defaultdict(list)
    for person in people.values():
        root, steps = _root(person, people)
        groups[root].append((steps, person))
    for group in groups.values():
        # The end of the merges, unless it has no profile: then the nearest that has, so that nobody vanishes.
        _, survivor = max(group, key=lambda one: (bool(one[1].candidate), -one[0], one[1].merged, one[1].id))
        members = sorted((person for _, person in group), key=lambda person: person.id)
        restrictions = _restrictions(survivor, members) if len(members) > 1 else {}
        for person in members:
            person.into = None if person is survivor else survivor.id
            person.inherited = restrictions


def _spread_erasure(duplicate: PersonState, target: PersonState) -> bool:
    start = duplicate.merged[0]
    end = duplicate.restored_after(start)
    spread = start <= duplicate.erased < end and target.erase(duplicate.erased)
    if target.erased != NEVER and (at := max(start, target.erased)) < min(
        end, target.restored_after(target.erased)
    ):
        spread |= duplicate.erase(at)
    return spread


def _root(person: PersonState, people: Mapping[str, PersonState]) -> tuple[str, int]:
    """Where their merges end, and after how many. In a circle, the oldest merge gives way to the newer."""
    steps = {person.id: 0}
    while (target := person.target) and target not in steps:
        person, steps[target] = people[target], len(steps)
    circle = [*steps][steps[target] :] if target else [person.id]
    root = min(circle, key=lambda key: (people[key].merged[0], key))
    return root, steps[root]


def _restrictions(survivor: PersonState, members: Sequence[PersonState]) -> dict[str, Any]:
    """The strictest of each, but what the survivor was sent after a merge overrules that duplicate's."""
    found: dict[str, Any] = {}
    for name in sorted(RESTRICTIONS):
        own = survivor.sources[name].stamp[:2] if name in survivor.sources else NEVER
        values = [
            value
            for person in (survivor, *members)
            if (value := getattr(person.candidate, name, None))
            and (person is survivor or max(person.merged[0], person.sources[name].stamp[:2]) >= own)
        ]
        if values:
            found[name] = _fewest_groups(values) if name == "visible_to" else min(values)
    return found


def _fewest_groups(lists: Sequence[list[str]]) -> list[str]:
    """Those in every list. Where there is none, the first list: an empty one would open the person to all."""
    return [group for group in lists[0] if all(group.casefold() in lowered(one) for one in lists)] or lists[0]
