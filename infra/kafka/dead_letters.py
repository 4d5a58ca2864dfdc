"""Dead letters: writing them, listing them, and sending them through again or dismissing them."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from pydantic import ValidationError

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.decoding import as_json, decode, rightful_topic
from talentloop.infra.kafka.publisher import Publisher
from talentloop.infra.privacy.subjects import groups, subjects, suspects
from talentloop.infra.process import metrics
from talentloop.infra.process.loops import patiently
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.infra.stores.decisions import people
from talentloop.infra.stores.ids import EVERY_TENANT, qualified
from talentloop.infra.stores.tenants import Tenants, unknown
from talentloop.schemas.dead_letter import DeadLetter
from talentloop.schemas.decision import Decision
from talentloop.schemas.errors import InvalidInput, NotFound
from talentloop.schemas.events import (
    CandidatePatched,
    CandidateUpserted,
    Event,
    Feedback,
    check_retained,
    encode,
    key_of,
)
from talentloop.schemas.scope import DEFAULT_TENANT
from talentloop.schemas.topics import Topics

log = logging.getLogger(__name__)
_CLOSED = "replayed:"
"""Before the id of a letter that was replayed or dismissed."""


async def bury(publisher: Publisher, topics: Topics, letters: Sequence[DeadLetter]) -> None:
    """Returns once Kafka has them. One that is too large for the topic is cut until it fits."""

    async def send(some: Sequence[DeadLetter]) -> None:
        records = [(topics.dead_letters, one.key or one.id, one.model_dump_json().encode()) for one in some]
        await patiently(lambda: publisher.publish(records))

    try:
        await send(letters)
    except InvalidInput:
        for letter in letters:
            while True:
                with suppress(InvalidInput):
                    await send([letter])
                    break
                if not letter.value:
                    log.error("The dead-letter topic takes no letter at all", extra={"record": letter.id})
                    break
                letter.shorten()
    for topic, count in Counter(letter.topic for letter in letters).items():
        metrics.DEAD_LETTERS.labels(topic).inc(count)
    log.warning("Dead letters", extra={"count": len(letters), "first": letters[0].id})


class Replay(NamedTuple):
    sent: list[str]
    left: dict[str, str]
    """Why each of the others was not sent."""


class DeadLetters:
    """Those of the stores' scope. One that names a tenant that does not exist is listed for `default`."""

    def __init__(self, stores: Stores, settings: Settings) -> None:
        self._stores = stores
        self._settings = settings
        self._tenants = Tenants(stores.client, settings)

    async def newest(self, limit: int) -> tuple[list[DeadLetter], int]:
        """The newest of those still open, and how many there are. An erased person's has no value."""
        letters: list[DeadLetter] = []
        total = 0
        async for page in self.pages():
            pending = await self._open(page)
            letters = sorted(letters + pending, key=lambda letter: letter.at)[-limit:]
            total += len(pending)
        erased = await self._erased(letters)
        return [letter.without_value() if letter.id in erased else letter for letter in letters], total

    async def about(self, ids: Collection[str]) -> list[DeadLetter]:
        """Those on any of these people. One that names others too, or someone erased, has no value."""
        tenant = self._stores.scope.tenant
        found = [
            letter
            async for page in self.pages()
            for letter in page
            if letter.tenant == tenant and not subjects(letter).isdisjoint(ids)
        ]
        erased = await self._erased(found)
        return [
            one.without_value() if one.id in erased or subjects(one) - {one.key, *ids} else one
            for one in found
        ]

    async def showable(self) -> set[str]:
        """The ids of those, of every tenant, that hold nothing on anyone erased."""
        found = set()
        async for page in self._all():
            found |= {letter.id for letter in page} - await self._erased(page)
        return found

    async def pages(self) -> AsyncIterator[list[DeadLetter]]:
        """Every letter of the scope that Kafka still has."""
        scope = self._stores.scope
        async for page in self._all():
            names = {letter.tenant for letter in page}
            known, erased = await self._tenants.among(names), await self._stores.markers.erased_tenants(names)
            ours = [
                letter
                for letter in page
                if (letter.tenant if letter.tenant in known else DEFAULT_TENANT) == scope.tenant
                and (letter.tenant not in erased or letter.at > erased[letter.tenant])
            ]
            if scope.groups is not None:
                named = {letter.id: suspects(letter) for letter in ours}
                hidden = await self._stores.profiles.hidden(set().union(*named.values()))
                ours = [one for one in ours if scope.sees(groups(one)) and hidden.isdisjoint(named[one.id])]
            yield ours

    async def replay(self, ids: Collection[str] | None = None) -> Replay:
        """Send these letters, or all, to where they belong, each once. One that would only fail again stays."""
        result, markers, asked = Replay([], {}), self._stores.markers, set(ids or ())
        async with Publisher(self._settings) as publisher:
            async for page in self.pages():
                chosen = await self._open(page) if ids is None else [one for one in page if one.id in asked]
                records, refused = await self._records(chosen)
                result.left.update(refused)
                claimed = [
                    key.removeprefix(_CLOSED) for key in await markers.claim(_CLOSED + k for k in records)
                ]
                try:
                    await publisher.publish(records[key] for key in claimed)
                except BaseException:
                    await markers.delete(_CLOSED + key for key in claimed)
                    raise
                result.sent.extend(claimed)
                result.left.update(
                    dict.fromkeys(records.keys() - claimed, "It was already replayed or dismissed.")
                )
        _check_known(asked, {*result.sent, *result.left})
        return result

    async def dismiss(self, ids: Collection[str]) -> list[str]:
        """They leave the list, and are never replayed."""
        asked = set(ids)
        found = [letter.id async for page in self.pages() for letter in page if letter.id in asked]
        _check_known(asked, found)
        await self._stores.markers.claim(_CLOSED + key for key in found)
        return found

    async def _all(self) -> AsyncIterator[list[DeadLetter]]:
        spans = await asyncio.to_thread(kafka.held, self._settings, [self._settings.topics.dead_letters])
        records = kafka.read(self._settings, spans)
        seen: set[str] = set()
        while some := await asyncio.to_thread(list, islice(records, 200)):
            page = []
            for record in some:
                with suppress(ValidationError):
                    letter = DeadLetter.model_validate_json(record.value or b"")
                    if letter.id not in seen:
                        seen.add(letter.id)
                        page.append(letter)
            yield page

    async def _open(self, letters: list[DeadLetter]) -> list[DeadLetter]:
        closed = await self._stores.markers.among(_CLOSED + letter.id for letter in letters)
        return [letter for letter in letters if _CLOSED + letter.id not in closed]

    async def _erased(self, letters: Sequence[DeadLetter]) -> set[str]:
        """The ids of those that may be about an erased person, or are a deleted tenant's."""
        by_person = defaultdict(list)
        for letter in letters:
            for person in suspects(letter):
                by_person[qualified(letter.tenant, person)].append(letter)
        departures = await self._stores.within(EVERY_TENANT).profiles.departures(by_person)
        found = {one.id for key in departures for one in by_person[key] if departures.erased(key, one.at)}
        deleted = await self._stores.markers.erased_tenants({letter.tenant for letter in letters})
        anew = await self._tenants.among(deleted)
        return found | {
            one.id
            for one in letters
            if one.tenant in deleted and (one.tenant not in anew or one.at <= deleted[one.tenant])
        }

    async def _records(
        self, letters: Sequence[DeadLetter]
    ) -> tuple[dict[str, tuple[str, str, bytes]], dict[str, str]]:
        """By a letter's id: the topic, key and value to send it with, or else why it is not sent."""
        decoded, records, refused = [], {}, {}
        for letter in letters:
            try:
                item, value = await self._decoded(letter)
            except InvalidInput as error:
                refused[letter.id] = str(error)
            else:
                named = {qualified(item.tenant, person) for person in _described(item)}
                decoded.append((letter, item, value, named))
        everyone = (person for *_, named in decoded for person in named)
        departures = await self._stores.within(EVERY_TENANT).profiles.departures(everyone)
        for letter, item, value, named in decoded:
            # A new copy in Kafka would outlive the date on their receipt.
            if any(departures.erased(person, min(item.at, letter.at)) for person in named):
                refused[letter.id] = "It holds data on someone who was erased."
                continue
            key = item.search_id if isinstance(item, Decision) else key_of(item)
            if not isinstance(item, Decision) and item.at > letter.at:
                value = encode(item.model_copy(update={"at": letter.at}))  # No later than its first arrival.
            records[letter.id] = rightful_topic(self._settings.topics, letter.topic, item), key, value
        return records, refused

    async def _decoded(self, letter: DeadLetter) -> tuple[Event | Decision, bytes]:
        """What it holds, and the same as JSON. Raises `InvalidInput` if the agents would refuse it again."""
        topics = self._settings.topics
        if letter.topic in (topics.queries, topics.query_overflow):
            raise InvalidInput("A query is not replayed. Correct it, and ask again.")
        value = await as_json(self._settings, letter.original)
        item = decode(topics, letter.topic, value)
        if not await self._tenants.among([item.tenant]):
            raise InvalidInput(str(unknown(item.tenant)))
        if not isinstance(item, Decision):
            check_retained(item, self._settings.retention.decisions_days, datetime.now(UTC))
        return item, value


def _check_known(asked: set[str], found: Collection[str]) -> None:
    if absent := sorted(asked.difference(found)):
        raise NotFound(f"There is no dead letter {absent[0]}. `talentloop dead-letters list` shows them.")


def _described(item: Event | Decision) -> set[str]:
    if isinstance(item, Decision):
        return people(item)
    return {key_of(item)} if isinstance(item, CandidateUpserted | CandidatePatched | Feedback) else set()
