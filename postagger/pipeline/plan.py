"""Which files are read and which are written, checked before any work starts."""

import os
import stat
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TextIO

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike, check_output
from postagger.corpus.catalogue import resolve
from postagger.formats.source import STANDARD_STREAM, files_in, shown_name


class Route(NamedTuple):
    source: str
    target: str


class Plan(NamedTuple):
    routes: list[Route]
    folder: str | None  # None if every route has the same target


def plan(paths: Sequence[str], output: str, also_read: Iterable[PathLike] = ()) -> Plan:
    """Folders go to a folder, as do files if the output is one or ends in a slash."""
    paths = list(map(resolve, paths))
    for path in paths:
        if " " in path and path.endswith((".", "!", "?")) and not os.path.lexists(path):
            raise InputError(
                f"{path[:60]!r} is no file. To tag a text, pipe it in: echo TEXT | postagger tag"
            )
    sources = {path: files_in(path) for path in paths}
    to_folder = output != STANDARD_STREAM and (
        output.endswith(("/", os.sep)) or any(map(_is_folder, [output, *paths]))
    )
    if to_folder:
        routes = _routes_to_folder(sources, Path(output))
    else:
        routes = [Route(source, output) for path in paths for source in sources[path]]
        if output != STANDARD_STREAM:
            check_output(output)
    read = [route.source for route in routes] + [os.fspath(path) for path in also_read]
    inputs = {_identity(path, sys.stdin): path for path in read}
    for target in dict.fromkeys(route.target for route in routes):
        if (identity := _identity(target, sys.stdout)) and identity in inputs:
            raise InputError(
                f"{shown_name(inputs[identity])}: this input is also an output, and would be lost. "
                "Write to another place."
            )
    return Plan(routes, output if to_folder else None)


def size_of(source: str) -> int | None:
    """In bytes; None for a pipe, or a file that cannot be reached."""
    status = _regular_file(source, sys.stdin)
    return status.st_size if status else None


def _is_folder(path: str) -> bool:
    return path != STANDARD_STREAM and Path(path).is_dir()


def _routes_to_folder(sources: dict[str, list[str]], folder: Path) -> list[Route]:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file, but the output must be a folder. Name one.")
    source_of: dict[str, str] = {}
    for path, files in sources.items():
        if path == STANDARD_STREAM:
            raise InputError(f"{folder}: standard input has no name to take here. Name a file.")
        # One folder's content goes straight into the output; otherwise each input keeps its name.
        is_sole_folder = len(sources) == 1 and _is_folder(path)
        root = folder if is_sole_folder else folder / Path(os.path.abspath(path)).name  # noqa: PTH100
        for file in files:
            target = str(root / Path(file).relative_to(path))
            if source_of.setdefault(target, file) != file:
                raise InputError(
                    f"{target}: both {source_of[target]} and {file} would be written here. "
                    "Tag them in separate runs."
                )
    return [Route(source, target) for target, source in source_of.items()]


def _identity(path: str, standard: TextIO) -> tuple[int, int] | None:
    """What is the same for every name of a file, be it a link or a redirected stream."""
    status = _regular_file(path, standard)
    return (status.st_dev, status.st_ino) if status else None


def _regular_file(path: str, standard: TextIO) -> os.stat_result | None:
    with suppress(OSError):
        status = os.fstat(standard.fileno()) if path == STANDARD_STREAM else Path(path).stat()
        if stat.S_ISREG(status.st_mode):
            return status
    return None
