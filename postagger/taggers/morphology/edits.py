"""The lemmas of unknown words, by the edits that led from known words to theirs.

A word and its lemma share a stem, their longest common run of letters. An edit replaces what
comes after the stem (*dy-ing*: *ying* by *ie*), and another what comes before it.
"""

from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Ids, Indices, starts_of
from postagger.kernels.jit import kernel
from postagger.kernels.keys import ABSENT, KeyIndex, numbered
from postagger.kernels.spans import SEPARATOR
from postagger.taggers.morphology.backoff import OutcomeBackoff, Outcomes
from postagger.taggers.morphology.dictionary import Entries
from postagger.taggers.morphology.forms import Letters, combined
from postagger.taggers.morphology.questions import LabelledWords

LONGEST_WORD = 64  # finding a stem takes quadratic time, and each edit that is tried makes a copy
_NEVER_FITS = 1 << 40  # letters to cut
# Chosen on the dev files of five languages.
_DOUBT, _ODDS, _LONGEST_LONE_ADDITION, _TELLING_LENGTH = 8.0, 1000.0, 2, 4
# How much likelier a result is if it is a known lemma of its class, any known lemma, a known word.
_LOG_BOOSTS = np.log([60.0, 4.0, 1.5])
_FEWEST_FRONT_EDITS = 0.01  # of the words
_WEIGHT_OF_FORMS = 0.7  # a lemma that has had many forms is likelier to have another


class _Edits(NamedTuple):
    """Edits of one end of a word."""

    cuts: Indices  # (edits,) how many letters go
    additions: Letters  # what comes in their place


class Guesser:
    """Threads may share it."""

    def __init__(
        self, entries: Entries, more_lemmas: Entries | None, classes: Ids, inflects: Array
    ) -> None:
        """`classes` is each label's word class: those of one class share their lemmas.

        It learns to guess only for the labels that `inflects` marks.
        """
        self._classes = classes
        forms, given = entries.word_forms, entries.dictionary.has_lemma & inflects[entries.labels]
        sources = [entries] if more_lemmas is None else [entries, more_lemmas]
        lemmas = np.concatenate([x.lemma_keys[x.dictionary.has_lemma] for x in sources])
        labels = np.concatenate([x.labels[x.dictionary.has_lemma] for x in sources])
        known = [combined(lemmas, classes[labels]), lemmas, combined(entries.word_keys, -1)]
        self._known = KeyIndex(np.concatenate(known))
        self._log_forms = np.log(
            np.bincount(self._known.find(known[0]), minlength=sum(map(len, known)) + 1).clip(1)
        )

        rows = np.flatnonzero(given & (forms.has_letters & ~forms.is_literal)[entries.words])
        lemma_letters = entries.lemma_forms.folded
        stems = _stems(forms.folded, entries.words[rows], lemma_letters, entries.lemmas[rows])
        rows, stems = rows[stems[:, 2] > 0], stems[stems[:, 2] > 0]
        seen = LabelledWords(forms, entries.words[rows], entries.labels[rows])
        word_firsts, lemma_firsts, lengths = stems.T
        word_lengths = np.diff(forms.folded.starts)[seen.words] - 1
        starts = lemma_letters.starts[entries.lemmas[rows]]
        ends = lemma_letters.starts[entries.lemmas[rows] + 1] - 1

        front, back = _contexts(seen, entries.feats_keys[rows])
        before = lemma_letters.pieces(starts, starts + lemma_firsts)
        after = lemma_letters.pieces(starts + lemma_firsts + lengths, ends)
        if np.count_nonzero(word_firsts + lemma_firsts) < _FEWEST_FRONT_EDITS * len(rows):
            front = front[:, :1]  # they are slips, so no beginning is worth telling apart
        self._front_levels = front.shape[1]
        self._front_edits, self._fronts = _learn(front, word_firsts, before)
        self._back_edits, self._backs = _learn(back, word_lengths - word_firsts - lengths, after)

    def guess(self, words: LabelledWords, feats_keys: Indices) -> Letters:
        """Each word's likeliest lemma, folded. It is the word itself if no edit fits."""
        front, back = _contexts(words, feats_keys)
        fronts, backs = (
            self._fronts.likeliest(front[:, : self._front_levels], _ODDS),
            self._backs.likeliest(back, _ODDS),
        )
        edits = self._front_edits, self._back_edits
        starts, shares, lemmas = _edited(words.forms.folded, words.words, fronts, backs, edits)
        keys, classes = lemmas.keys(), self._classes[words.labels].repeat(np.diff(starts))
        sought = np.column_stack([combined(keys, classes), keys, combined(keys, -1)])
        found = self._known.find(sought)
        boosts = (found != ABSENT) @ _LOG_BOOSTS + _WEIGHT_OF_FORMS * self._log_forms[found[:, 0]]
        lengths = np.diff(lemmas.starts) - 1  # a very short string is some word by chance
        scores = np.log(shares) + boosts * np.minimum(lengths / _TELLING_LENGTH, 1)
        return lemmas.take(Outcomes(starts, found[:, 0], scores).best_places())


def _learn(contexts: Indices, cuts: Indices, added: Letters) -> tuple[_Edits, OutcomeBackoff]:
    """The edits of one end of these words, and their counts in the words' contexts.

    An edit counts only in contexts that show all that it cuts, so it fits wherever it is found.
    In shorter ones, those that were seen once stand for the edits that are yet to be seen, as
    blind cuts of as many letters. Turkish has many of those, and English next to none.
    """
    _, edits = numbered(combined(added.keys(), cuts))
    examples, blind_cuts = (
        np.unique(edits, return_index=True)[1],
        np.arange(cuts.max(initial=0) + 1),
    )
    sizes = np.arange(contexts.shape[1]) // 2
    cut_letters = contexts[np.arange(len(cuts)), 2 * np.minimum(cuts, sizes[-1])]
    _, exact = numbered(combined(cut_letters, edits))
    is_lone = np.bincount(exact)[exact] == 1
    unfitting = len(examples) + np.where(is_lone, cuts, len(blind_cuts))
    outcomes = np.where(sizes >= cuts[:, None], edits[:, None], unfitting[:, None]).astype(np.int32)
    # A long addition that was seen once completes an abbreviation, and is no rule.
    is_rule = (np.bincount(edits)[edits] > 1) | (
        np.diff(added.starts) <= _LONGEST_LONE_ADDITION + 1
    )
    backoff = OutcomeBackoff(contexts[is_rule], outcomes[is_rule], np.ones(1), _DOUBT)
    cuts = np.r_[cuts[examples], blind_cuts, _NEVER_FITS]
    additions = added.take(examples).strings() + [""] * (len(blind_cuts) + 1)
    return _Edits(cuts, Letters.of(SEPARATOR.join(additions), len(cuts))), backoff


def _contexts(words: LabelledWords, feats_keys: Indices) -> tuple[Indices, Indices]:
    """Each of a word's beginnings with its label, then with its features too; and its endings."""

    def chain(ends: Indices) -> Indices:
        labelled = combined(ends, words.labels[:, None])
        pairs = np.stack([labelled, combined(labelled, feats_keys[:, None])], axis=2)
        return pairs.reshape(len(ends), 2 * ends.shape[1])

    return chain(words.forms.beginnings(words.words)), chain(words.forms.endings(words.words))


@kernel
def _stems(words: Letters, word_ids: Ids, lemmas: Letters, lemma_ids: Ids) -> Indices:
    """(pairs, 3) where the stem starts in the word, where in the lemma, and its length."""
    stems = np.zeros((len(word_ids), 3), np.int64)
    for pair in range(len(stems)):
        word, lemma = words.starts[word_ids[pair]], lemmas.starts[lemma_ids[pair]]
        word_length = words.starts[word_ids[pair] + 1] - word - 1
        lemma_length = lemmas.starts[lemma_ids[pair] + 1] - lemma - 1
        if max(word_length, lemma_length) > LONGEST_WORD:
            continue
        for in_word in range(word_length):
            for in_lemma in range(lemma_length):
                length, most = 0, min(word_length - in_word, lemma_length - in_lemma)
                while (
                    length < most
                    and words.codes[word + in_word + length]
                    == lemmas.codes[lemma + in_lemma + length]
                ):
                    length += 1
                # A letter or two from the middle are shared by chance.
                if length > stems[pair, 2] and (length > 2 or in_word == in_lemma == 0):
                    stems[pair, 0], stems[pair, 1], stems[pair, 2] = in_word, in_lemma, length
    return stems


@kernel(no_cpython_wrapper=True)
def _append(codes: Ids, start: int, end: int, result: Ids, size: int) -> int:
    """Copy after the first `size` of `result`, if there is room. Returns the new size."""
    if size + end - start <= len(result):
        for place in range(start, end):
            result[size + place - start] = codes[place]
    return size + end - start


def _edited(
    letters: Letters, words: Ids, fronts: Outcomes, backs: Outcomes, edits: tuple[_Edits, _Edits]
) -> tuple[Indices, Array, Letters]:
    """Each word as it is, then with each pair of its edits: their starts, shares and letters."""
    starts = starts_of(1 + np.diff(fronts.starts) * np.diff(backs.starts))
    shares = np.empty(starts[-1])
    lemmas = Letters(np.empty(0, np.int32), np.zeros(starts[-1] + 1, np.int64))
    _apply(letters, words, fronts, backs, edits, shares, lemmas)  # to measure them
    lemmas = Letters(np.zeros(lemmas.starts[-1], np.int32), lemmas.starts)
    _apply(letters, words, fronts, backs, edits, shares, lemmas)
    return starts, shares, lemmas


@kernel
def _apply(
    letters: Letters,
    words: Ids,
    fronts: Outcomes,
    backs: Outcomes,
    edits: tuple[_Edits, _Edits],
    shares: Array,
    lemmas: Letters,
) -> None:
    (front_cuts, befores), (back_cuts, afters) = edits
    lemma = size = 0
    for row in range(len(words)):
        start, end = letters.starts[words[row]], letters.starts[words[row] + 1] - 1
        size = _append(letters.codes, start, end, lemmas.codes, size) + 1
        shares[lemma], lemmas.starts[lemma + 1] = 1e-20, size
        lemma += 1
        for front in range(fronts.starts[row], fronts.starts[row + 1]):
            for back in range(backs.starts[row], backs.starts[row + 1]):
                before, after = fronts.ids[front], backs.ids[back]
                first, last = start + front_cuts[before], end - back_cuts[after]
                shares[lemma] = 1e-40
                if first < last:
                    shares[lemma] = fronts.shares[front] * backs.shares[back]
                    added = befores.starts[before], befores.starts[before + 1] - 1
                    size = _append(befores.codes, added[0], added[1], lemmas.codes, size)
                    size = _append(letters.codes, first, last, lemmas.codes, size)
                    added = afters.starts[after], afters.starts[after + 1] - 1
                    size = _append(afters.codes, added[0], added[1], lemmas.codes, size)
                size += 1
                lemmas.starts[lemma + 1] = size
                lemma += 1
