"""The schemas as documents for other programs: JSON Schema, and AsyncAPI for the Kafka topics."""

from importlib.metadata import version
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from talentloop.schemas.base import Listed
from talentloop.schemas.dead_letter import DeadLetter
from talentloop.schemas.decision import Decision
from talentloop.schemas.events import EVENT, CandidateEvent, Feedback, Job, JobEvent
from talentloop.schemas.response import SearchFailure, SearchResponse
from talentloop.schemas.saved_search import Match
from talentloop.schemas.search import Search
from talentloop.schemas.topics import Topics

Document = dict[str, Any]
COMPONENT = "#/components/schemas/{model}"

_ONE_OF: dict[type, tuple[str, str]] = {Feedback: ("search_id", "job_id"), Job: ("title", "description")}
_CHANNELS: dict[str, tuple[str, tuple[type[BaseModel], ...], str]] = {
    "candidates": ("receive", get_args(CandidateEvent), "Live changes, keyed by the candidate's id."),
    "imports": (
        "receive",
        (*get_args(CandidateEvent), *get_args(JobEvent), Feedback),
        "Any event, in bulk. It delays no live change.",
    ),
    "jobs": ("receive", get_args(JobEvent), "Keyed by the job's id."),
    "feedback": ("receive", (Feedback,), "Keyed by the candidate's id."),
    "queries": ("receive", (Search,), "Keyed by `search_id`. Its headers come back with the answer."),
    "results": ("send", (SearchResponse, SearchFailure), "Each query's answer, under its key."),
    "decisions": ("send", (Decision,), "Each page that was served, keyed by `search_id`."),
    "matches": ("send", (Match,), "People who came to meet saved searches, keyed by the candidate's id."),
    "overflow": (
        "send",
        (*get_args(CandidateEvent), *get_args(JobEvent), Feedback),
        "A tenant's live events past its allowance, which talentloop moves here and reads itself.",
    ),
    "query_overflow": ("send", (Search,), "The same for a tenant's flood of queries."),
    "dead_letters": ("send", (DeadLetter,), "Records that could not be processed, with their reasons."),
}


class _AsAccepted(GenerateJsonSchema):
    """Adds what our validators allow and require, which pydantic cannot see."""

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        plain = super().function_before_schema(schema)
        if schema["function"]["function"] is not Listed.func:
            return plain
        lone = [plain["items"]] if plain["items"].get("type") == "string" else []
        return {"anyOf": [plain, *lone, {"type": "null"}]}

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        plain = super().model_schema(schema)
        if names := _ONE_OF.get(schema["cls"]):
            given = {"type": "string", "minLength": 1}
            plain["anyOf"] = [{"required": [name], "properties": {name: given}} for name in names]
        return plain


def components(*models: type[BaseModel]) -> Document:
    """These models and all that they hold, by name, as OpenAPI and AsyncAPI refer to them."""
    _, found = models_json_schema(
        [(model, "validation") for model in models], ref_template=COMPONENT, schema_generator=_AsAccepted
    )
    return dict(found["$defs"])


def events() -> Document:
    schema = EVENT.json_schema(schema_generator=_AsAccepted)
    return {"$schema": _AsAccepted.schema_dialect, "title": "Event", **schema}


def search() -> Document:
    return {"$schema": _AsAccepted.schema_dialect, **Search.model_json_schema(schema_generator=_AsAccepted)}


def asyncapi() -> Document:
    addresses = Topics.of("{namespace}")._asdict()
    models = dict.fromkeys(model for _, carried, _ in _CHANNELS.values() for model in carried)
    channels, operations = {}, {}
    for name, (action, carried, description) in _CHANNELS.items():
        channels[name] = {
            "address": addresses[name],
            "description": description,
            "parameters": {"namespace": {"$ref": "#/components/parameters/namespace"}},
            "messages": {m.__name__: {"$ref": f"#/components/messages/{m.__name__}"} for m in carried},
        }
        operations[f"{action}_{name}"] = {"action": action, "channel": {"$ref": f"#/channels/{name}"}}
    operations["receive_queries"]["reply"] = {"channel": {"$ref": "#/channels/results"}}
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "talentloop",
            "version": version("talentloop"),
            "description": "The Kafka topics, from talentloop's side: you send what it receives.",
        },
        "defaultContentType": "application/json",
        "servers": {
            "kafka": {
                "host": "{broker}",
                "protocol": "kafka",
                "variables": {"broker": {"description": "`kafka` in `talentloop status`."}},
            }
        },
        "channels": channels,
        "operations": operations,
        "components": {
            "parameters": {"namespace": {"description": "The setting `namespace`."}},
            "messages": {
                m.__name__: {"name": m.__name__, "payload": {"$ref": COMPONENT.format(model=m.__name__)}}
                for m in models
            },
            "schemas": components(*models),
        },
    }
