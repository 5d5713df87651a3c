"""Showing users' text so that it cannot control their terminal. Files keep it as it is."""

import codecs
import io
import os
import re
import sys
from typing import IO, Any

# C0 but for tabs and line ends, DEL, C1, and what overrides or isolates the direction of writing.
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")
# Our own colours pass the filter as Unicode's noncharacters, which are kept for such inner uses.
_STYLES = (0, 1, 2, *range(31, 37), *range(91, 97))  # plain, bold, faint, colours, bright colours
_MARKS = {style: chr(0xFDD0 + place) for place, style in enumerate(_STYLES)}


def harmless(text: str) -> str:
    r"""The text with its control characters spelt out, as in `\x1b` and `\u202e`."""
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def styled(text: str, style: int) -> str:
    """The text, marked for a `Terminal` to show in a style, given by its ANSI number."""
    return f"{_MARKS[style]}{text}{_MARKS[0]}"


class Terminal(io.RawIOBase):
    """Passes UTF-8 on to a binary stream at once, made harmless."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        # Windows' old console would print the codes. Its newer terminals name themselves.
        is_named = "WT_SESSION" in os.environ or "TERM" in os.environ
        self._has_colours = stream.isatty() and (sys.platform != "win32" or is_named)
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._stream.isatty()

    def fileno(self) -> int:
        """`input` needs it to edit lines. On Windows, click would use it to go round the filter."""
        return super().fileno() if sys.platform == "win32" else self._stream.fileno()

    def write(self, data: Any) -> int:
        text = harmless(self._decoder.decode(bytes(data)))
        for style, mark in _MARKS.items():
            text = text.replace(mark, f"\x1b[{style}m" if self._has_colours else "")
        self._stream.write(text.encode())
        self._stream.flush()
        return len(data)
