"""The files that paths and folders name."""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from postagger.basics.files import STANDARD_STREAM, PathLike

Paths = PathLike | Iterable[PathLike]


def path_list(paths: Paths) -> list[str]:
    if isinstance(paths, str | os.PathLike):
        return [os.fspath(paths)]
    if isinstance(paths, io.IOBase) or not isinstance(paths, Iterable):
        raise TypeError(f"Expected a path or a list of paths, not {type(paths).__name__}.")
    return [os.fspath(path) for path in paths]


def files_in(path: str) -> list[str]:
    """The file itself, or a folder's files at any depth, by name, leaving out hidden ones."""
    if path != STANDARD_STREAM and not os.path.lexists(path):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
    if path == STANDARD_STREAM or not Path(path).is_dir():
        return [path]
    return list(_walk(Path(path), frozenset()))


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[str]:
    if (real := folder.resolve()) in above:  # a link back to a folder that we are inside
        return
    try:
        entries = sorted(folder.iterdir(), key=str)  # on Windows, paths sort without case
    except PermissionError:
        yield str(folder)  # reported when it is read, like any other bad file
        return
    for entry in entries:
        if _is_hidden(entry):
            continue
        if entry.is_dir():
            yield from _walk(entry, above | {real})
        elif entry.is_file() or not entry.exists():  # a broken link is reported when it is read
            yield str(entry)


def _is_hidden(entry: Path) -> bool:
    """Windows marks its own, such as Thumbs.db and desktop.ini, with no dot."""
    if sys.platform == "win32" and entry.lstat().st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN:
        return True
    return entry.name.startswith(".")


def shown_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_STREAM else path


def is_gzip(path: str) -> bool:
    return path.lower().endswith(".gz")


def suffix_of(path: PathLike) -> str:
    """In lower case, and before any `.gz`."""
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]  # noqa: PTH122
