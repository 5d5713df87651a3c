"""Rules that suit most languages and know none. A learnt tokenizer takes them as a hint."""

import numpy as np

from postagger.kernels.arrays import Array, Bytes
from postagger.tokenize.learnt import atoms as kind
from postagger.tokenize.learnt.atoms import Atoms
from postagger.tokenize.sentences import BREAK, TIGHT

# What an atom starts.
NOTHING, TOKEN, SENTENCE = range(3)


def verdicts(atoms: Atoms) -> Bytes:
    """What each atom starts. The first must follow a break."""
    found = np.where(_continues_token(atoms), NOTHING, TOKEN).astype(np.uint8)
    found[_follows_stop(atoms) | (atoms.gaps == BREAK)] = SENTENCE
    return found


def before(values: Array) -> Array:
    """Each item's predecessor. The first has the last, which the break before it hides."""
    return np.concatenate([values[-1:], values[:-1]])


def after(values: Array) -> Array:
    return np.concatenate([values[1:], values[:1]])


def _continues_token(atoms: Atoms) -> Array:
    """Letters and digits that touch, with any hyphen or apostrophe inside; and ... or --."""
    kinds, is_tight = atoms.kinds, atoms.gaps == TIGHT
    is_plain = (kinds < kind.UNSPACED) | (kinds == kind.NUMBER)
    follows_plain = is_tight & before(is_plain)
    is_link = (kinds == kind.HYPHEN) | (kinds == kind.APOSTROPHE)
    is_link &= follows_plain & after(is_tight & is_plain)
    repeats = (kinds == before(kinds)) & ((kinds == kind.STOP) | (kinds == kind.HYPHEN))
    continues: Array = (is_plain & follows_plain) | is_link | before(is_link) | (repeats & is_tight)
    return continues


def _follows_stop(atoms: Atoms) -> Array:
    """After a stop and its closing marks, unless the word is lower-case or follows an initial."""
    kinds, is_tight = atoms.kinds, atoms.gaps == TIGHT
    is_quote = (kinds == kind.QUOTE) | (kinds == kind.APOSTROPHE)
    closes = (kinds == kind.CLOSING) & (is_tight | ~after(is_tight & (kinds < kind.STOP)))
    closes |= is_quote & is_tight & ~after(is_tight & (kinds < kind.STOP))
    closes |= kinds == kind.EMOJI
    closes &= atoms.gaps != BREAK
    last = before(np.maximum.accumulate(np.where(closes, 0, np.arange(len(kinds)))))
    is_stop = (kinds == kind.STOP) & ~(is_tight & before(kinds == kind.INITIAL))
    stopped = is_stop[last] & (~is_tight | (kinds == kind.UNSPACED)) & (kinds != kind.LOWER)
    stopped |= kinds[last] == kind.WIDE_STOP
    follows: Array = stopped & ~closes & ((kinds < kind.STOP) | (kinds > kind.PAUSE))
    return follows
