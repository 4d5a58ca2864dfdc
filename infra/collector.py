"""Python's garbage collector, tuned for a long-running role."""

import gc


def settle() -> None:
    """Call once start-up is over.

    A batch or a search makes thousands of young objects, and each collection that they set off would walk
    the models and vocabularies as well.
    """
    gc.freeze()
    gc.set_threshold(100_000)
