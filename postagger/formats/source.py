"""A file, a .gz file or standard input, as bytes or as valid UTF-8."""

import codecs
import gzip
import io
import os
import re
import select
import stat
import sys
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from postagger.basics.errors import InputError
from postagger.basics.files import STANDARD_STREAM
from postagger.basics.modelfile import MODEL_STARTS
from postagger.formats import pieces
from postagger.formats.paths import is_gzip, shown_name, suffix_of
from postagger.formats.pieces import CutPoint, Piece, count_lines, cut_into_pieces
from postagger.kernels.arrays import Bytes

_SAMPLE_BYTES, _SAMPLE_LINES = 1 << 15, 500
_PATIENCE = 0.002  # seconds in which a busy writer fills its pipe again
_BLANK_LINES = re.compile(rb"[ \t\r\n]*[\r\n]")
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

Advance = Callable[[int], object]  # moves a progress bar on by some bytes


class Reading(NamedTuple):
    """How the user wants files read."""

    format: str | None = None
    encoding: str | None = "utf-8"  # None is UTF-8, where the user cannot name another
    text: str | None = None  # a table's column of prose
    keep: tuple[str, ...] = ()  # its columns to carry along
    # From the start of some prose and its mode, where the model's tokenizer lets it be cut.
    cut_prose: Callable[[Bytes, str], int] | None = None

    @property
    def needs_tags(self) -> bool:
        """With no tokenizer, only a corpus can be read."""
        return self.cut_prose is None


class Source:
    """One input. Its `head`, `opening` and `sample` may be looked at before it is read, once."""

    def __init__(
        self, path: str, reading: Reading = Reading(), advance: Advance = lambda count: None
    ) -> None:
        """`advance` is told how many bytes of the stored file each part took."""
        check_encoding(reading.encoding or "utf-8")
        self.path, self.reading, self.advance = path, reading, advance
        self.name, self.suffix = shown_name(path), suffix_of(path)
        self.given = path  # what the output calls it
        self.before_waiting: Callable[[], object] = lambda: None  # for a pipe that has run dry
        self._pipe: BinaryIO | None = None
        self._stored, self._decoded = self._read(), self._decode()
        self._decoded_seen: list[bytes] = []

    @property
    def head(self) -> bytes:
        """The first bytes, not decoded."""
        return self._first_part[:1024]

    @cached_property
    def opening(self) -> str:
        """The first line that is not blank. A pipe is not waited on for more."""
        start = self._start(lambda seen: b"\n" in seen or b"\r" in seen)[:_SAMPLE_BYTES]
        line = start.partition(b"\n")[0].partition(b"\r")[0]
        return line.decode(errors="replace").strip(" \t")

    @cached_property
    def sample(self) -> list[str]:
        """The first lines, from the first that is not blank."""
        start = self._start(lambda seen: False)
        text = start[:_SAMPLE_BYTES].decode(errors="replace")
        if "\r" in text:
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        *lines, last = text.split("\n", _SAMPLE_LINES)
        if len(start) > _SAMPLE_BYTES:  # the last line is cut short
            last = "" if lines else last.rpartition(" ")[0] or last
        return [*lines, last][:_SAMPLE_LINES] if last else lines

    @cached_property
    def filled_lines(self) -> list[str]:
        """The sample's lines that are not blank, without the blanks around them."""
        return list(filter(None, (line.strip(" \t") for line in self.sample)))

    def stored_parts(self) -> Iterator[bytes]:
        """The bytes, not decoded, as soon as they arrive; and last an empty part."""
        return chain([self._first_part], self._stored)

    def parts(self) -> Iterator[bytes]:
        """UTF-8 with no byte order mark, in whole characters, as soon as they arrive."""
        return chain(self._decoded_seen, self._decoded)

    def pieces(self, cut_point: CutPoint) -> Iterator[Piece]:
        return cut_into_pieces(self.parts(), self.name, cut_point, self._is_dry)

    def seekable(self) -> BinaryIO:
        """For a format that is not read from its start. A pipe or .gz file is held in memory."""
        if self.path == STANDARD_STREAM or is_gzip(self.path) or not Path(self.path).is_file():
            return io.BytesIO(b"".join(self.stored_parts()))
        self._stored.close()
        return Path(self.path).open("rb")

    @cached_property
    def _first_part(self) -> bytes:
        return next(self._stored)

    def _start(self, is_enough: Callable[[bytes], bool]) -> bytes:
        start, size = b"", 0
        for number, part in enumerate(chain(self._decoded_seen[:], self._decoded)):
            if number == len(self._decoded_seen):
                self._decoded_seen.append(part)
            start, size = start + part, size + len(part)
            if (blank := _BLANK_LINES.match(start)) is not None:
                start = start[blank.end() :]
            if len(start) > _SAMPLE_BYTES or size > pieces.LONGEST_PIECE or is_enough(start):
                break
        return start

    def _is_dry(self) -> bool:
        """Whether reading on may have to wait for a pipe's writer, who may be waiting for us."""
        if self._pipe is None:
            return False
        with suppress(OSError):  # on Windows, select takes only sockets
            return not select.select([self._pipe], [], [], _PATIENCE)[0]
        return True

    def _decode(self) -> Iterator[bytes]:
        name, encoding = self.name, self.reading.encoding or "utf-8"
        remedy = "Save it as UTF-8."
        if self.reading.encoding is not None:
            remedy = (
                "If it is text and not binary, name its encoding: --encoding cp1252, or utf-16."
            )
        decoder = codecs.getincrementaldecoder(encoding)()
        position, line, is_start = 0, 1, True
        for raw in self.stored_parts():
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

    def _read(self) -> Generator[bytes]:
        with ExitStack() as stack:
            if self.path == STANDARD_STREAM:
                stored = cast(io.BufferedReader, sys.stdin.buffer)
            else:
                try:
                    stored = stack.enter_context(open(self.path, "rb"))
                except OSError as error:
                    raise InputError(f"{self.path}: {error.strerror}") from error
            size = pieces.READ_SIZE
            with suppress(io.UnsupportedOperation):  # a stream in memory
                status = os.fstat(stored.fileno())
                self._pipe = None if stat.S_ISREG(status.st_mode) else stored
                if status.st_size and not self._pipe and not is_gzip(self.path):
                    size = min(size, status.st_size)  # more room costs more than a short file
            read, told = stored.read1, 0  # read1 does not wait for more than a pipe has
            if is_gzip(self.path):
                read = stack.enter_context(gzip.GzipFile(fileobj=stored)).read
            try:
                while raw := read(size):
                    reached = told + len(raw) if self._pipe else stored.tell()
                    self.advance(reached - told)
                    told = reached
                    yield raw
                    if self._is_dry():
                        self.before_waiting()
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise InputError(
                    f"{self.path}: not a whole gzip file: {error}. Copy it again."
                ) from None
        self._pipe = None
        yield b""


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
    except LookupError, UnicodeError:
        raise InputError(
            f"There is no text encoding {encoding!r}. Try utf-8, utf-16, cp1252 or latin-1."
        ) from None
