"""On the very first run, other cores compile the kernels that this process will come to last.

numba compiles under one lock, so this takes processes. They work backwards through
first_run.jsonl, and leave their work in the cache. A stale row only wastes their time;
`make first-run` writes the list anew.
"""

import atexit
import gc
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numba
import numpy as np
from numba.core import event

lazy from postagger.pipeline.jobs import job_count  # helpers need not wait for this import

KERNELS = Path(__file__).with_suffix(".jsonl")
_OBJECTS_BETWEEN_COLLECTIONS = 2_000_000


def compile_on_idle_cores() -> None:
    """Start helpers as soon as a kernel of the list is missing from the cache, if ever."""
    event.register("numba:compile", _FirstMiss())


class _FirstMiss(event.Listener):  # type: ignore[misc]
    has_started = False

    def on_start(self, started: Any) -> None:
        kernel = started.data["dispatcher"]
        has_cache = kernel.stats.cache_path is not None
        if not self.has_started and has_cache and name_of(kernel) in dict(_listed()):
            self.has_started = True
            # Searching the compiler's objects for garbage, now and at exit, takes a tenth longer.
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
            atexit.register(gc.freeze)
            with suppress(OSError):  # this process can do it all
                _start_helpers()

    def on_end(self, ended: Any) -> None:
        pass


def name_of(kernel: Any) -> str:
    return f"{kernel.py_func.__module__}:{kernel.py_func.__qualname__}"


def _listed() -> list[tuple[str, list[Any]]]:
    return list(map(json.loads, KERNELS.read_text("utf-8").splitlines()))


def _start_helpers() -> None:
    helpers = job_count(None) - 1
    for helper in range(helpers):
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(helper), str(helpers)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        atexit.register(process.wait)
        atexit.register(process.kill)  # runs first; a half-written kernel is only a miss


def _numba_type(spelt: Any) -> Any:
    """From "int64", "uint8[:]", a list for a tuple, or {"module:Class": list} for a named one."""
    if isinstance(spelt, str):
        item = numba.from_dtype(np.dtype(spelt.partition("[")[0]))
        return numba.types.Array(item, spelt.count(":"), "C") if ":" in spelt else item
    name, items = next(iter(spelt.items())) if isinstance(spelt, dict) else (None, spelt)
    parts = list(map(_numba_type, items))
    return numba.types.BaseTuple.from_types(parts, name and resolve_name(name))


def _compile_share(helper: int, helpers: int) -> None:
    gc.disable()
    for name, arguments in _listed()[::-1][helper::helpers]:
        with suppress(Exception):  # the row is stale, or the main process will meet the same fault
            resolve_name(name).compile(tuple(map(_numba_type, arguments)))


if __name__ == "__main__":
    _compile_share(*map(int, sys.argv[1:]))
