"""LightGBM's wheel needs the system's OpenMP runtime, which a bare machine lacks."""

import ctypes
import sys

from talentloop.infra.local.downloads import Installation
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import Unavailable

_LIBRARY = "libgomp.so.1"


def load_openmp(settings: Settings) -> None:
    """Call before importing LightGBM. The local deployment's download holds a copy that serves."""
    if sys.platform != "linux":
        return
    for library in (_LIBRARY, Installation.of(settings).path / "lib" / _LIBRARY):
        try:
            ctypes.CDLL(str(library))
        except OSError:
            continue
        return
    raise Unavailable(f"Training needs {_LIBRARY}, which is not installed. Debian's package is `libgomp1`.")
