"""Compiled kernels on disk. A file that cannot be read is a miss; one that cannot be written is
skipped.

This builds on numba's private classes, which is why pyproject.toml caps its version.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import config, serialize
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic
from numba.core.runtime import rtsys

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(FunctionCache):  # type: ignore[misc]
    """numba's cache, except that it watches more files, and loads without setting up the compiler.

    Doing so imports all of numba's library and scipy.linalg: a third of the time to tag a sentence.
    On a miss the compiler sets itself up, as it does for functions that have no cache.
    """

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function)
        self._cache_file = _Files(self.cache_path, self._impl.filename_base)
        self._options = {
            name: sorted(value) if isinstance(value, set) else value
            for name, value in options.items()
        }

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            return super().load_overload(signature, _LoadingContext(context))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        settings = numba.__version__, config.BOUNDSCHECK, config.OPT, self._options
        return super()._index_key(signature, codegen), settings, _digest(self._py_func.__module__)


class _Files:
    """A file for each key, which begins with its checksum.

    numba keeps an index beside numbered files. A full disk, a kill or two processes at once can
    leave that pointing at the wrong code, and damaged machine code crashes.
    """

    def __init__(self, folder: str, kernel_name: str) -> None:
        self._folder, self._kernel_name = folder, kernel_name

    def load(self, key: Any) -> Any:
        stored = self._path(key).read_bytes()
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        return pickle.loads(content) if hashlib.sha256(content).digest() == checksum else None

    def save(self, key: Any, compiled: Any) -> None:
        content = serialize.dumps(compiled)
        self._path(key).write_bytes(hashlib.sha256(content).digest() + content)

    def _path(self, key: Any) -> Path:
        name = hashlib.sha256(repr(key).encode()).hexdigest()[:20]
        return Path(self._folder, f"{self._kernel_name}.{name}.nbc")


@cache
def _digest(module: str) -> bytes:
    """Of a module's source, and that of each module whose compiled functions it imports."""
    names = vars(sys.modules[module])
    compiled = (value for value in names.values() if isinstance(value, Dispatcher | _Intrinsic))
    imported = sorted({function.__module__ for function in compiled} - {module})
    source = Path(names["__file__"]).read_bytes()
    return hashlib.sha256(b"".join([source, *map(_digest, imported)])).digest()


class _LoadingContext:
    """A target context that prepares only what finished machine code needs: numba's runtime."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def refresh(self) -> None:
        rtsys.initialize(self._context)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)
