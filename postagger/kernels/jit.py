"""The one wrapper around numba's compiler.

A cached kernel is compiled again when its file changes, or one from which that imports a kernel or
an intrinsic by name. So its constants must come from those files.
Kernels have no bounds checks: their callers validate ids, offsets and shapes first.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any, overload

import numba
import numpy as np
from numba.core import event

from postagger.kernels.cache import KernelCache

# Lets sums be vectorised. Full `fastmath` would also make `x == -inf` false.
REORDER_SUMS = {"reassoc", "contract", "nsz"}

# An unsigned index spares numba's test for a negative one, so loops vectorise.
unsigned: Any = np.uint64
signed: Any = np.int64  # numba's `int` keeps a small integer's own width and sign


@overload
def kernel[Function: Callable[..., Any]](function: Function, /) -> Function: ...
@overload
def kernel[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile a function on first use, releasing the GIL.

    With `allocates=False` it may make no array, and counts no references to those that it is given,
    so it compiles sooner and is cheaper to call. Other options are `numba.njit`'s.
    """
    if function is None:
        return partial(kernel, **options)
    if not options.pop("allocates", True):
        options["_nrt"] = False
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True} | options
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError):  # numba found no writable cache folder
        compiled._cache = KernelCache(function, options)
    return compiled


@cache
def _announce_compiling() -> None:
    logging.getLogger("postagger").info("Compiling for this machine; later runs start at once.")


class _CompileListener(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("postagger."):
            _announce_compiling()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileListener())
