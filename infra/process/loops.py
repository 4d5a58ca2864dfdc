"""How a role runs: until it is signalled, doing periodic work, and waiting for services that are away."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import uvloop
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential

from talentloop.schemas.errors import TalentloopError, Unavailable

log = logging.getLogger(__name__)
T = TypeVar("T")
LONGEST_PAUSE_SECONDS = 60


def run_until_signalled(role: Coroutine[Any, Any, None]) -> None:
    """Blocks. SIGTERM or SIGINT cancels the role, which then cleans up; any other failure is raised."""

    async def main() -> None:
        task = asyncio.create_task(role)
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        with suppress(asyncio.CancelledError):
            await task

    uvloop.run(main())


def run_apart(work: Coroutine[Any, Any, T]) -> T:
    """Blocks. Unlike `asyncio.run`, it serves a caller whose thread has an event loop."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()


async def every(seconds: float, work: Callable[[], Awaitable[object]]) -> None:
    """Until cancelled. A failure is logged once while it lasts, and is tried again within a minute."""
    failure = None
    while True:
        try:
            await work()
            failure = None
        except Exception as error:
            # Only our own messages are sure to quote no profile.
            cause = str(error) if isinstance(error, TalentloopError) else type(error).__name__
            if cause != failure:
                log.warning(
                    "Periodic work failed: %s", cause, exc_info=not isinstance(error, TalentloopError)
                )
            failure = cause
        # Python 3.11's `wait_for`, which Redis's client uses, can swallow a cancellation.
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError
        await asyncio.sleep(min(seconds, LONGEST_PAUSE_SECONDS) if failure else seconds)


async def patiently(work: Callable[[], Awaitable[T]]) -> T:
    """Repeats the work for as long as a service is away."""
    retrying = AsyncRetrying(
        retry=retry_if_exception_type(Unavailable), wait=wait_exponential(0.1, max=2), before_sleep=_log_wait
    )

    async def attempt() -> T:
        return await work()

    return await retrying(attempt)


def _log_wait(state: RetryCallState) -> None:
    log.warning("Waiting for a service", extra={"cause": str(state.outcome and state.outcome.exception())})
