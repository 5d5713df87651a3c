"""Atoms: the pieces of text that no token boundary cuts.

An atom is a run of letters, a number, an address, an emoji, a punctuation mark, or one letter of a
script that is written without spaces. Combining and invisible marks stay with their neighbour.
Model files depend on these, so a change to them needs a new format version.
"""

import re
import sys
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from postagger.decoding.spelling import Spellings
from postagger.kernels.arrays import Array, Bytes, Ids, Indices, starts_of, take_rows
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import SEPARATOR, Spans
from postagger.text.typography import normalise
from postagger.tokenize.chunks import find_chunks, gaps_of
from postagger.tokenize.sentences import BREAK, TIGHT

# The kinds of atom. Those up to UNSPACED are letters, and those from STOP on are punctuation.
LOWER, CAPITALISED, INITIAL, CASELESS, UNSPACED, NUMBER, ADDRESS, EMOJI = range(8)
STOP, WIDE_STOP, PAUSE, OPENING, CLOSING, QUOTE, APOSTROPHE, HYPHEN, SYMBOL = range(8, KINDS := 17)

# Patterns see one byte for each character. ASCII stands for itself, and so do x, X and 0 for other
# letters and digits. Anything else is _BY_KIND plus its kind, or one of the four after that.
_BY_KIND = 0x80
_MARK, _JOINER, _FLAG_HALF, _END_OF_CHUNK = range(0xA0, 0xA4)
_PUNCTUATION = {
    STOP: ".!?…‼⁇⁈⁉؟۔։።፧।॥။។៕།᙮",
    WIDE_STOP: "。！？｡．",
    PAUSE: ",;:，；：、､،؛",
    OPENING: "([{¿¡",
    CLOSING: ")]}",
    QUOTE: '"`＂',
    APOSTROPHE: "'’",
    HYPHEN: "-_‐‑·",
}
_KIND_OF_MARK = {mark: kind for kind, marks in _PUNCTUATION.items() for mark in marks}
_KIND_OF_CATEGORY = {"Ps": OPENING, "Pe": CLOSING, "Pi": QUOTE, "Pf": CLOSING}
_BYTE_OF_CASE = {"Lu": ord("X"), "Lt": ord("X"), "Ll": ord("x")}
_FIRST_EMOJI = 0x2190  # symbols below it, such as °, can be parts of words
_LONGEST_SPELLING = 64  # characters: normalising a longer run of marks takes quadratic time
_OVERLONG = re.compile(f"([^{SEPARATOR}]{{{_LONGEST_SPELLING}}})[^{SEPARATOR}]+")

# Each repeat is bounded or gives nothing back, so time is linear.
_LETTER = rf"\w\x{_MARK:x}\x{_BY_KIND + CASELESS:x}"
_EMOJI = rf"\x{_BY_KIND + EMOJI:x}[\x{_MARK:x}\x{_JOINER:x}]*+"
_PATH = rf"""(?: [{_LETTER}/\#%&=~+@$-] | \([{_LETTER}.,%-]{{0,80}}+\)
    | [.,;:!?*]{{1,3}}+(?=[\w/\#%&=~+@]) )*+"""
_URL = rf"(?i:[a-z]{{2,8}}+://|www\.(?=\w)){_PATH}"
_EMAIL = rf"\w[{_LETTER}.+-]{{0,63}}+@[{_LETTER}]++(?:[.-]\w++)++"
_DOMAIN = rf"""(?:\w[\w-]{{1,62}}+\.){{1,5}}(?:com|org|net|edu|gov|info|(?<=\w{{4}}\.)[a-z]{{2}})
    (?![{_LETTER}'\x{_BY_KIND + APOSTROPHE:x}-])(?:/{_PATH})?"""
_HANDLE = rf"[@\#](?!\d)[{_LETTER}]{{2,}}+"
_WHOLE = re.compile(
    rf"""(?<![{_LETTER}])
      (?P<address> (?=[{_LETTER}+-]{{1,64}}+[.:@]\w|\w++://)(?:{_URL}|{_EMAIL}|{_DOMAIN})|{_HANDLE})
    | (?<!\d)\d++(?:[.,:]\d++)++
    | \x{_FLAG_HALF:x}{{2}} | {_EMOJI}(?:(?<=\x{_JOINER:x}){_EMOJI})++""".encode(),
    re.VERBOSE,
)


class Atoms(NamedTuple):
    places: Spans
    gaps: Bytes  # (atoms,) before each
    wrapped: Array  # (atoms,) whether that gap is a single line break
    kinds: Bytes  # (atoms,)
    ids: Ids  # (atoms,) into spellings
    spellings: Spellings

    def part(self, first: int, last: int) -> Atoms:
        """Some of the atoms, as if nothing came before them."""
        some = slice(first, last)
        gaps = self.gaps[some].copy()
        gaps[:1] = BREAK
        places, wrapped = self.places.take(some), self.wrapped[some]
        return Atoms(places, gaps, wrapped, self.kinds[some], self.ids[some], self.spellings)


def script_of(letter: str) -> str:
    """The first word of its Unicode name: LATIN, CJK, KATAKANA, THAI."""
    name = unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "CJK")
    return name.replace("-", " ").partition(" ")[0]


def spellings_of(strings: Spans) -> Spellings:
    """Typography and width make no difference: a corpus with `,` teaches `，` too."""
    if not len(strings.starts):
        return Spellings.of("").take(slice(0))
    joined = strings.joined()
    if (strings.ends - strings.starts).max() > _LONGEST_SPELLING:
        joined = _OVERLONG.sub(r"\1", joined)
    return Spellings.of(unicodedata.normalize("NFKC", normalise(joined)).replace("。", "."))


class Atomiser:
    """Cuts text into atoms, each distinct chunk once. Threads may share it."""

    def __init__(self, unspaced_scripts: Iterable[str]) -> None:
        self._unspaced = frozenset(unspaced_scripts)
        self._views = np.zeros(sys.maxunicode + 1, np.uint8)  # filled as characters are met
        self._views[ord(SEPARATOR)] = _END_OF_CHUNK

    def atoms(self, data: Bytes, mode: str) -> Atoms:
        chunks, line_breaks = find_chunks(data)
        distinct, strings = Numbering(), Numbering()
        chunk_ids = distinct.add(chunks)
        pieces, kinds, chunk_starts = self._cut(distinct.spans())
        rows, starts = take_rows(chunk_starts, chunk_ids)
        shifts = (chunks.starts - pieces.starts[chunk_starts[chunk_ids]]).repeat(np.diff(starts))
        gaps, wrapped = np.full(len(rows), TIGHT, np.uint8), np.zeros(len(rows), np.bool_)
        gaps[starts[:-1]] = gaps_of(line_breaks[:-1], mode)
        wrapped[starts[:-1]] = line_breaks[:-1] == 1
        places = Spans(data, pieces.starts[rows] + shifts, pieces.ends[rows] + shifts)
        ids = strings.add(pieces)[rows]
        return Atoms(places, gaps, wrapped, kinds[rows], ids, spellings_of(strings.spans()))

    def _cut(self, chunks: Spans) -> tuple[Spans, Bytes, Indices]:
        """The atoms of chunks that lie end to end, their kinds, and each chunk's first."""
        if not len(chunks.starts):
            return chunks, np.empty(0, np.uint8), starts_of([])
        view = self._view(chunks.joined() + SEPARATOR)
        is_end = view == _END_OF_CHUNK
        is_first = np.roll(is_end, 1)
        is_mark = (view == _MARK) | (view == _JOINER)

        # A mark reads as the character before it; at a chunk's start, as the one after it.
        bases = np.maximum.accumulate(np.where(is_mark & ~is_first, 0, np.arange(len(view))))
        kinds, runs = _KIND_OF_BYTE[view], _RUN_OF_BYTE[view[bases]]
        is_start = ~is_mark & ((runs == 0) | (runs != np.roll(runs, 1)))
        late = np.flatnonzero(is_start & ~is_end & np.roll(is_mark[bases], 1))
        for found in _WHOLE.finditer(view.tobytes()):
            is_start[found.start() + 1 : found.end()] = False
            if found["address"]:
                kinds[found.start()] = ADDRESS
        is_start[late], kinds[bases[late - 1]] = False, kinds[late]
        is_start |= is_first

        firsts = np.flatnonzero(is_start[~is_end])  # in characters, as `chunks` holds them
        size, kinds = chunks.ends[-1], kinds[is_start & ~is_end]
        starts = np.flatnonzero(chunks.data[:size] & 0xC0 != 0x80)[firsts]
        letters = np.diff(np.cumsum(np.append(False, ~is_mark[~is_end]))[np.append(firsts, -1)])
        kinds[(kinds == CAPITALISED) & (letters == 1)] = INITIAL
        pieces = Spans(chunks.data, starts, np.append(starts[1:], size))
        return pieces, kinds, np.append(starts.searchsorted(chunks.starts), len(starts))

    def _view(self, text: str) -> Bytes:
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)
        view = self._views.take(codes)
        if view.all():
            return view
        for code in np.unique(codes[view == 0]).tolist():
            self._views[code] = self._byte_for(chr(code))
        return self._views.take(codes)

    def _byte_for(self, character: str) -> int:
        category, code = unicodedata.category(character), ord(character)
        is_skin_tone, is_hangul_tail = 0x1F3FB <= code <= 0x1F3FF, 0x1160 <= code <= 0x11FF
        if category[0] == "M" or category == "Cf" or is_skin_tone or is_hangul_tail:
            return _JOINER if character == "\u200d" else _MARK
        if category[0] == "L" and self._unspaced and script_of(character) in self._unspaced:
            return _BY_KIND + UNSPACED
        if character.isascii():
            return code
        if category[0] == "L":
            return _BYTE_OF_CASE.get(category, _BY_KIND + CASELESS)
        if category == "Nd" or character in "٫٬":
            return ord("0")
        if 0x1F1E6 <= code <= 0x1F1FF:
            return _FLAG_HALF
        if (category == "So" and code >= _FIRST_EMOJI) or 0x1F000 <= code <= 0x1FAFF:
            return _BY_KIND + EMOJI
        return _BY_KIND + _KIND_OF_MARK.get(character, _KIND_OF_CATEGORY.get(category, SYMBOL))


def _kind_of_byte(byte: int) -> int:
    if _BY_KIND <= byte < _BY_KIND + KINDS:
        return byte - _BY_KIND
    character = chr(byte)
    if not character.isascii():
        return EMOJI if byte == _FLAG_HALF else SYMBOL
    if character.isalnum():
        return NUMBER if character.isdigit() else LOWER if character.islower() else CAPITALISED
    return _KIND_OF_MARK.get(character, SYMBOL)


_KIND_OF_BYTE = np.array([_kind_of_byte(byte) for byte in range(256)], np.uint8)
# Neighbours with the same number here, other than 0, are one atom.
_RUN_OF_BYTE = np.select([_KIND_OF_BYTE < UNSPACED, _KIND_OF_BYTE == NUMBER], [1, 2]).astype("u1")
