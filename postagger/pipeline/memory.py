"""Handing freed memory back to the system, so that a long run stays the same size."""

import ctypes
import os
import sys
from itertools import count
from typing import Any

_PIECES_BETWEEN = 32  # what is handed back costs page faults to get again
_pieces = count(1)
_libc: Any = ctypes.CDLL(None) if sys.platform == "linux" else None
_trim = getattr(_libc, "malloc_trim", None)  # only glibc has it
# mallopt(3): each threshold's variable and number and as far as glibc would raise it.
_TRIM_VARIABLE = "MALLOC_TRIM_THRESHOLD_"
_THRESHOLDS = (_TRIM_VARIABLE, -1, 64 << 20), ("MALLOC_MMAP_THRESHOLD_", -3, 32 << 20)
_DEFAULT_THRESHOLD = 128 << 10


def piece_done() -> None:
    """Left alone, glibc keeps the holes in its heap, and they grow by 200 MB in a gigabyte."""
    if _trim and next(_pieces) % _PIECES_BETWEEN == 0:
        _trim(ctypes.c_size_t(0))


def reuse_freed_memory(is_wanted: bool) -> None:
    """Lift the thresholds that Dask's workers start with, or put them back.

    Under those, each array comes fresh from the system, and page faults add half to the time.
    """
    if _trim and _TRIM_VARIABLE in os.environ:
        for variable, number, raised in _THRESHOLDS:
            given = os.environ.get(variable, "")
            usual = int(given) if given.isdecimal() else _DEFAULT_THRESHOLD
            _libc.mallopt(number, raised if is_wanted else usual)
