"""Records that a schema registry's serializers have framed, in Avro or JSON Schema, as plain JSON."""

import asyncio
import json
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import Any
from uuid import UUID

from cachetools import LRUCache, TTLCache
from confluent_kafka.schema_registry import AsyncSchemaRegistryClient, Schema
from confluent_kafka.schema_registry.error import SchemaRegistryError
from fastavro import parse_schema, schemaless_reader
from pydantic_core import to_json

from talentloop.infra.process.proxies import bypass_for_loopback
from talentloop.infra.settings.services import KafkaSettings
from talentloop.schemas.avro import as_sent
from talentloop.schemas.errors import InvalidInput, Unavailable

SchemaId = int | UUID
Reader = Callable[[bytes], bytes]
_NO_SUCH_SCHEMA = (40401, 40402, 40403)
"""The registry's own codes. Any other 404 may come from a wrong URL or a proxy, and is waited out."""
_Key = tuple[str | None, SchemaId]
_READERS: LRUCache[_Key, Reader] = LRUCache(1000)
_REFUSED: TTLCache[_Key, str] = TTLCache(1000, ttl=30)


async def read(kafka: KafkaSettings, schema_id: SchemaId, payload: bytes) -> bytes:
    """The registry is asked once for each schema, since an id never changes its meaning."""
    key = kafka.registry_url, schema_id
    if reason := _REFUSED.get(key):
        raise InvalidInput(reason)
    if not (reader := _READERS.get(key)):
        try:
            reader = _READERS[key] = await _fetch(kafka, schema_id)
        except InvalidInput as error:
            _REFUSED[key] = str(error)
            raise
    return reader(payload)


async def _fetch(kafka: KafkaSettings, schema_id: SchemaId) -> Reader:
    config: dict[str, Any] = {"url": kafka.registry_url, "max.retries": 0, "timeout": 5}
    if kafka.registry_username:
        password = kafka.registry_password.get_secret_value() if kafka.registry_password else ""
        config["basic.auth.user.info"] = f"{kafka.registry_username}:{password}"
    if kafka.registry_ca_file:
        config["ssl.ca.location"] = str(kafka.registry_ca_file)
    bypass_for_loopback(kafka.registry_url)
    try:
        async with await asyncio.to_thread(AsyncSchemaRegistryClient, config) as client:
            if isinstance(schema_id, UUID):
                schema = await client.get_schema_by_guid(str(schema_id))
            else:
                schema = await client.get_schema(schema_id)
            texts = await _with_references(client, schema)
    except Exception as error:  # Its HTTP library's errors pass through, and which library that is varies.
        answered = isinstance(error, SchemaRegistryError)
        if answered and getattr(error, "error_code", None) in _NO_SUCH_SCHEMA:
            raise InvalidInput(
                f"The registry has no schema {schema_id}. Check that `kafka.registry_url` names the "
                "producer's registry, then replay."
            ) from None
        cause = f"status {getattr(error, 'http_status_code', '')}" if answered else type(error).__name__
        raise Unavailable(
            f"The schema registry at {kafka.registry_url} failed with {cause}. "
            "Check that it is up, and the `kafka.registry_*` settings."
        ) from None
    return _reader(schema_id, schema.schema_type or "AVRO", texts)


async def _with_references(client: AsyncSchemaRegistryClient, schema: Schema) -> list[str]:
    """Each schema's text once, after those that it refers to."""
    texts: list[str] = []
    for reference in schema.references or ():
        found = await client.get_version(reference.subject, reference.version, deleted=True)
        texts += await _with_references(client, found.schema)
    return list(dict.fromkeys([*texts, schema.schema_str]))


def _reader(schema_id: SchemaId, kind: str, texts: list[str]) -> Reader:
    if kind == "JSON":
        return bytes
    if kind != "AVRO":
        raise InvalidInput(f"Schema {schema_id} is {kind}. Send Avro, JSON Schema or plain JSON.")
    named: dict[str, Any] = {}
    try:
        parsed = [parse_schema(json.loads(text), named) for text in texts]
    except Exception as error:  # fastavro's errors share no base class.
        raise InvalidInput(f"Schema {schema_id} is not valid Avro ({type(error).__name__}).") from None
    return partial(_read_avro, schema_id, parsed[-1])


def _read_avro(schema_id: SchemaId, schema: Any, payload: bytes) -> bytes:
    try:
        return to_json(as_sent(schemaless_reader(BytesIO(payload), schema)))
    except InvalidInput:
        raise
    except Exception as error:
        raise InvalidInput(
            f"The record does not follow its Avro schema, {schema_id} ({type(error).__name__}). "
            "Check that `kafka.registry_url` names the producer's registry."
        ) from None
