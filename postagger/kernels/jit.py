"""The one wrapper around numba's compiler.

A cached kernel is compiled again when its file changes, or one from which that imports a kernel or
an intrinsic by name. So its constants must come from those files.
Kernels have no bounds checks: their callers validate ids, offsets and shapes first.
"""

import hashlib
import logging
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

# Lets sums be vectorised. Full `fastmath` would also make `x == -inf` false.
REORDER_SUMS = {"reassoc", "contract", "nsz"}

# An unsigned index spares numba's test for a negative one, so loops vectorise.
unsigned: Any = np.uint64
signed: Any = np.int64  # numba's `int` keeps a small integer's own width and sign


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
        compiled = compile_with(cache=True)(function)
    except RuntimeError:  # numba found no writable cache folder
        return cast(Function, compile_with()(function))
    compiled._cache = _Cache(function)  # should numba rename this, it keeps its own, slower cache
    return cast(Function, compiled)


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's cache, except that it watches more files, and loads without setting up the compiler.

    Doing so imports all of numba's library and scipy.linalg: a third of the time to tag a sentence.
    On a miss the compiler sets itself up, as it does for functions that have no cache.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        return super().load_overload(signature, _LoadingContext(context))

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return super()._index_key(signature, codegen), _digest(self._py_func.__module__)


@cache
def _digest(module: str) -> bytes:
    """Of a module's source, and that of each module whose compiled functions it imports."""
    names = vars(sys.modules[module])
    compiled = (value for value in names.values() if isinstance(value, Dispatcher | _Intrinsic))
    lenders = sorted({function.__module__ for function in compiled} - {module})
    source = Path(names["__file__"]).read_bytes()
    return hashlib.sha256(b"".join([source, *map(_digest, lenders)])).digest()


class _LoadingContext:
    """A target context that prepares only what finished machine code needs: numba's runtime."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def refresh(self) -> None:
        rtsys.initialize(self._context)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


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
