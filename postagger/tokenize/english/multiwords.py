"""The tokens that are written as one word, such as *do* and *n't*: CoNLL-U's range rows."""

import numpy as np

from postagger.kernels.arrays import Bytes, Indices
from postagger.kernels.jit import kernel
from postagger.kernels.spans import Spans
from postagger.text.text import Multiwords
from postagger.tokenize.sentences import APOSTROPHE, ATTACHED, MARKUP, OPENS, FlaggedTokens

_NONE = Multiwords()
_MARKS = ATTACHED, APOSTROPHE, OPENS, MARKUP  # numba's cache would miss their changing
_LOWER_S, _LOWER_CASE_BIT = ord("s"), 32


def find_multiwords(tokens: FlaggedTokens, sentence_starts: Indices) -> Multiwords:
    data, starts, ends = tokens.spans
    found = np.empty((4, len(starts) // 2), np.int64)  # pages that are never written cost nothing
    count = _find(data, starts, ends, tokens.traits, sentence_starts, _MARKS, found)
    if not count:
        return _NONE
    firsts, lasts, form_starts, form_ends = found[:, :count].copy()
    return Multiwords(firsts, lasts, Spans(data, form_starts, form_ends))


@kernel(allocates=False)
def _find(
    data: Bytes,
    starts: Indices,
    ends: Indices,
    traits: Indices,
    sentence_starts: Indices,
    marks: tuple[int, int, int, int],
    found: Indices,
) -> int:
    """Fill a column of `found` for each: its range of tokens, then of bytes. Returns how many."""
    attached, apostrophe, opens, markup = marks
    count = 0
    for sentence in range(len(sentence_starts) - 1):
        first, quoting = sentence_starts[sentence], False
        for token in range(first, sentence_starts[sentence + 1]):
            if not traits[token] & (attached | apostrophe):
                continue
            if traits[token] & apostrophe and (quoting or traits[token] & opens):
                quoting = traits[token] & opens != 0
                continue
            if token == first or ends[token - 1] < starts[token] or traits[token - 1] & markup:
                continue
            after_s = data[starts[token] - 1] | _LOWER_CASE_BIT == _LOWER_S  # the girls' room
            if traits[token] & attached or after_s:
                if not count or found[1, count - 1] != token:
                    found[0, count], found[2, count] = token - 1, starts[token - 1]
                    count += 1
                found[1, count - 1], found[3, count - 1] = token + 1, ends[token]
    return count
