"""Request bodies are read after the key is checked, up to a limit, and as JSON whatever their content type."""

from typing import Any, TypeVar

from fastapi import Request, Response
from pydantic import BaseModel, ValidationError

from talentloop.schemas import limits
from talentloop.schemas.errors import InvalidInput, reasons

M = TypeVar("M", bound=BaseModel)


class TooLarge(InvalidInput):
    code = "too_large"
    status = 413


async def body(request: Request, limit: int) -> bytes:
    refusal = TooLarge(f"The body is over {limit:,} bytes. Send less at a time.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    received = bytearray()
    async for chunk in request.stream():
        received += chunk
        if len(received) > limit:
            raise refusal
    return bytes(received)


async def parsed(request: Request, model: type[M]) -> M:
    try:
        return model.model_validate_json(await body(request, limits.SEARCH_BYTES))
    except ValidationError as error:
        raise InvalidInput(reasons(error)) from None


def reply(model: BaseModel, status: int = 200) -> Response:
    return Response(model.model_dump_json(), status, media_type="application/json")


def takes(schema_name: str) -> dict[str, Any]:
    """A route's `openapi_extra`, for a body that the route reads itself."""
    schema = {"$ref": f"#/components/schemas/{schema_name}"}
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}
