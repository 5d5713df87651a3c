"""Pausing the garbage collector."""

import gc
import os

_pauses: set[object] = set()  # those that have switched the collector off


class collector_paused:
    """Build many lists or tuples that hold no cycles: collecting makes that six times slower.

    The switch is the whole process's. Only a pause that finds it on touches it, and that pause
    turns it on again. So however threads overlap, it ends as it began, with no lock.
    """

    __slots__ = ()

    def __enter__(self) -> None:
        if gc.isenabled():
            _pauses.add(self)
            gc.disable()

    def __exit__(self, *error: object) -> None:
        if self in _pauses:
            gc.enable()
            _pauses.discard(self)


def _end_pauses() -> None:
    """The threads that would have ended them do not exist in a forked child."""
    if _pauses:
        gc.enable()
        _pauses.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_end_pauses)
