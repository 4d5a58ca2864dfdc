import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from pydantic import TypeAdapter, ValidationError
from typer.testing import CliRunner

from talentloop.cli.schemas import Kind, app
from talentloop.schemas import limits, specifications
from talentloop.schemas.events import EVENT
from talentloop.schemas.search import Search

FOLDER = Path(__file__).parents[2] / "docs/schemas"
ROUTES = {
    "openapi": "/openapi.json",
    "asyncapi": "/asyncapi.json",
    "events": "/schemas/events.json",
    "search": "/schemas/search.json",
}
NAMED = {"paths", "channels", "properties", "messages"}
PROMISES = {"required", "enum", "maxLength", "maxItems", "minimum", "maximum", "address", "operationId"}
ENVELOPE = {"id": "e1", "at": "2020-01-02T09:00:00Z"}


def printed(kind):
    return json.loads(CliRunner().invoke(app, [kind], catch_exceptions=False).stdout)


def promises(node, owner=""):
    """Names and limits, without the layout and wording that vary with pydantic's and FastAPI's versions."""
    if isinstance(node, list):
        return {promise for item in node for promise in promises(item, owner)}
    found = set()
    for key, value in node.items() if isinstance(node, dict) else ():
        if key in NAMED and isinstance(value, dict):
            found |= {(owner, name) for name in value}
            found |= {promise for name in value for promise in promises(value[name], f"{owner}.{name}")}
        elif key in PROMISES:
            found |= {(owner, key, item) for item in (value if isinstance(value, list) else [value])}
        else:
            found |= promises(value, owner)
    return found


@pytest.mark.parametrize("kind", Kind)
def test_the_committed_copy_is_current(kind):
    committed = json.loads((FOLDER / f"{kind}.json").read_bytes())
    advice = f"Run: talentloop schemas {kind} > docs/schemas/{kind}.json"
    assert promises(committed) == promises(printed(kind)), advice


def test_the_api_serves_what_the_command_prints(site):
    for kind, route in ROUTES.items():
        assert site.get(route, role=None) == printed(kind)


@pytest.mark.parametrize(
    ("kind", "record", "valid"),
    [
        ("search", {}, True),
        ("search", {"filters": {"work_authorization": "DE", "clearance": ["secret"], "skills": None}}, True),
        ("search", {"filters": {"skill": ["C++"]}}, False),
        ("search", {"size": 101}, False),
        ("events", {"type": "candidate.upserted", "candidate": {"id": "c", "skills": "C++", "new": 1}}, True),
        ("events", {"type": "candidate.upserted", "candidate": {}}, False),
        ("events", {"type": "feedback", "action": "hire", "candidate_id": "c", "job_id": "j"}, True),
        ("events", {"type": "feedback", "action": "hire", "candidate_id": "c", "job_id": None}, False),
        ("events", {"type": "job.upserted", "job": {"id": "j", "description": "Cook"}}, True),
        ("events", {"type": "job.upserted", "job": {"id": "j"}}, False),
    ],
)
def test_the_json_schema_accepts_what_the_product_accepts(kind, record, valid):
    schema = getattr(specifications, kind)()
    adapter, record = (EVENT, ENVELOPE | record) if kind == "events" else (TypeAdapter(Search), record)
    assert Draft202012Validator(schema).is_valid(record) == valid
    if valid:
        adapter.validate_python(record)
    else:
        with pytest.raises(ValidationError):
            adapter.validate_python(record)


def test_the_manual_gives_every_limit_and_only_real_routes():
    manual = (FOLDER.parent / "api.md").read_text(encoding="utf-8")
    paths = printed("openapi")["paths"]
    routes = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    listed = set(re.findall(r"`((?:GET|POST|DELETE) /\S+)`", manual))
    assert {route for route in routes if " /v1/" in route} <= listed <= routes
    stated = set(re.findall(r"\d(?:[\d,]*\d)?", manual.partition("## Limits")[2]))
    assert {f"{value:,}" for name, value in vars(limits).items() if name.isupper()} <= stated
