import asyncio
import inspect
import time


def eventually(read, seconds=60):
    """Calls `read` until it gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (found := read()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
    return found


async def until(check, seconds=60):
    """Waits, without blocking the event loop, until `check` gives something true. It may be a coroutine function."""
    deadline = time.monotonic() + seconds
    while not (await found if inspect.isawaitable(found := check()) else found):
        assert time.monotonic() < deadline, "it did not happen in time"
        await asyncio.sleep(0.05)
