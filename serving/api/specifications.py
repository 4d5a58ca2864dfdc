"""The generated documents, beside /openapi.json. They take no key."""

from fastapi import APIRouter

from talentloop.schemas import specifications
from talentloop.schemas.specifications import Document

router = APIRouter(tags=["documents"])


@router.get("/asyncapi.json")
def asyncapi() -> Document:
    """The Kafka topics and their messages."""
    return specifications.asyncapi()


@router.get("/schemas/events.json")
def event_schema() -> Document:
    """One event, as JSON Schema."""
    return specifications.events()


@router.get("/schemas/search.json")
def search_schema() -> Document:
    """A search, as JSON Schema."""
    return specifications.search()
