"""Where sentences start, from the traits of tokens and the gaps between them."""

from typing import NamedTuple

import numpy as np

from postagger.basics.arrays import Bytes, Ids, Indices
from postagger.basics.batch import Spans
from postagger.basics.jit import kernel

LONGEST_SENTENCE = 10_000  # tokens

# The gap before a token.
TIGHT, SPACED, BREAK = 0, 1, 2

# A token's traits, as bits.
CAPITAL = 1 << 0
LOWER = 1 << 1
NUMBER = 1 << 2
STOP = 1 << 3  # . ? !
FULL_STOP = 1 << 4
ELLIPSIS = 1 << 5
PAUSE = 1 << 6  # , ; :
OPENS = 1 << 7  # a bracket or quotation mark
CLOSES = 1 << 8
QUOTE = 1 << 9
NOTE = 1 << 10  # a square bracket
BULLET = 1 << 11
EMOTE = 1 << 12
TITLE = 1 << 13  # the next five name lists in words.py
ABBREVIATION = 1 << 14
BEFORE_NUMBER = 1 << 15
OPENER = 1 << 16
SPEECH = 1 << 17
INITIAL = 1 << 18
LABEL = 1 << 19  # it could number an item of a list
MARKUP = 1 << 20
STARTS = 1 << 21  # known to start a sentence


class Tokens(NamedTuple):
    spans: Spans
    traits: Ids  # (tokens,)
    gaps: Bytes  # (tokens,)


class Sentences(NamedTuple):
    starts: Indices  # (sentences + 1,) into tokens
    firm: Bytes  # (sentences,) whether it would start there wherever the one before had started


def find_sentences(tokens: Tokens, prose: bool) -> Sentences:
    """Sentences end at breaks and at LONGEST_SENTENCE tokens; in prose, at punctuation too."""
    starts = np.empty(len(tokens.gaps) + 1, np.int64)
    firm = np.empty(len(tokens.gaps), np.uint8)
    count = _find(tokens.traits, tokens.gaps, prose, starts, firm)
    return Sentences(starts[: count + 1], firm[:count])


@kernel
def _find(traits: Ids, gaps: Bytes, prose: bool, starts: Indices, firm: Bytes) -> int:
    count, first, spaced_first = 0, 0, 0
    last = ending = 0  # traits: of the last word or stop, and of what has closed since
    length = 0
    for token in range(len(gaps)):
        here, gap = traits[token], gaps[token]
        certain = token == 0 or gap == BREAK or (prose and here & STARTS != 0)
        # Counting from a gap makes sure that a stream has somewhere to be cut.
        begins = certain or token - (spaced_first if gap else first) >= LONGEST_SENTENCE
        if prose and gap and not begins and last & (STOP | ELLIPSIS | ABBREVIATION):
            word = token
            while word + 1 < len(gaps) and not gaps[word + 1] and traits[word] & (OPENS | MARKUP):
                word += 1
            after = traits[word]
            if after & (STOP | PAUSE | CLOSES | EMOTE | ELLIPSIS):
                begins = False
            elif last & ABBREVIATION:
                begins = after & OPENER != 0 and length > 1
            elif last & ELLIPSIS:
                begins = after & CAPITAL != 0
            elif ending & CLOSES:
                said = (
                    word + 1 < len(gaps) and gaps[word + 1] != BREAK and traits[word + 1] & SPEECH
                )
                begins = not (after & LOWER or (said and word == token and not last & FULL_STOP))
            else:
                begins = not (length == 2 and traits[first] & LABEL)
        if begins:
            starts[count], firm[count] = token, certain
            count, first, length, last, ending = count + 1, token, 0, 0, 0
            if gap:
                spaced_first = token
        if here & (CLOSES | EMOTE | MARKUP):
            ending |= here
        else:
            last, ending, length = here, 0, length + 1
    starts[count] = len(gaps)
    return count
