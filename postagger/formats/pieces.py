"""A stream of text, cut between sentences."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.kernels.arrays import Bytes
from postagger.kernels.spans import from_utf8

READ_SIZE = 1 << 19  # larger pieces miss the cache; with smaller, jobs fight for the GIL
LONGEST_PIECE = 32 << 20  # a sentence of 100,000 words is 7 MB of CoNLL-U

CutPoint = Callable[[bytearray], int]  # a late place to cut, or 0 when it needs more


class Piece(NamedTuple):
    """Whole sentences of one input."""

    data: Bytes
    file: str
    first_line: int
    is_last: bool = False

    def lines(self) -> list[str]:
        """The lines, without the blanks around them or a byte order mark."""
        text = from_utf8(self.data)
        lines = text.split("\n" if "\n" in text else "\r")
        return [line.removeprefix("\ufeff").strip(" \t\r") for line in lines]

    def error(self, line: int, message: str) -> InputError:
        """A fault in this piece's line number `line`, counted from 0."""
        return InputError(f"{self.file}:{self.first_line + line}: {message}")


def count_lines(text: bytes | bytearray) -> int:
    """How many lines end in this text: with LF, or in a text that has none, with CR.

    A last CR is not counted, since an LF may follow.
    """
    # bytes.count is five times slower.
    ends = int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))
    return ends or text.count(b"\r", 0, -1)


def cut_into_pieces(
    parts: Iterable[bytes], file: str, cut_point: CutPoint, is_awaited: Callable[[], bool] = bool
) -> Iterator[Piece]:
    """Regroup a stream where `cut_point` allows.

    While `is_awaited`, even a short piece is given before more is read.
    """
    held, line, tried = bytearray(), 1, 0
    for part in parts:
        held += part
        if len(held) < READ_SIZE and not is_awaited():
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
        yield Piece(np.frombuffer(held, np.uint8), file, line, is_last=True)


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
