"""Listing dead letters, and sending them through again."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from pydantic import ValidationError

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.decoding import decode, rightful_topic
from talentloop.infra.kafka.publisher import Publisher
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.infra.stores.decisions import people
from talentloop.schemas.dead_letter import DeadLetter
from talentloop.schemas.decision import Decision
from talentloop.schemas.errors import InvalidInput, NotFound
from talentloop.schemas.events import CandidatePatched, CandidateUpserted, Event, Feedback, key_of

_REPLAYED = "replayed:"


class Replay(NamedTuple):
    sent: list[str]
    left: dict[str, str]
    """Why each of the others was not sent."""


class DeadLetters:
    def __init__(self, stores: Stores, settings: Settings) -> None:
        self._stores = stores
        self._settings = settings

    async def newest(self, limit: int) -> tuple[list[DeadLetter], int]:
        """The newest of those not yet replayed, and how many there are. An erased person's has no value."""
        letters: list[DeadLetter] = []
        total = 0
        async for page in self.pages():
            replayed = await self._stores.markers.among(_REPLAYED + letter.id for letter in page)
            pending = [letter for letter in page if _REPLAYED + letter.id not in replayed]
            letters = sorted(letters + pending, key=lambda letter: letter.at)[-limit:]
            total += len(pending)
        departures = await self._stores.profiles.departures(letter.key for letter in letters if letter.key)
        for letter in letters:
            if letter.key and departures.erased(letter.key, letter.at):
                letter.value = ""
        return letters, total

    async def pages(self) -> AsyncIterator[list[DeadLetter]]:
        """Every letter that Kafka still has."""
        topic = self._settings.topics.dead_letters
        spans = await asyncio.to_thread(kafka.held, self._settings, [topic])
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

    async def replay(self, ids: Collection[str] | None = None) -> Replay:
        """Send these letters, or all, to where they belong. One that would only fail again stays."""
        result = Replay([], {})
        async with Publisher(self._settings) as publisher:
            async for page in self.pages():
                replayed = await self._stores.markers.among(_REPLAYED + letter.id for letter in page)
                records = {}
                for letter in page:
                    if _REPLAYED + letter.id not in replayed if ids is None else letter.id in ids:
                        try:
                            records[letter.id] = await self._record(letter)
                        except InvalidInput as error:
                            result.left[letter.id] = str(error)
                await publisher.publish(records.values())
                await self._stores.markers.set({_REPLAYED + key: "" for key in records})
                result.sent.extend(records)
        if unknown := sorted(set(ids or ()) - {*result.sent, *result.left}):
            raise NotFound(
                f"There is no dead letter {unknown[0]}. `talentloop dead-letters list` shows them."
            )
        return result

    async def _record(self, letter: DeadLetter) -> tuple[str, str, bytes]:
        topics = self._settings.topics
        item = decode(topics, letter.topic, letter.original)
        named = _described(item)
        departures = await self._stores.profiles.departures(named)
        # A new copy in Kafka would outlive the date on their receipt.
        if any(departures.erased(person, item.at) for person in named):
            raise InvalidInput("It holds data on someone who was erased.")
        key = item.search_id if isinstance(item, Decision) else key_of(item)
        return rightful_topic(topics, letter.topic, item), key, letter.original


def _described(item: Event | Decision) -> set[str]:
    if isinstance(item, Decision):
        return people(item)
    return {key_of(item)} if isinstance(item, CandidateUpserted | CandidatePatched | Feedback) else set()
