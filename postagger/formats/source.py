"""Files, folders, .gz and standard input as streams of valid UTF-8, cut between sentences."""

import codecs
import errno
import gzip
import io
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.basics.modelfile import MODEL_STARTS
from postagger.kernels.arrays import Bytes
from postagger.kernels.spans import from_utf8

STANDARD_STREAM = "-"
READ_SIZE = 1 << 19  # larger pieces miss the cache; with smaller, jobs fight for the GIL
LONGEST_PIECE = 32 << 20  # a sentence of 100,000 words is 7 MB of CoNLL-U
# What people give in place of text, by its first bytes. Some of these decode without a fault.
_NOT_TEXT = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "a Word, Excel or zip file. Save or unpack it as text",
    (b"%PDF-",): "a PDF. Take out its text first, as pdftotext does",
    (b"{\\rtf1",): "rich text (RTF). Save it as plain text",
    (b"\x1f\x8b\x08",): "compressed by gzip. Unpack it, or end its name in .gz",
    (b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", *(b"BZh%d1AY&SY" % level for level in range(1, 10))): (
        "compressed. Unpack it, or compress it as .gz"
    ),
    MODEL_STARTS: "a model, not a text or corpus. See --help for where each goes",
}

Paths = PathLike | Iterable[PathLike]
Advance = Callable[[int], object]  # moves a progress bar on by some bytes


class Piece(NamedTuple):
    """Whole sentences of one input."""

    data: Bytes
    file: str
    first_line: int

    def lines(self) -> list[str]:
        """The lines, without the blanks around them or a byte order mark."""
        text = from_utf8(self.data)
        lines = text.split("\n" if "\n" in text else "\r")
        return [line.removeprefix("\ufeff").strip(" \t\r") for line in lines]

    def error(self, line: int, message: str) -> InputError:
        """A fault in this piece's line number `line`, counted from 0."""
        return InputError(f"{self.file}:{self.first_line + line}: {message}")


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
        entries = sorted(folder.iterdir())
    except PermissionError:
        yield str(folder)  # reported when it is read, like any other bad file
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _walk(entry, above | {real})
        elif entry.is_file() or not entry.exists():  # a broken link is reported when it is read
            yield str(entry)


def shown_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_STREAM else path


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
    except (LookupError, UnicodeError):
        raise InputError(
            f"There is no text encoding {encoding!r}. Try utf-8, utf-16, cp1252 or latin-1."
        ) from None


def read_utf8(
    path: str, encoding: str | None, advance: Advance = lambda count: None
) -> Iterator[bytes]:
    """The input as UTF-8 with no byte order mark, in whole characters, as soon as they arrive.

    An `encoding` of None is UTF-8, for a file whose encoding the user cannot name.
    `advance` is told how many bytes of the stored file each part took.
    """
    remedy = "Save it as UTF-8."
    if encoding is not None:
        remedy = "If it is text and not binary, name its encoding: --encoding cp1252, or utf-16."
    encoding = "utf-8" if encoding is None else encoding
    check_encoding(encoding)
    name, decoder = shown_name(path), codecs.getincrementaldecoder(encoding)()
    position, line, is_start = 0, 1, True
    for raw in _read_bytes(path, advance):
        for signatures, kind in () if position else _NOT_TEXT.items():
            if raw.startswith(signatures):
                raise InputError(f"{name}: this is {kind}.")
        position += len(raw)
        try:
            part = decoder.decode(raw, final=not raw).encode("utf-8", "surrogatepass")
        except UnicodeDecodeError as error:
            line += error.object[: error.start].decode(encoding, "replace").count("\n")
            raise InputError(
                f"{name}:{line}: byte {position - len(error.object) + error.start} "
                f"(0x{error.object[error.start]:02x}) is not {encoding}. {remedy}"
            ) from None
        except UnicodeError as error:
            raise InputError(f"{name}: {error}. Name the right --encoding.") from None
        if (zero := part.find(0)) >= 0:
            line += count_lines(part[:zero])
            raise InputError(
                f"{name}:{line}: a zero byte, which text in {encoding} never has. {remedy}"
            )
        if part and is_start:
            part, is_start = part.removeprefix(codecs.BOM_UTF8), False
        line += count_lines(part)
        if part:
            yield part


def _read_bytes(path: str, advance: Advance) -> Iterator[bytes]:
    """Parts of the input, and last an empty one."""
    with ExitStack() as stack:
        if path == STANDARD_STREAM:
            stored = cast(io.BufferedIOBase, sys.stdin.buffer)
        else:
            try:
                stored = stack.enter_context(Path(path).open("rb"))
            except OSError as error:
                raise InputError(f"{path}: {error.strerror}") from error
        read, told = stored.read1, 0  # read1 does not wait for more than a pipe has
        if is_gzip(path):
            read = stack.enter_context(gzip.GzipFile(fileobj=stored)).read
        try:
            while raw := read(READ_SIZE):
                reached = stored.tell() if stored.seekable() else told + len(raw)
                advance(reached - told)
                told = reached
                yield raw
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{path}: not a whole gzip file: {error}. Copy it again.") from None
    yield b""


def is_gzip(path: str) -> bool:
    return path.lower().endswith(".gz")


def count_lines(text: bytes | bytearray) -> int:
    """How many lines end in this text: with LF, or in a text that has none, with CR.

    A last CR is not counted, since an LF may follow.
    """
    # bytes.count is five times slower.
    ends = int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))
    return ends or text.count(b"\r", 0, -1)


def cut_into_pieces(
    parts: Iterable[bytes], file: str, cut_point: Callable[[bytearray], int], prompt: bool = False
) -> Iterator[Piece]:
    """Regroup a stream where `cut_point` allows; it gives 0 when it needs more.

    With `prompt`, even a short piece is given before more is read, as a pipe's writer may expect.
    """
    held, line, tried = bytearray(), 1, 0
    for part in parts:
        held += part
        if len(held) < READ_SIZE and not prompt:
            continue
        if tried > READ_SIZE and len(held) < min(tried + tried // 4, LONGEST_PIECE):
            continue  # searching a long sentence again for every part would take quadratic time
        try:
            cut = cut_point(held)
        except InputError as error:
            raise InputError(f"{file}:{line + count_lines(held)}: {error}") from None
        if cut:
            whole, held = held[:cut], held[cut:]
            yield Piece(np.frombuffer(whole, np.uint8), file, line)
            line += count_lines(whole) + (whole.endswith(b"\r") and b"\n" not in whole)
        elif len(held) > LONGEST_PIECE:
            raise InputError(
                f"{file}:{line}: no sentence ends in the {LONGEST_PIECE >> 20} MB from here. "
                "Break it up, or name the right format with --from."
            )
        tried = len(held)
    if held:
        yield Piece(np.frombuffer(held, np.uint8), file, line)


def after_last_line(text: bytearray) -> int:
    return text.rfind(b"\n") + 1 or text.rfind(b"\r", 0, -1) + 1


def after_last_blank_line(text: bytearray) -> int:
    line_end = b"\n" if b"\n" in text else b"\r"
    end = after_last_line(text)
    while end:
        start = text.rfind(line_end, 0, end - 1) + 1
        if text[start:end].isspace():
            return end
        end = start
    return 0
