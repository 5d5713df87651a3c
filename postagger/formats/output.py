"""Where bytes go: a file that is whole or absent, a .gz file, or standard output."""

import gzip
import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import BinaryIO

from postagger.basics.errors import InputError
from postagger.basics.files import STANDARD_STREAM, Commit, PathLike, atomic_write
from postagger.formats.format import Format, Style, Write, Writer
from postagger.formats.paths import is_gzip

_GZIP_LEVEL = 3  # three times as fast as the usual 6, for a file a fifth larger
_WORTH_STORING = 1 << 16  # bytes


def is_terminal(path: PathLike) -> bool:
    return path == STANDARD_STREAM and sys.stdout.isatty()


@contextmanager
def open_writer(
    path: PathLike, format: Format, style: Style = Style(), commit: Commit | None = None
) -> Iterator[Writer]:
    assert format.writer is not None
    if is_terminal(path):
        if format.is_binary:
            raise InputError(f"A terminal cannot show {format.name}. Name a file with -o.")
        style = style._replace(coloured=not os.environ.get("NO_COLOR"))
    with open_output(path, commit) as write, closing(format.writer(write, style)) as writer:
        yield writer
        writer.finish()


@contextmanager
def open_output(path: PathLike, commit: Commit | None = None) -> Iterator[Write]:
    """A way to write to standard output for "-", or else atomically, and compressed for .gz."""
    with atomic_write(path, commit=commit) as file:
        if not is_gzip(str(path)):
            yield partial(_write_through, file) if file.seekable() else file.write
            return
        with gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0) as compressed:
            yield compressed.write


def _write_through(file: BinaryIO, data: bytes) -> None:
    """Linux then starts to store the data, so the final flush does not wait for all of it."""
    file.write(data)
    if sys.platform == "linux" and len(data) > _WORTH_STORING:
        os.posix_fadvise(file.fileno(), file.tell() - len(data), len(data), os.POSIX_FADV_DONTNEED)
