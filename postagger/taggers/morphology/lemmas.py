"""A word's lemma, once its label, its features and its lemma's casing are decided."""

from functools import cached_property

import numpy as np

from postagger.kernels.arrays import Ids, Indices
from postagger.kernels.column import Column
from postagger.kernels.keys import ABSENT
from postagger.kernels.spans import Spans
from postagger.taggers.morphology.backoff import Commonest
from postagger.taggers.morphology.dictionary import NO_FEATURES, Entries, keys_of
from postagger.taggers.morphology.edits import Guesser
from postagger.taggers.morphology.forms import LOWER, TITLE, UPPER, combined
from postagger.taggers.morphology.questions import LabelledWords


class Lemmatiser:
    """Looks words up, and guesses at the rest. Threads may share it."""

    def __init__(self, entries: Entries, more_lemmas: Entries | None, classes: Ids) -> None:
        self._entries, self._more_lemmas, self._classes = entries, more_lemmas, classes
        self._no_features = keys_of(Spans.of([NO_FEATURES, ""]))
        self._rows = rows = np.flatnonzero(entries.dictionary.has_lemma)
        seen = LabelledWords(entries.word_forms, entries.words[rows], entries.labels[rows])
        keys, counts = entries.lemma_keys[rows], entries.counts[rows]
        contexts = self._contexts(seen, entries.feats_keys[rows])
        self._lookups = [Commonest(context, keys, counts) for context in contexts]
        cased = combined(keys, entries.lemma_casings[rows])
        self._spellings = Commonest(cased, entries.lemmas[rows].astype(np.int64), counts)

    @cached_property
    def _guesser(self) -> Guesser:
        return Guesser(self._entries, self._more_lemmas, self._classes)

    def lemmas(
        self, raw: Spans, words: LabelledWords, feats_keys: Indices, casings: Ids, chosen: Ids
    ) -> Spans:
        """`raw` is the forms as they came. `chosen` is an entry with the lemma, or ABSENT."""
        entries, forms = self._entries, words.forms
        found = chosen.copy()
        for lookup, context in zip(self._lookups, self._contexts(words, feats_keys), strict=True):
            missing = np.flatnonzero(found == ABSENT)
            places = lookup.find(context[missing])
            found[missing] = np.where(places == ABSENT, ABSENT, self._rows[places])
        is_known = found != ABSENT
        is_whole = forms.is_literal[words.words] | ~(is_known | forms.has_letters[words.words])
        unknown = np.flatnonzero(~is_known & ~is_whole)
        keys, guesses = entries.lemma_keys[found], []
        if len(unknown):
            guessed = self._guesser.guess(words.take(unknown), feats_keys[unknown])
            keys[unknown], guesses = guessed.keys(), guessed.strings()

        # A lemma that the corpus has in this casing is spelt as there, unless the word shows how.
        places = self._spellings.find(combined(keys, casings))
        is_whole |= (keys == forms.keys[words.words]) & _is_plain(raw, words, casings)
        known = entries.dictionary.lemmas.values
        ids = np.where(is_whole, words.words, len(raw.starts) + entries.lemmas[self._rows[places]])
        unspelt = np.flatnonzero((places == ABSENT) & ~is_whole)
        folded = np.empty(len(found), object)
        folded[unknown] = guesses
        recased = unspelt[is_known[unspelt]]
        folded[recased] = entries.lemma_forms.folded.take(entries.lemmas[found[recased]]).strings()
        capital = unspelt[casings[unspelt] != LOWER]
        letters = (x.take(words.words[capital]).strings() for x in (forms.written, forms.folded))
        folded[capital] = list(map(_cased, folded[capital], casings[capital].tolist(), *letters))
        ids[unspelt] = len(raw.starts) + len(known.starts) + np.arange(len(unspelt))
        own = Column.of(raw).spans()  # without the rest of the buffer that they lie in
        values = Spans.concatenate([own, known, Spans.of(folded[unspelt].tolist())])
        return values.take(ids)

    def _contexts(self, words: LabelledWords, feats_keys: Indices) -> list[Indices]:
        """The keys to look words up by, in turn: a wrong label need not cost a known lemma."""
        folded, labelled = words.forms.keys[words.words], words.keys()
        has_features = (feats_keys[:, None] != self._no_features).all(axis=1)
        return [
            combined(labelled, feats_keys),
            labelled,
            combined(folded * has_features, feats_keys),
            combined(folded, self._classes[words.labels]),
        ]


def _is_plain(raw: Spans, words: LabelledWords, casings: Ids) -> "np.typing.NDArray[np.bool_]":
    """Whether each word is in ASCII, and already has this casing."""
    forms = words.forms
    is_ascii = raw.ends - raw.starts == np.diff(forms.written.starts) - 1
    return is_ascii[words.words] & (forms.casings[words.words] == casings)  # type: ignore[no-any-return]


def _cased(lemma: str, casing: int, word: str, folded_word: str) -> str:
    """A folded lemma in another casing. The word knows best what a letter's capital is."""
    kept = word[: len(lemma)] if folded_word.startswith(lemma) else lemma
    if casing == TITLE:
        return (word if folded_word[0] == lemma[0] else lemma)[0].upper() + lemma[1:]
    return kept.upper() if casing == UPPER else kept
