"""OpenAI-compatible endpoints: chat completions and embeddings.

Every failure is `Unavailable`, and no message quotes a request or an answer.
"""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

import httpx
from pydantic import BaseModel, FiniteFloat, SecretStr, ValidationError
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    wait_random_exponential,
)

from talentloop.infra.process.proxies import bypass_for_loopback
from talentloop.infra.settings.text import LlmSettings, TextSettings
from talentloop.schemas.errors import Unavailable

FIRST_PAUSE_S = 0.5
LONGEST_PAUSE_S = 60.0
EMBEDDING_ATTEMPTS = 3
SHORT_CHARACTERS = 200
"""No model finds this too long."""
ANSWER_BYTES = 1_000_000


class Refused(Unavailable):
    """The endpoint will not take the key, the model or the address: every request will fail alike."""


class Unusable(Unavailable):
    """This request was turned down, or its answer cannot be read. Others may do well."""


class Busy(Unavailable):
    """Worth another try, after `pause` seconds if the endpoint named a time."""

    def __init__(self, message: str, pause: float | None = None) -> None:
        super().__init__(message)
        self.pause = pause and min(pause, LONGEST_PAUSE_S)


class Chat:
    """Shares one limit on concurrency, and one pause after a rate limit, among all its callers."""

    def __init__(self, settings: LlmSettings) -> None:
        self._settings = settings
        self._http = httpx.AsyncClient(**_options(settings.url, settings.key, settings.timeout_s))
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._resume_at = 0.0
        self._dialect = 0

    async def aclose(self) -> None:
        await self._http.aclose()

    async def ask(self, system: str, user: str, schema: dict[str, Any], attempts: int | None = None) -> str:
        """The answer's text. Servers that can are made to follow `schema`; the caller still checks it."""
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        retrying = AsyncRetrying(**_retries(attempts or self._settings.attempts))
        return await retrying(self._ask, {"model": self._settings.model, "messages": messages}, schema)

    async def _ask(self, request: dict[str, Any], schema: dict[str, Any]) -> str:
        async with self._slots:
            await asyncio.sleep(max(0, self._resume_at - time.monotonic()))
            try:
                return await self._negotiate(request, schema)
            except Busy as error:
                if error.pause is not None:
                    self._resume_at = max(self._resume_at, time.monotonic() + error.pause)
                raise

    async def _negotiate(self, request: dict[str, Any], schema: dict[str, Any]) -> str:
        """Servers differ in the options they take, so fall back to plainer ones and keep what worked."""
        shape = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}
        longest = self._settings.max_tokens
        dialects: list[dict[str, Any]] = [
            {"response_format": shape, "temperature": 0, "max_tokens": longest},
            {"response_format": shape, "max_completion_tokens": longest},
            {"temperature": 0, "max_tokens": longest},
        ]
        for dialect in sorted(range(len(dialects)), key=lambda number: number != self._dialect):
            response = await self._post(request | dialects[dialect])
            if response.status_code not in (400, 422):
                break
        _check(response, "LLM", "llm.url`, `llm.model` and `llm.key")
        self._dialect = dialect
        try:
            return _Completion.model_validate_json(response.content).choices[0].message.content
        except (ValidationError, IndexError):
            raise Unusable("The LLM endpoint's answer is no chat completion. Check `llm.url`.") from None

    async def _post(self, body: dict[str, Any]) -> httpx.Response:
        try:
            # httpx times each read alone, which an answer that trickles in would outlast.
            async with (
                asyncio.timeout(self._settings.timeout_s),
                self._http.stream("POST", "chat/completions", json=body) as response,
            ):
                content = bytearray()
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > ANSWER_BYTES:
                        raise Unusable(f"The LLM endpoint's answer is over {ANSWER_BYTES:,} bytes.")
        except (httpx.HTTPError, TimeoutError) as error:
            raise Busy(
                f"The LLM endpoint did not answer ({type(error).__name__}). Check `llm.url`."
            ) from None
        headers = {"retry-after": response.headers.get("retry-after", "")}
        return httpx.Response(response.status_code, headers=headers, content=bytes(content))


class Embeddings:
    """Blocks, as every encoder does. Any thread may call."""

    def __init__(self, text: TextSettings) -> None:
        self._model = text.encoder
        self._http = httpx.Client(**_options(text.encoder_url, text.encoder_key, text.encoder_timeout_s))

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return Retrying(**_retries(EMBEDDING_ATTEMPTS))(self._embed, texts)

    def _embed(self, texts: Sequence[str]) -> list[list[float]]:
        response = self._post(texts)
        if response.status_code in (400, 413, 422) or self._fails_on_these_alone(response, texts):
            # Most likely too many tokens. One long résumé must not hold up its batch for ever.
            if len(texts) > 1:
                return [row for text in texts for row in self.embed([text])]
            if len(texts[0]) > SHORT_CHARACTERS:
                return self.embed([texts[0][: len(texts[0]) // 2]])
        _check(response, "embeddings", "text.encoder_url`, `text.encoder` and `text.encoder_key")
        try:
            rows = {row.index: row.embedding for row in _Embedded.model_validate_json(response.content).data}
            return [rows[index] for index in range(len(texts))]
        except (ValidationError, KeyError):
            raise Busy(
                "The embeddings endpoint gave no vector for a text. Check `text.encoder_url`."
            ) from None

    def _fails_on_these_alone(self, response: httpx.Response, texts: Sequence[str]) -> bool:
        """llama.cpp answers 500 to a text past its context, as a server that is broken does to any."""
        suspect = response.status_code == 500 and max(map(len, texts)) > SHORT_CHARACTERS
        return suspect and self._post(["engineer"]).is_success

    def _post(self, texts: Sequence[str]) -> httpx.Response:
        try:
            return self._http.post("embeddings", json={"model": self._model, "input": texts})
        except httpx.HTTPError as error:
            raise Busy(
                f"The embeddings endpoint did not answer ({type(error).__name__}). Check `text.encoder_url`."
            ) from None


class _Message(BaseModel):
    content: str


class _Choice(BaseModel):
    message: _Message


class _Completion(BaseModel):
    choices: list[_Choice]


class _Row(BaseModel):
    index: int = 0  # Gemini leaves out a zero.
    embedding: list[FiniteFloat]


class _Embedded(BaseModel):
    data: list[_Row]


def _options(url: str | None, key: SecretStr | None, timeout: float) -> dict[str, Any]:
    bypass_for_loopback(url)
    headers = {"Authorization": f"Bearer {key.get_secret_value().strip()}"} if key else {}
    return {"base_url": url, "headers": headers, "timeout": timeout, "limits": httpx.Limits()}


def _check(response: httpx.Response, name: str, settings: str) -> None:
    status = response.status_code
    message = f"The {name} endpoint answered {status} {response.reason_phrase}."
    if status in (408, 409, 429) or status >= 500:
        named = response.headers.get("retry-after", "")
        raise Busy(message, float(named) if named.replace(".", "", 1).isdecimal() else None)
    if not response.is_success:
        raise (Unusable if status in (400, 413, 422) else Refused)(f"{message} Check `{settings}`.")


def _retries(attempts: int) -> dict[str, Any]:
    backed_off = wait_random_exponential(FIRST_PAUSE_S, min=FIRST_PAUSE_S / 2, max=LONGEST_PAUSE_S)

    def pause(state: RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        return error.pause if isinstance(error, Busy) and error.pause is not None else backed_off(state)

    return {
        "retry": retry_if_exception_type(Busy),
        "wait": pause,
        "stop": stop_after_attempt(attempts),
        "reraise": True,
    }
