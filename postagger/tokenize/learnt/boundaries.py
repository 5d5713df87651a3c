"""Where tokens and sentences start, as a label for each atom."""

import numpy as np

from postagger.basics.modelfile import ModelFile
from postagger.decoding.spelling import FIRST_PREFIX, FIRST_SUFFIX, FORM, LOWERED, SHAPE
from postagger.kernels.arrays import Array, Bytes, Indices, row_runs
from postagger.kernels.keys import ABSENT, KeyIndex, numbered
from postagger.network.trainer import Settings
from postagger.tokenize.learnt import neutral
from postagger.tokenize.learnt.atoms import ADDRESS, EMOJI, KINDS, STOP, UNSPACED, Atoms
from postagger.tokenize.learnt.known_words import KnownRuns, KnownTokens, without_tag
from postagger.tokenize.learnt.labeller import Items, Labeller, feature_columns, learn
from postagger.tokenize.learnt.neutral import NOTHING, SENTENCE, TOKEN, after, before
from postagger.tokenize.sentences import BREAK, SPACED, TIGHT

_SPELLING = [FORM, LOWERED, SHAPE, FIRST_SUFFIX, FIRST_SUFFIX + 2, FIRST_SUFFIX + 4, FIRST_PREFIX]
_LEAST_BINDING = 0.005  # of a mark's sightings; less is taken for slips in the corpus
_HARD_SHARE, _MOST_TAGS = 0.1, 15
_FEWEST_SENTENCES = 300  # fewer show too few ways to end one, so the neutral rules add theirs
_ATOMS_AT_ONCE = 16_384  # their rows stay in the processor's cache


class Boundaries:
    """A network that labels each atom with what it starts, and whether it ends a token."""

    def __init__(self, file: ModelFile) -> None:
        self._unspaced = bool(file.fields["unspaced_scripts"])
        self._is_novice = file.fields["sentences"] < _FEWEST_SENTENCES
        keys = file.array("known_keys", np.int64, None)
        self._known = KnownTokens(keys, file.array("known_marks", np.int32, len(keys)))
        self._bridges = file.array("bridges", np.bool_, KINDS, KINDS)
        self._binding_marks = KeyIndex(file.array("binding_marks", np.int64, None))
        self._verdicts = file.array("label_verdicts", np.uint8, None, below=SENTENCE + 1)
        if len(np.unique(self._verdicts)) <= SENTENCE:
            raise ValueError("its tokenizer lacks labels")
        self._labeller = Labeller(file.parts["network"], len(self._verdicts))

    def verdicts(self, atoms: Atoms) -> Bytes:
        """What each atom starts. Nothing looks across a break, and the first must follow one."""
        found = np.empty(len(atoms.ids), np.uint8)
        starts = _paragraph_starts(atoms)
        for first, last in row_runs(starts, _ATOMS_AT_ONCE):
            part = atoms.part(starts[first], starts[last])
            seen = _as_seen(part, self._unspaced)
            hints = neutral.verdicts(seen)
            least = np.where(self._may_continue(part, hints), NOTHING, TOKEN)
            least[part.gaps == BREAK] = SENTENCE
            allowed = (self._verdicts >= np.arange(SENTENCE + 1)[:, None]).take(least, axis=0)
            labels = self._labeller.best(_items(seen, hints, self._known.matches(seen)), allowed)
            its = found[starts[first] : starts[last]]
            its[:] = self._verdicts[labels]
            if self._is_novice:  # but a stop that it made part of a word is an abbreviation's
                is_free = (its == TOKEN) & (before(its) != NOTHING)
                its[is_free & (hints == SENTENCE)] = SENTENCE
        return found

    def _may_continue(self, atoms: Atoms, hints: Bytes) -> Array:
        """A token holds a space or a mark only as the corpus's tokens did, or the hints allow."""
        kinds = atoms.kinds
        is_binding = self._binding_marks.find(atoms.spellings.keys[atoms.ids, LOWERED]) != ABSENT
        is_loose = (kinds >= STOP) & ~is_binding
        stands_alone = (kinds == ADDRESS) | (kinds == EMOJI)
        may: Array = (atoms.gaps == TIGHT) | idle_wraps(atoms) | self._bridges[before(kinds), kinds]
        may &= ~(is_loose | before(is_loose)) | (hints == NOTHING)
        may &= ~(stands_alone | before(stands_alone))
        return may


def learn_boundaries(
    atoms: Atoms,
    verdicts: Bytes,
    tags: Array,
    unspaced_scripts: list[str],
    settings: Settings,
    seed: int,
    progress: bool,
) -> ModelFile:
    """`verdicts` says what each atom starts, and `tags` has the tag of its token."""
    seen, firsts = _as_seen(atoms, bool(unspaced_scripts)), np.flatnonzero(verdicts)
    lengths = np.zeros(len(verdicts), np.int64)
    lengths[firsts] = np.diff(firsts, append=len(verdicts))
    bridged = (verdicts == NOTHING) & (atoms.gaps == SPACED)
    bridges = np.zeros((KINDS, KINDS), np.bool_)
    bridges[before(atoms.kinds)[bridged], atoms.kinds[bridged]] = True
    known = KnownTokens.count(seen, lengths, tags)
    items = _items(seen, neutral.verdicts(seen), KnownTokens.held_out_matches(seen, lengths, tags))
    labels, label_verdicts = _labels(verdicts, tags)
    arrays: dict[str, Array] = {
        "known_keys": known.keys,
        "known_marks": known.marks,
        "bridges": bridges,
        "binding_marks": _binding_marks(atoms, verdicts),
        "label_verdicts": label_verdicts,
    }
    network = learn(items, labels, len(label_verdicts), settings, seed, progress)
    fields = {"unspaced_scripts": unspaced_scripts, "sentences": int(np.sum(verdicts == SENTENCE))}
    return ModelFile("boundaries", fields, arrays).with_part("network", network)


def _binding_marks(atoms: Atoms, verdicts: Bytes) -> Indices:
    """The keys of the punctuation that is at times part of a longer token."""
    is_mark, is_inner = atoms.kinds >= STOP, verdicts == NOTHING
    keys, ids = numbered(atoms.spellings.keys[atoms.ids[is_mark], LOWERED])
    bound = np.bincount(ids, (is_inner | after(is_inner))[is_mark])
    return keys[bound > _LEAST_BINDING * np.bincount(ids)]


def _labels(verdicts: Bytes, tags: Array) -> tuple[Array, Bytes]:
    """Each atom's label, and each label's verdict. Labels also tell tags apart, if that helps."""
    plain = 2 * (SENTENCE + 1)
    labels = 2 * verdicts.astype(np.int64) + after(verdicts != NOTHING)
    if not is_hard(verdicts):
        return labels, np.arange(plain, dtype=np.uint8) // 2
    ranks = np.argsort(np.argsort(-np.bincount(tags), kind="stable")).clip(max=_MOST_TAGS)
    codes = np.where(verdicts == SENTENCE, labels, labels + plain * (ranks[tags] + 1))
    codes, labels = np.unique(np.append(codes, np.arange(plain)), return_inverse=True)
    return labels[:-plain], (codes % plain // 2).astype(np.uint8)


def is_hard(verdicts: Bytes) -> bool:
    """Whether many atoms are not tokens, as in Chinese or Vietnamese."""
    return bool(np.mean(verdicts == NOTHING) > _HARD_SHARE)


def idle_wraps(atoms: Atoms) -> Array:
    """The line breaks that stand for no space, as in Chinese, whose lines end anywhere."""
    is_unspaced = atoms.kinds == UNSPACED
    idle: Array = atoms.wrapped & (atoms.gaps == SPACED) & (is_unspaced | before(is_unspaced))
    return idle


def _as_seen(atoms: Atoms, is_unspaced: bool) -> Atoms:
    """Where words have no spaces, one beside punctuation is chance, and the network sees none."""
    if not is_unspaced:
        return atoms
    is_mark = atoms.kinds >= STOP
    hidden = idle_wraps(atoms) | ((atoms.gaps == SPACED) & (is_mark | before(is_mark)))
    return atoms._replace(gaps=np.where(hidden, np.uint8(TIGHT), atoms.gaps))


def _paragraph_starts(atoms: Atoms) -> Indices:
    return np.append(np.flatnonzero(atoms.gaps == BREAK), len(atoms.gaps))


def _items(atoms: Atoms, hint: Bytes, known: KnownRuns) -> Items:
    spelling = atoms.spellings.keys[:, _SPELLING].take(atoms.ids, axis=0)
    word, shape, gap = spelling[:, LOWERED], spelling[:, SHAPE], atoms.gaps
    next_gap, goes_on = after(gap), gap != BREAK
    last_word, last_shape = before(word) * goes_on, before(shape) * goes_on
    next_word = after(word * goes_on)
    first, inner, last = map(without_tag, (known.first, known.inner, known.last))
    combinations = [
        (hint, gap, next_gap, after(hint)),
        (word, gap, next_gap),
        (last_word, gap, word),
        (last_word, gap, word, next_gap, next_word),
        (last_shape, gap, shape, word == last_word),
        (known.alone,),
        (known.first,),
        (known.last,),
        (first, inner, last),
    ]
    rows = np.arange(len(gap), dtype=np.int32)
    return Items(feature_columns(spelling, combinations), rows, _paragraph_starts(atoms))
