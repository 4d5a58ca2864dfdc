"""Other processes, for work that needs a core of its own or may crash."""

import asyncio
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context, parent_process

IDLE_SECONDS = 300


class Helpers:
    """They start with the first work, and end when they have long had none, or when this process does."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool: ProcessPoolExecutor | None = None
        self._users = 0
        self._idle: asyncio.TimerHandle | None = None

    @contextmanager
    def pool(self) -> Iterator[ProcessPoolExecutor]:
        """For use on the event loop. After a `BrokenExecutor`, the next user gets new processes."""
        if self._idle:
            self._idle.cancel()
        pool = self._pool = self._pool or ProcessPoolExecutor(self._count, get_context("spawn"), _start)
        self._users += 1
        try:
            yield pool
        except BrokenExecutor:
            self._pool = None if self._pool is pool else self._pool
            raise
        finally:
            self._users -= 1
            if not self._users:
                self._idle = asyncio.get_running_loop().call_later(IDLE_SECONDS, self.close)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool = None


def _start() -> None:
    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer.
    threading.Thread(target=end_with_parent, daemon=True).start()
