"""Failures that a user can act on. Each message gives what was found, what was expected and what to do."""

from pydantic import ValidationError


class TalentloopError(Exception):
    code = "error"
    status = 500


class InvalidInput(TalentloopError):
    """Sending the same thing again will fail again."""

    code = "invalid"
    status = 422


class Unauthorized(TalentloopError):
    code = "unauthorized"
    status = 401


class Forbidden(TalentloopError):
    code = "forbidden"
    status = 403


class Conflict(TalentloopError):
    """Someone else changed it first. Look again before deciding."""

    code = "conflict"
    status = 409


class NotFound(TalentloopError):
    code = "not_found"
    status = 404


class Expired(TalentloopError):
    code = "expired"
    status = 410


class Unavailable(TalentloopError):
    """A service is out of reach. The same request may succeed later."""

    code = "unavailable"
    status = 503


class Overloaded(Unavailable):
    code = "overloaded"


def reasons(error: ValidationError) -> str:
    """Names each bad field and why. Never quotes the input, which may be personal."""
    problems = error.errors(include_input=False, include_url=False)
    return "; ".join(
        f"{'.'.join(map(str, problem['loc'])) or 'record'}: {problem['msg'].removeprefix('Value error, ')}"
        for problem in problems[:10]
    )
