"""The generated documents, beside /openapi.json. They take no key."""

from fastapi import APIRouter

from talentloop.schemas import documents
from talentloop.schemas.documents import Document

router = APIRouter(tags=["documents"])


@router.get("/asyncapi.json")
def asyncapi() -> Document:
    """The Kafka topics and their messages."""
    return documents.asyncapi()


@router.get("/schemas/events.json")
def event_schema() -> Document:
    """One event, as JSON Schema."""
    return documents.events()


@router.get("/schemas/search.json")
def search_schema() -> Document:
    """A search, as JSON Schema."""
    return documents.search()
