"""Where sentences start, from the traits of tokens and the gaps between them.

Rules decide the clear cases. A linear model decides the rest, such as a lower-case word after a
full stop or a greeting with no stop at all; corpora/sentence_model.py trains it.
No decision looks back past the start of its sentence, so a stream can be cut between sentences.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from postagger.basics.modelfile import ModelFile
from postagger.kernels.arrays import Bytes, Floats32, Ids, Indices
from postagger.kernels.jit import kernel
from postagger.kernels.spans import Spans

LONGEST_SENTENCE = 10_000  # tokens
WEIGHTS_FILE = Path(__file__).parent.parent / "models" / "english-sentences.weights"
WEIGHTS, FEATURES = 1 << 16, 16  # features are hashed into the weights

# The gap before a token.
TIGHT, SPACED, BREAK = 0, 1, 2

# A token's traits: these flags for the rules, and above them two hashes for the model.
CAPITAL = 1 << 0
LOWER = 1 << 1
NUMBER = 1 << 2
STOP = 1 << 3  # . ? !
FULL_STOP = 1 << 4
ELLIPSIS = 1 << 5
PAUSE = 1 << 6  # , ; :
OPENS = 1 << 7  # a bracket or quotation mark
CLOSES = 1 << 8
NOTE = 1 << 9  # a square bracket
BULLET = 1 << 10
EMOTE = 1 << 11
TITLE = 1 << 12  # this and the next four are lists in words.py
ABBREVIATION = 1 << 13
BEFORE_NUMBER = 1 << 14
OPENER = 1 << 15
SPEECH = 1 << 16
OFTEN_LAST = 1 << 17  # an abbreviation that no name follows
LABEL = 1 << 18  # it could number an item of a list
MARKUP = 1 << 19
DASH = 1 << 20
STARTS = 1 << 21  # known to start a sentence
ATTACHED = 1 << 22  # it is written as one word with the token before: n't
APOSTROPHE = 1 << 23  # or single quotation mark
CITED = 1 << 24  # this and MEASURE are lists in words.py
CITATION = 1 << 25  # it could follow a cited work's name: 5:9, 2d, §, R.
MEASURE = 1 << 26
CLOCK = 1 << 27  # a.m. or p.m., or what may follow them: Monday, GMT
FORM_SHIFT, KIND_SHIFT, HASH_MASK = 28, 45, (1 << 17) - 1

_NO, _UNSURE, _YES, _FIRM = range(4)
_LONGEST_NOTE, _LONGEST_NAME, _LONGEST_LEAD, _LONGEST_TIME = 5, 4, 3, 4  # in tokens
_SPREAD = -0x61C8864680B583EB  # 2**64 over the golden ratio, as a signed integer


class FlaggedTokens(NamedTuple):
    spans: Spans
    traits: Indices  # (tokens,)
    gaps: Bytes  # (tokens,)


class Sentences(NamedTuple):
    starts: Indices  # (sentences + 1,) into tokens
    firm: Bytes  # (sentences,) whether it would start there wherever the one before had started
    final_abbreviations: Indices  # the tokens whose full stop also ends their sentence


def find_sentences(tokens: FlaggedTokens, english_prose: bool) -> Sentences:
    """Sentences end at breaks and at LONGEST_SENTENCE tokens; in English prose, by sense too."""
    return _run(tokens, english_prose, _weights(), _NO_ANSWERS, np.empty(FEATURES, np.int32))


def training_examples(tokens: FlaggedTokens, is_start: Bytes) -> tuple[Ids, Indices]:
    """The (examples, FEATURES) weight ids at the tokens where the rules are unsure, and those."""
    features = np.full((len(is_start), FEATURES), -1, np.int32)
    _run(tokens, True, np.zeros(WEIGHTS, np.float32), is_start, features.reshape(-1))
    unsure = np.flatnonzero(features[:, 0] >= 0)
    return features[unsure], unsure


_NO_ANSWERS: Bytes = np.empty(0, np.uint8)


@cache
def _weights() -> Floats32:
    file = ModelFile.read(WEIGHTS_FILE)
    return file.array("weights", np.int8, WEIGHTS).astype(np.float32)


def _run(
    tokens: FlaggedTokens, english_prose: bool, weights: Floats32, answers: Bytes, features: Ids
) -> Sentences:
    size = len(tokens.gaps) + 1
    starts, firm, finals = (
        np.empty(size, np.int64),
        np.empty(size, np.uint8),
        np.empty(size, np.int64),
    )
    count, final_count = _find(
        tokens.traits, tokens.gaps, english_prose, weights, answers, features, starts, firm, finals
    )
    return Sentences(starts[: count + 1], firm[:count], finals[:final_count])


@kernel(allocates=False)
def _find(
    traits: Indices,
    gaps: Bytes,
    english_prose: bool,
    weights: Floats32,
    answers: Bytes,
    features: Ids,
    starts: Indices,
    firm: Bytes,
    finals: Indices,
) -> tuple[int, int]:
    """Given `answers`, follow them and keep each token's features; otherwise use the weights."""
    zero: Any = np.int64(0)  # a literal 0 would have each helper compiled again for it
    count = final_count = zero
    first = spaced_first = note_end = zero  # tokens: the last start, the last after whitespace
    # The sentence so far: its first token and its last three, without markup; the last two that
    # are not closing marks; and the place of the last of those.
    opening = back1 = back2 = back3 = last = before_last = last_place = length = zero
    for token in range(len(gaps) + 1):
        here, gap = zero, zero + BREAK  # the end of the text is a break
        if token < len(gaps):
            here, gap = traits[token], zero + gaps[token]
        after_stop = last & (STOP | ELLIPSIS | ABBREVIATION)
        verdict = _NO
        if token == 0 or gap == BREAK or here & STARTS:
            verdict = _FIRM
        elif token - (spaced_first if gap else first) >= LONGEST_SENTENCE:
            verdict = _YES  # counting from whitespace leaves a stream somewhere to be cut
        elif english_prose and token >= note_end and length and (after_stop or not here & LOWER):
            if after_stop and here & NOTE and here & OPENS:
                note_end = _note_end(traits, gaps, token)
            if token >= note_end and (gap or (after_stop and here & CAPITAL)):
                verdict, next1, next2 = _judge(
                    traits, gaps, token, back1, last, before_last, length
                )
                if verdict == _UNSURE:
                    row = token * FEATURES if len(answers) else 0
                    context = (opening, back3, back2, back1, last, next1, next2)
                    _hash_features(context, min(length, 6), gap, features, row)
                    score = np.float32(0)
                    for feature in range(FEATURES):
                        score += weights[features[row + feature]]
                    verdict = _YES if (answers[token] if len(answers) else score > 0) else _NO
        if verdict >= _YES or (token < len(answers) and answers[token]):
            if last & ABBREVIATION:
                finals[final_count] = last_place
                final_count += 1
            starts[count], firm[count] = token, verdict == _FIRM
            count, first = count + 1, token
            if gap:
                spaced_first = token
            back1 = back2 = back3 = last = before_last = length = note_end = zero
        if token >= note_end and not here & MARKUP:
            back1, back2, back3 = here, back1, back2
            if not length:
                opening = here
            if not (here & (CLOSES | EMOTE) and length):
                last, before_last, last_place = here, last, token
                length += 1
    return count - 1, final_count


@kernel(no_cpython_wrapper=True, allocates=False)
def _note_end(traits: Indices, gaps: Bytes, token: int) -> int:
    """Past a footnote mark such as [12] or .[note 2], which stays with the sentence before."""
    for end in range(token + 1, min(token + _LONGEST_NOTE, len(gaps))):
        if gaps[end] == BREAK:
            break
        if traits[end] & NOTE:
            return end + 1 if gaps[token] == TIGHT or traits[end - 1] & NUMBER else 0
    return 0


@kernel(no_cpython_wrapper=True, allocates=False)
def _judge(
    traits: Indices, gaps: Bytes, token: int, back1: int, last: int, before_last: int, length: int
) -> tuple[int, int, int]:
    """The rules' verdict on a sentence starting at `token`, and the two tokens from there."""
    # Look past opening marks to the first word; after a quotation, past a name to its verb.
    next1 = next2 = word = 0
    names, spoke = 0, False
    for ahead in range(token, min(token + 2 * _LONGEST_NAME + _LONGEST_LEAD, len(gaps))):
        here = traits[ahead]
        if ahead > token and gaps[ahead] == BREAK:
            break
        if here & MARKUP:
            continue
        next1, next2 = next1 or here, next2 or (next1 and here)
        if not word and not here & OPENS:
            word = here
        if word and next2 and not (back1 & CLOSES and here & CAPITAL):
            spoke = here & SPEECH != 0 and 0 < names <= _LONGEST_NAME
            break
        names += 1
    verdict = _UNSURE
    if word & (STOP | PAUSE | CLOSES | EMOTE) or not word or last & (TITLE | OPENS):
        verdict = _NO
    elif last & ABBREVIATION:  # U.S. Army, but U.S. The
        often_last = (
            last & OFTEN_LAST and before_last & (LOWER | PAUSE | NUMBER) and not word & ABBREVIATION
        )
        if last & CLOCK and (word & CLOCK or length <= _LONGEST_TIME):  # At 5 p.m. Jo left
            often_last = 0
        aside = next1 & OPENS and not back1 & CLOSES  # Acme Inc. ("The Company")
        begins = word & OPENER or (often_last and word & CAPITAL)
        verdict = _YES if begins and length > 1 and not aside else _NO
    elif last & DASH and back1 & CLOSES:  # "But—" He stopped.
        verdict = _YES if word & CAPITAL and (next1 & OPENS or not spoke) else _NO
    elif word & BULLET:
        verdict = _YES
    elif last & STOP:
        if last & FULL_STOP and length == 2 and before_last & LABEL:
            verdict = _NO  # 1. Boil
        elif before_last & FULL_STOP and word & LOWER:
            verdict = _NO  # . . . and
        elif gaps[token] == TIGHT:  # the end.The, in 1987.Rome fell; but not System.Console
            prose = not before_last & (CAPITAL | LABEL) and next2 & LOWER
            sure = (prose and length > 3) or (before_last & LOWER and not last & FULL_STOP)
            verdict = _YES if word & OPENER or (sure and back1 & STOP) else _NO
        elif (
            back1 & CLOSES
            and not next1 & OPENS
            and (word & LOWER or (spoke and not last & FULL_STOP))
        ):
            verdict = _NO  # "Stop!" she cried. "Stop!" Ann cried.
        elif word & CAPITAL or (next1 & OPENS and back1 & CLOSES):
            plain = traits[token - 1] & STOP and before_last & (LOWER | CAPITAL)
            verdict = _FIRM if plain and not before_last & LABEL else _YES
    elif word & LOWER and not last & ELLIPSIS:
        verdict = _NO
    return verdict, next1, next2


@kernel(no_cpython_wrapper=True, allocates=False)
def _hash_features(
    context: tuple[int, int, int, int, int, int, int],
    length: int,
    gap: int,
    features: Ids,
    row: int,
) -> None:
    opening, back3, back2, back1, last, next1, next2 = context
    # A form is a known word or the look of another; a kind is only the look.
    form_b2, form_b1 = back2 >> FORM_SHIFT & HASH_MASK, back1 >> FORM_SHIFT & HASH_MASK
    form_n1, form_n2 = next1 >> FORM_SHIFT & HASH_MASK, next2 >> FORM_SHIFT & HASH_MASK
    form_first = opening >> FORM_SHIFT & HASH_MASK
    kind_b3, kind_b2, kind_b1 = back3 >> KIND_SHIFT, back2 >> KIND_SHIFT, back1 >> KIND_SHIFT
    kind_n1, kind_n2, kind_first = next1 >> KIND_SHIFT, next2 >> KIND_SHIFT, opening >> KIND_SHIFT
    stop = last & (STOP | FULL_STOP | ELLIPSIS) | gap
    for feature, (a, b, c) in enumerate(
        (
            (stop, 0, 0),
            (form_b1, stop, 0),
            (form_n1, stop, 0),
            (form_b1, kind_n1, stop),
            (kind_b1, form_n1, stop),
            (form_b2, form_b1, stop),
            (form_n1, form_n2, stop),
            (form_b2, kind_b1, kind_n1),
            (kind_b1, kind_n1, form_n2),
            (kind_b3, kind_b2, kind_b1),
            (kind_b2, kind_b1, kind_n1),
            (kind_b1, kind_n1, kind_n2),
            (length, kind_b1, kind_n1),
            (length, form_n1, stop),
            (length, form_first, stop),
            (kind_first, stop, kind_n1),
        )
    ):
        key = ((a * 1_000_003 + b) * 1_000_003 + c) * FEATURES + feature
        features[row + feature] = (key * _SPREAD >> 40) & (WEIGHTS - 1)
