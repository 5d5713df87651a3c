"""The one wrapper around numba's compiler.

numba's cache watches only a kernel's own file, so a kernel's helpers and constants live beside it.
Kernels have no bounds checks: their callers validate ids, offsets and shapes first.
"""

import logging
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Lets sums be vectorised. Full `fastmath` would also make `x == -inf` false.
REORDER_SUMS = {"reassoc", "contract", "nsz"}


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Function | None = None, /, **options: Any) -> Any:
    """Compile a function on first use, releasing the GIL. Options are `numba.njit`'s."""
    if function is None:
        return partial(kernel, **options)
    compile_with = partial(
        numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options
    )
    try:
        return cast(Function, compile_with(cache=True)(function))
    except RuntimeError:  # numba found no writable cache folder
        return cast(Function, compile_with()(function))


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
