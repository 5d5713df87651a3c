"""Handing freed memory back to the system, so that a long run stays the same size."""

import ctypes
import sys
from itertools import count

_PIECES_BETWEEN = 128  # what is handed back costs page faults to get again
_pieces = count(1)
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def piece_done() -> None:
    """Left alone, glibc keeps the holes in its heap, and they grow by 200 MB in a gigabyte."""
    if _trim and next(_pieces) % _PIECES_BETWEEN == 0:
        _trim(ctypes.c_size_t(0))
