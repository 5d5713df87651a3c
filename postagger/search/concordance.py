"""Matches as lines, each in the middle of its context."""

import numpy as np

from postagger.basics.terminal import harmless, styled
from postagger.formats.render import decimals, holding, joined, rewritten
from postagger.kernels.arrays import Indices
from postagger.kernels.spans import Spans, to_utf8
from postagger.text.matches import Matches
from postagger.text.widths import widths

_MATCH_WIDTH = 20  # a longer match pushes its right context aside
_NUMBERS_WIDTH = 10  # of a place's document and offset
_FAINT, _RED = 2, 31


def concordance(matches: Matches, file: str, name_width: int, context: int, colour: bool) -> bytes:
    """A line for each match, which starts with `file:document:start`."""
    if not len(matches):
        return b""
    documents, starts = matches.places()
    place = joined(f"{shown(file)}:", decimals(documents), ":", decimals(starts))
    left, match, right = map(_on_one_line, matches.in_context(context))
    before = np.maximum(name_width + _NUMBERS_WIDTH - widths(place), 0) + context - widths(left)
    after = (np.maximum(_MATCH_WIDTH - widths(match), 0) + 2) * (right.ends > right.starts)
    (faint, plain), (red, _) = (
        styled("\0", style).split("\0") if colour else ("", "") for style in (_FAINT, _RED)
    )
    return joined(
        faint,
        place,
        plain,
        spaces(np.maximum(before, 0) + 2),
        left,
        f"  {red}",
        match,
        plain,
        spaces(after),
        right,
        "\n",
    ).data.tobytes()


def shown(cell: str) -> str:
    """On one line, and with no power over a terminal."""
    if cell.isprintable():
        return cell
    return harmless(" ".join(cell.split())).encode(errors="backslashreplace").decode()


def _on_one_line(strings: Spans) -> Spans:
    return rewritten(strings, holding(strings, "\t\r\n"), shown)


def spaces(counts: Indices) -> Spans:
    return Spans(to_utf8(" " * counts.max()), np.zeros_like(counts), counts)
