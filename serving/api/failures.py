"""Every failure leaves as `{"error": {"code", "message"}}`."""

import logging
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from talentloop.infra.stores.api_keys import Key
from talentloop.schemas.errors import TalentloopError, Unavailable
from talentloop.schemas.response import Failure, Problem
from talentloop.schemas.scope import DEFAULT_TENANT
from talentloop.serving.api.bodies import reply
from talentloop.serving.api.events import BadEvents

log = logging.getLogger(__name__)
_AWAY = "A part of the service is out of reach just now. Try again in a moment."
_HEADERS = {
    500: {"Connection": "close"},
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}


def handle_failures(app: FastAPI) -> None:
    @app.exception_handler(TalentloopError)
    async def ours(request: Request, error: TalentloopError) -> Response:
        if error.code == Unavailable.code and not _operates(getattr(request.state, "key", None)):
            log.warning("%s", error)
            return _failure(error.status, Problem(code=error.code, message=_AWAY))
        faults = error.faults if isinstance(error, BadEvents) else []
        return _failure(error.status, Problem(code=error.code, message=str(error), details=faults))

    @app.exception_handler(RequestValidationError)
    async def parameters(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return _failure(422, Problem(code="invalid", message=f"{first['loc'][-1]}: {first['msg']}"))

    @app.exception_handler(HTTPException)
    async def routing(_: Request, error: HTTPException) -> Response:
        code = HTTPStatus(error.status_code).name.lower()
        response = _failure(
            error.status_code, Problem(code=code, message=f"{error.detail}. See /openapi.json.")
        )
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(ClientDisconnect)
    async def gone(*_: object) -> Response:
        return _failure(400, Problem(code="invalid", message="The body ended early."))

    @app.exception_handler(Exception)
    async def bug(*_: object) -> Response:
        return _failure(500, Problem(code="error", message="This is a fault of ours. The API's log has it."))


def _operates(key: Key | None) -> bool:
    """Whether the caller may be told the services' addresses, and could act on them."""
    return key is not None and key.role != "search" and key.tenant == DEFAULT_TENANT


def _failure(status: int, problem: Problem) -> Response:
    response = reply(Failure(error=problem), status)
    response.headers.update(_HEADERS.get(status, {}))
    return response
