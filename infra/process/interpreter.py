"""This process, tuned for a long-running role."""

import gc
import sys

from threadpoolctl import threadpool_limits


def settle() -> None:
    """Call once start-up is over."""
    # A batch or a search makes thousands of young objects, and each collection that they set off would walk
    # the models and vocabularies as well.
    gc.freeze()
    gc.set_threshold(100_000)
    # While a thread fills a page, the event loop would otherwise wait 5 ms for the interpreter after each system call.
    sys.setswitchinterval(0.0005)
    # Our matrices are small, and BLAS's helper threads spin between them on cores that OpenSearch needs.
    threadpool_limits(1, "blas")
