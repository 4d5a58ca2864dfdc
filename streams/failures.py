"""What may be logged of an unexpected error."""

import traceback


def trace_of(error: BaseException) -> dict[str, str]:
    """Its kind and where it arose. Its own words are left out, since they may quote a profile."""
    return {"error": type(error).__name__, "at": "".join(traceback.format_tb(error.__traceback__))}
