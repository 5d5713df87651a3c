"""Outputs that are whole or not there, that spare the inputs, and that are as private as they.

As on the command line, "-" is standard input among inputs and standard output among outputs.
"""

import errno
import io
import os
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, BinaryIO, TextIO, cast
lazy import ctypes

from postagger.basics.errors import InputError
from postagger.basics.terminal import Terminal

PathLike = str | os.PathLike[str]
STANDARD_STREAM = "-"

# Who may read some data, besides its owner: those who are in all of these groups.
Readers = frozenset[int]
EVERYONE: Readers = frozenset()
_NO_GROUP = -1

_OPEN_FILES = ("/dev/fd", "/proc/self/fd", "/proc/thread-self/fd")
_MOST_LINKS = 40


class Output(str):
    """A checked path that knows who may read its inputs. `atomic_write` lets no others read it."""

    readers: Readers = EVERYONE


def check_output(output: PathLike, *inputs: PathLike | None) -> Output:
    """Refuse, before any long work, an output file that cannot be made or that is an input."""
    checked, target = Output(os.fspath(output)), Path(output)
    if checked != STANDARD_STREAM and target.is_dir():
        raise InputError(f"{output}: this is a folder. Name a file to write.")
    if not target.parent.is_dir():
        raise InputError(f"{output}: there is no folder {target.parent}. Make it first.")
    given = [path for path in inputs if path is not None]
    refuse_overwriting([output], given)
    checked.readers = readers_of(given) | getattr(output, "readers", EVERYONE)
    return checked


def refuse_overwriting(outputs: Iterable[PathLike], inputs: Iterable[PathLike]) -> None:
    """Refuse an output that is an input by any name: a link, another case, a redirected stream."""
    read = {_identity(path, sys.stdin) for path in inputs} - {None}
    for output in outputs:
        if _identity(output, sys.stdout) in read:
            name = "standard output" if output == STANDARD_STREAM else output
            raise InputError(
                f"{name}: this is also an input, and would be lost. Write to another place."
            )


def ignores_case(folder: Path) -> bool:
    """Whether names that differ only in case are one file here, as on Windows and macOS."""
    existing = next(place for place in (folder, *folder.absolute().parents) if place.is_dir())
    with tempfile.TemporaryDirectory(prefix=".case", dir=existing) as probe:
        return Path(existing, Path(probe).name.swapcase()).exists()


def readers_of(inputs: Iterable[PathLike]) -> Readers:
    """Who may read all of these files and folders. A pipe sets no limit. Combine with `|`."""
    groups = set()
    for status in filter(None, (_status(path, sys.stdin) for path in inputs)):
        if stat.S_ISREG(mode := status.st_mode) or stat.S_ISDIR(mode):
            if not mode & stat.S_IRGRP:
                groups.add(_NO_GROUP)
            elif not mode & stat.S_IROTH:
                groups.add(status.st_gid)
    return frozenset(groups)


def regular_file(path: PathLike, standard: TextIO) -> os.stat_result | None:
    """None for a pipe, a device, or what cannot be reached. "-" stands for `standard`."""
    status = _status(path, standard)
    return status if status and stat.S_ISREG(status.st_mode) else None


class Commit(list[tuple[str, str]]):
    """Files that wait to take their names together. Use it in a `with` block.

    Waiting for the disk takes longer than making a short file, and Linux can wait for many at once.
    """

    def __enter__(self) -> Commit | None:
        return self if sys.platform == "linux" else None

    def __exit__(self, *details: object) -> None:
        try:
            for file in {os.stat(path).st_dev: path for path, _ in self}.values():
                _sync_file_system(file)
            while self:
                os.replace(*self[-1])
                self.pop()
        finally:
            for unfinished, _ in self:
                Path(unfinished).unlink(missing_ok=True)


def _sync_file_system(member: str) -> None:
    with open(member, "rb") as file:
        if ctypes.CDLL(None, use_errno=True).syncfs(file.fileno()):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


@contextmanager
def atomic_write(
    path: PathLike, readers: Readers = EVERYONE, commit: Commit | None = None
) -> Iterator[BinaryIO]:
    """A binary file that takes the name `path` only when the block ends without an error.

    One that it replaces passes on its owner, group and mode. Only `readers`, and those of an
    `Output`, may read it. A stream, such as "-", /dev/stdout or a pipe, is written as it stands,
    without a buffer; a terminal is shown control characters harmlessly.
    """
    if path == STANDARD_STREAM:
        sys.stdout.flush()
        yield _as_stream(sys.stdout.buffer)
    elif (stream := _open_stream(path)) is not None:
        with stream:
            yield _as_stream(stream)
    else:
        with _replacing(path, readers | getattr(path, "readers", EVERYONE), commit) as file:
            yield file


@contextmanager
def _replacing(path: PathLike, readers: Readers, commit: Commit | None) -> Iterator[BinaryIO]:
    # Write through a link, not over it.
    target = os.path.realpath(path) if os.path.islink(path) else os.fspath(path)
    folder, name = os.path.split(target)
    unfinished = os.path.join(folder, f".{name[:48]}.{os.urandom(4).hex()}.partial")
    replaced = regular_file(target, sys.stdout)
    # Whoever opens a file keeps it open, so it must be private from its first moment.
    mode = 0o600 if replaced or readers else 0o666
    try:
        with open(unfinished, "xb", opener=partial(os.open, mode=mode)) as file:
            if (replaced or readers) and sys.platform != "win32":  # it has no owners or modes
                _give_access(file.fileno(), replaced, readers)
            yield file
            file.flush()
            if commit is None:
                os.fsync(file.fileno())
        if commit is None:
            os.replace(unfinished, target)  # Windows moves only a closed file
        else:
            commit.append((unfinished, target))
    except BaseException as error:
        with suppress(OSError):
            os.unlink(unfinished)
        if isinstance(error, OSError) and error.filename == unfinished:
            if sys.platform == "win32" and error.filename2 and error.errno == errno.EACCES:
                error.strerror = "it is read-only, or open in another program. Close it there."
            error.filename, error.filename2 = os.fspath(path), None
        raise


def _give_access(file: int, replaced: os.stat_result | None, readers: Readers) -> None:
    """As far as the system allows. Where it does not, the file is the more private."""
    group = replaced.st_gid if replaced else min(readers)
    mode = stat.S_IMODE(replaced.st_mode) & 0o777 if replaced else 0o640
    with suppress(OSError):
        os.fchown(file, -1, group)
    if readers:
        mode &= ~stat.S_IRWXO
    if os.fstat(file).st_gid != group:  # another group gets no more than others do
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    if readers - {group}:
        mode &= ~stat.S_IRWXG
    with suppress(OSError):
        os.fchmod(file, mode)
        if replaced:
            os.fchown(file, replaced.st_uid, -1)


def _open_stream(path: PathLike) -> BinaryIO | None:
    """What must not be replaced: a device, a pipe, or a name for a file that is already open."""
    status = _status(path, None)
    if status and (descriptor := _descriptor(path)) is not None:
        sys.stdout.flush()
        return open(descriptor, "wb", closefd=False)  # opening its name would erase a log
    if status and Path(path).is_relative_to("/proc"):  # another process's
        return Path(path).open("ab")
    return Path(path).open("wb") if status and not stat.S_ISREG(status.st_mode) else None


def _descriptor(path: PathLike) -> int | None:
    """The number of our own open file for which a name such as /dev/stdout stands."""
    name = os.fspath(path)
    for _ in range(_MOST_LINKS):
        folder, last = os.path.split(name)
        real = os.path.realpath(folder) if last.isdecimal() else ""
        if real.endswith("/fd") and real in map(os.path.realpath, _OPEN_FILES):
            return int(last)
        if not os.path.islink(name):
            break
        name = str(Path(folder, Path(name).readlink()))
    return None


def _as_stream(stream: IO[bytes]) -> BinaryIO:
    if not isinstance(stream, Terminal):
        stream = cast(BinaryIO, Terminal(stream) if stream.isatty() else _Unbuffered(stream))
    return cast(BinaryIO, stream)


class _Unbuffered(io.RawIOBase):
    """A waiting reader gets each write at once, and one that fails is not tried again at exit."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._raw = getattr(stream, "raw", stream)

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        rest = whole = memoryview(data).cast("B")
        try:
            while rest:
                rest = rest[self._raw.write(rest) :]
        except OSError as error:
            if sys.platform == "win32" and error.errno == errno.EINVAL:  # the pipe is closed
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
            raise
        return len(whole)


def _status(path: PathLike, standard: TextIO | None) -> os.stat_result | None:
    with suppress(OSError, ValueError):
        if path == STANDARD_STREAM:
            return os.fstat(standard.fileno()) if standard else None
        # Only on Linux is a name such as /dev/fd/1 a link to the file.
        descriptor = None if sys.platform == "linux" else _descriptor(path)
        return os.stat(path if descriptor is None else descriptor)
    return None


def _identity(path: PathLike, standard: TextIO) -> tuple[int, int] | str | None:
    """What is the same for every name of a file. Some of Windows' file systems number none."""
    if (status := regular_file(path, standard)) is None:
        return None
    if status.st_ino:
        return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))
