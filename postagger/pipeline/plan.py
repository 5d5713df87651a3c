"""Which files are read and which are written, checked before any work starts."""

import os
import sys
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from postagger.basics.errors import InputError
from postagger.basics.files import (
    STANDARD_STREAM,
    Output,
    PathLike,
    check_output,
    ignores_case,
    readers_of,
    refuse_overwriting,
    regular_file,
)
from postagger.corpus.catalogue import resolve
from postagger.formats.format import Format
from postagger.formats.paths import files_in, is_gzip, suffix_of
from postagger.formats.registry import SUFFIXES, is_telling, output_format


class Route(NamedTuple):
    source: str
    target: Output
    given: str | None = None  # the source as the user named it, if that was otherwise

    def absolute(self) -> Route:
        target = Output(Path(self.target).absolute())
        target.readers = self.target.readers
        return Route(str(Path(self.source).absolute()), target, self.source)


class Plan(NamedTuple):
    routes: list[Route]
    folder: str | None  # None if every route has the same target


def plan(
    paths: Sequence[str],
    output: str,
    also_read: Sequence[PathLike] = (),
    target_format: str | None = None,
) -> Plan:
    """The output is a folder if it is one or ends in a slash, and by default for a folder."""
    paths = list(map(resolve, paths))
    for path in paths:
        if " " in path and path.endswith((".", "!", "?")) and not os.path.lexists(path):
            raise InputError(
                f"{path[:60]!r} is no file. To tag a text, pipe it in: echo TEXT | postagger tag"
            )
    sources = {path: files_in(path) for path in paths}
    names_a_file = output == STANDARD_STREAM or is_telling(output) or suffix_of(output) == ".txt"
    to_folder = output.endswith(("/", os.sep)) or _is_folder(output)
    to_folder |= not names_a_file and any(map(_is_folder, paths))
    read = [*(file for files in sources.values() for file in files), *also_read]
    if not to_folder:
        if output != STANDARD_STREAM and not any(sources.values()):
            raise InputError(f"{output}: there are no files to tag. Name a folder that holds some.")
        output_format(target_format, output)
        target = check_output(output, *paths, *read)
        return Plan([Route(file, target) for path in paths for file in sources[path]], None)
    routes = _routes_to_folder(sources, Path(output), output_format(target_format, ""))
    refuse_overwriting((route.target for route in routes), read)
    shared = readers_of([*filter(_is_folder, paths), *also_read])
    for route in routes:
        route.target.readers = shared | readers_of([route.source])
    return Plan(routes, output)


def size_of(source: str) -> int | None:
    """In bytes; None for a pipe, or a file that cannot be reached."""
    status = regular_file(source, sys.stdin)
    return status.st_size if status else None


def text_size(source: str) -> int:
    """Roughly: compressed text is several times its size, and a pipe may never end."""
    size = size_of(source)
    return sys.maxsize if size is None else size * (4 if is_gzip(source) else 1)


def _is_folder(path: str) -> bool:
    return path != STANDARD_STREAM and Path(path).is_dir()


def _routes_to_folder(
    sources: dict[str, list[str]], folder: Path, format: Format | None
) -> list[Route]:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file, but the output must be a folder. Name one.")
    source_of: dict[str, str] = {}
    for path, files in sources.items():
        if path == STANDARD_STREAM:
            raise InputError(f"{folder}: standard input has no name to take here. Name a file.")
        # One folder's content goes straight into the output; otherwise each input keeps its name.
        is_sole_folder = len(sources) == 1 and _is_folder(path)
        root = folder if is_sole_folder else folder / Path(os.path.abspath(path)).name
        is_folder, base = _is_folder(path), os.path.join(Path(path), "")
        for file in files:
            inside = os.path.join(root, file.removeprefix(base)) if is_folder else str(root)
            target = _true_name(inside, format)
            if source_of.setdefault(target, file) != file:
                raise InputError(
                    f"{target}: both {source_of[target]} and {file} would be written here. "
                    "Tag them in separate runs."
                )
    _refuse_twins(source_of, folder)
    return [Route(source, Output(target)) for target, source in source_of.items()]


def _refuse_twins(source_of: dict[str, str], folder: Path) -> None:
    """Names that differ only in case, or in how accents are stored, may be those of one file."""
    first_of: dict[str, str] = {}
    for target, source in source_of.items():
        first = first_of.setdefault(unicodedata.normalize("NFD", target).casefold(), source)
        if first != source:
            if not ignores_case(folder):
                return
            raise InputError(
                f"{target}: both {first} and {source} would be written here, since this disk "
                "ignores case. Rename one."
            )


def _true_name(name: str, format: Format | None) -> str:
    """The name, with a further suffix if its own would promise another format than it gets."""
    own = SUFFIXES.get(suffix_of(name))
    if format is None:
        is_true = not is_telling(name) or (own is not None and own.writer is not None)
    else:
        is_true = own is format or not (is_telling(name) or format.is_binary)
    if is_true:
        return name
    stem, packing = (name[:-3], name[-3:]) if is_gzip(name) else (name, "")
    return stem + (format.suffixes[0] if format and format.suffixes else ".txt") + packing
