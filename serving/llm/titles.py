"""The LLM's two jobs: to describe a title, and to grade a pair of summaries. A failure only leaves a gap."""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from cachetools import TTLCache
from pydantic import BaseModel, ValidationError

from talentloop.infra.llm.cache import Answers
from talentloop.infra.llm.client import Chat, Refused, Unusable
from talentloop.infra.settings.text import LlmSettings
from talentloop.infra.stores.ids import qualified
from talentloop.schemas.errors import Unavailable
from talentloop.schemas.scope import DEFAULT_TENANT
from talentloop.serving.llm import prompts
from talentloop.serving.llm.prompts import Description, Grade
from talentloop.serving.text.encoder import Vectors

A = TypeVar("A", bound=BaseModel)
REST_S = 15.0
"""After a run of failures, how long the endpoint is left alone, so that nobody waits for it."""
FAILURES_BEFORE_REST = 8
LATE_BEFORE_HURRY = 3
"""After so many missed deadlines in a row, searches stop waiting until an answer comes in time again."""
UNDER_WAY = 512
"""Questions that may be open at once, among them those whose search has stopped waiting."""
REMEMBERED = 20_000
REMEMBERED_S = 600
"""So that a deleted tenant's answers leave memory too."""


class Question(NamedTuple, Generic[A]):
    prompt: str
    shape: dict[str, Any]
    answer: type[A]
    tenant: str = DEFAULT_TENANT


DESCRIBE = Question(prompts.DESCRIBE, prompts.DESCRIPTION_SHAPE, Description)
GRADE = Question(prompts.GRADE, prompts.GRADE_SHAPE, Grade)


def edition(settings: LlmSettings) -> str:
    """Changes with the model or the prompt, and so whenever descriptions are to be written anew."""
    return _key(settings, DESCRIBE, "")[:12]


class Llm:
    """Good answers are cached for good, each tenant's apart, and failures never. Only a failing cache raises."""

    def __init__(self, settings: LlmSettings, answers: Answers) -> None:
        self.problem: str | None = None
        """The latest failure."""
        self._settings = settings
        self._answers = answers
        self._chat: Chat | None = None
        self._remembered: TTLCache[str, Any] = TTLCache(REMEMBERED, REMEMBERED_S)
        self._asking: dict[str, asyncio.Task[None]] = {}
        self._failures = self._late = 0
        self._rest_until = 0.0

    @property
    def resting(self) -> bool:
        return time.monotonic() < self._rest_until

    async def aclose(self) -> None:
        tasks = list(self._asking.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._chat:
            await self._chat.aclose()

    async def cached(self, titles: Iterable[str], tenant: str = DEFAULT_TENANT) -> dict[str, Description]:
        """The descriptions written so far. Never calls the endpoint."""
        return await self._by_title(
            titles, lambda messages: self._known(DESCRIBE._replace(tenant=tenant), messages)
        )

    async def describe(
        self, titles: Iterable[str], deadline_s: float | None = None, tenant: str = DEFAULT_TENANT
    ) -> dict[str, Description]:
        """Lacks the titles that failed. An answer that misses the deadline is still cached when it comes."""
        question = DESCRIBE._replace(tenant=tenant)
        return await self._by_title(titles, lambda messages: self._answered(question, messages, deadline_s))

    async def grade(
        self,
        wanted: Description,
        offered: Sequence[Description | None],
        deadline_s: float | None = None,
        tenant: str = DEFAULT_TENANT,
    ) -> Vectors:
        """Relatedness from 0 to 1; NaN for a job without a summary, and where the LLM failed."""
        messages = [prompts.about_pair(wanted, job) if job and job.summary else "" for job in offered]
        grades = await self._answered(GRADE._replace(tenant=tenant), [*filter(None, messages)], deadline_s)
        scores = [grades[message].score if message in grades else np.nan for message in messages]
        return np.array(scores, np.float32) / np.float32(prompts.TOP_GRADE)

    async def _by_title(
        self, titles: Iterable[str], answered: Callable[[list[str]], Awaitable[dict[str, Description]]]
    ) -> dict[str, Description]:
        messages = {title: prompts.about_title(title) for title in titles}
        found = {"": Description(summary="")} | await answered([*filter(None, messages.values())])
        return {title: found[message] for title, message in messages.items() if message in found}

    async def _known(self, question: Question[A], messages: list[str]) -> dict[str, A]:
        keys = {_key(self._settings, question, message): message for message in messages}
        found = {key: answer for key in keys if (answer := self._remembered.get(key))}
        if missing := [key for key in keys if key not in found]:
            for key, stored in (await self._answers.get(missing)).items():
                found[key] = self._remembered[key] = question.answer.model_validate_json(stored)
        return {keys[key]: answer for key, answer in found.items()}

    async def _answered(
        self, question: Question[A], messages: list[str], deadline_s: float | None
    ) -> dict[str, A]:
        found = await self._known(question, messages)
        missing = [message for message in dict.fromkeys(messages) if message not in found]
        waiting = iter(missing)

        async def work() -> None:
            for message in waiting:
                if task := self._start(question, message, patient=deadline_s is None):
                    await asyncio.shield(task)
                if answer := self._remembered.get(_key(self._settings, question, message)):
                    found[message] = answer

        # A search starts all its questions, so that they are cached for the next one even if it cannot wait.
        workers = self._settings.concurrency if deadline_s is None else len(missing)
        tasks = [asyncio.create_task(work()) for _ in missing[:workers]]
        if deadline_s is not None:  # never 0, so that the questions start
            deadline_s = (deadline_s if self._late < LATE_BEFORE_HURRY else 0) + 1e-3
        try:
            await asyncio.wait_for(asyncio.gather(*tasks), deadline_s)
        except TimeoutError:
            self._late += 1
        finally:
            for task in tasks:
                task.cancel()
        return found

    def _start(self, question: Question[A], message: str, patient: bool) -> asyncio.Task[None] | None:
        key = _key(self._settings, question, message)
        wanted = key not in self._asking and key not in self._remembered
        if wanted and not self.resting and len(self._asking) < UNDER_WAY:
            self._asking[key] = asyncio.create_task(self._ask(question, message, key, patient))
            self._asking[key].add_done_callback(lambda _: self._asking.pop(key))
        return self._asking.get(key)

    async def _ask(self, question: Question[A], message: str, key: str, patient: bool) -> None:
        self._chat = self._chat or Chat(self._settings)
        started = time.monotonic()
        for _ in range(2 if patient else 1):
            try:
                text = await self._chat.ask(question.prompt, message, question.shape, None if patient else 1)
                self._failures = 0
                if time.monotonic() - started < self._settings.deadline_ms / 1000:
                    self._late = 0
                answer = question.answer.model_validate_json(prompts.json_in(text))
                stored = await self._answers.put(key, answer.model_dump_json())
                self._remembered[key] = question.answer.model_validate_json(stored)
                return
            except ValidationError:
                self.problem = (
                    "The LLM's answer was not the JSON asked for. Check `llm.model` and `llm.max_tokens`."
                )
            except Unusable as error:
                self.problem = str(error)
            except Unavailable as error:
                self.problem = str(error)
                self._failures += 1
                if isinstance(error, Refused) or self._failures >= FAILURES_BEFORE_REST:
                    self._rest_until = time.monotonic() + REST_S
                return


def _key(settings: LlmSettings, question: Question[Any], message: str) -> str:
    asked = f"{settings.model}\0{question.prompt}\0{message}"
    return qualified(question.tenant, hashlib.sha256(asked.encode()).hexdigest()[:32])
