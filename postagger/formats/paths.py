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
    return list(_walk(str(Path(path)), frozenset()))


def _walk(folder: str, above: frozenset[str]) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in above:  # a link back to a folder that we are inside
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except PermissionError:
        yield folder  # reported when it is read, like any other bad file
        return
    for entry in entries:
        path = entry.name if folder == os.curdir else entry.path
        if _is_hidden(entry):
            continue
        if os.path.isdir(path):
            yield from _walk(path, above | {real})
        elif os.path.isfile(path) or not os.path.exists(path):  # a broken link is reported later
            yield path


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    """Windows marks its own, such as Thumbs.db and desktop.ini, with no dot."""
    if sys.platform == "win32":
        attributes = entry.stat(follow_symlinks=False).st_file_attributes
        if attributes & stat.FILE_ATTRIBUTE_HIDDEN:
            return True
    return entry.name.startswith(".")


def shown_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_STREAM else path


def is_gzip(path: str) -> bool:
    return path.lower().endswith(".gz")


def suffix_of(path: PathLike) -> str:
    """In lower case, and before any `.gz`."""
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]
