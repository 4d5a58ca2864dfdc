import time


def eventually(read, seconds=60):
    """Calls `read` until it gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (found := read()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
    return found
