"""Bearer tokens for Kafka's OAUTHBEARER: from an OAuth server by client credentials, or from a file."""

import asyncio
import ssl
import threading
import time
from base64 import b64encode
from functools import cache
from typing import Any
from urllib.parse import quote_plus, urlencode
from urllib.request import HTTPSHandler, Request, build_opener

from kafka.net.sasl.oauth import AbstractTokenProvider
from pydantic import BaseModel, ValidationError

from talentloop.infra.process.proxies import bypass_for_loopback
from talentloop.infra.settings.services import KafkaSettings
from talentloop.schemas.errors import Unavailable

_RENEW_AFTER = 0.5
"""The share of a token's life after which new connections get a new one."""


class _Grant(BaseModel):
    access_token: str
    expires_in: float = 60


class Tokens(AbstractTokenProvider):  # type: ignore[misc]
    """`token` may block. Any thread may call it."""

    def __init__(self, kafka: KafkaSettings) -> None:
        self._kafka = kafka
        self._lock = threading.Lock()
        self._token, self._renew_at = "", 0.0

    def token(self) -> str:
        try:
            if self._kafka.token_file:
                return self._kafka.token_file.read_text().strip()
            with self._lock:
                if time.monotonic() >= self._renew_at:
                    grant = self._grant()
                    self._token = grant.access_token
                    self._renew_at = time.monotonic() + _RENEW_AFTER * grant.expires_in
                return self._token
        except (OSError, ValidationError) as error:
            cause = error if isinstance(error, OSError) else "the answer has no `access_token`"
            raise Unavailable(
                f"No token for Kafka: {cause}. Check `kafka.token_url`, `username` and `password`, "
                "or `kafka.token_file`."
            ) from None

    def _grant(self) -> _Grant:
        kafka, url = self._kafka, str(self._kafka.token_url)
        secret = kafka.password.get_secret_value() if kafka.password else ""
        basic = b64encode(f"{quote_plus(kafka.username or '')}:{quote_plus(secret)}".encode()).decode()
        form = {"grant_type": "client_credentials"} | (
            {"scope": kafka.token_scope} if kafka.token_scope else {}
        )
        request = Request(url, urlencode(form).encode())
        request.add_unredirected_header("Authorization", f"Basic {basic}")
        context = ssl.create_default_context()
        if kafka.ca_file:
            context.load_verify_locations(kafka.ca_file)
        bypass_for_loopback(url)
        with build_opener(HTTPSHandler(context=context)).open(request, timeout=5) as answer:
            return _Grant.model_validate_json(answer.read())


@cache
def tokens(kafka: KafkaSettings) -> Tokens:
    """One for the process, so that its many short connections share a token."""
    return Tokens(kafka)


def for_aiokafka(kafka: KafkaSettings) -> Any:
    from aiokafka.abc import AbstractTokenProvider
    from aiokafka.errors import KafkaConnectionError

    class Awaited(AbstractTokenProvider):  # type: ignore[misc]
        async def token(self) -> str:
            try:
                return await asyncio.to_thread(tokens(kafka).token)
            except Unavailable as error:  # aiokafka connects again only after its own errors.
                raise KafkaConnectionError(str(error)) from None

    return Awaited()
