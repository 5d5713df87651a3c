"""A word's lemma, once its label, its features and its lemma's casing are decided."""

from functools import cached_property
from itertools import takewhile
from operator import eq

import numpy as np

from postagger.kernels.arrays import Ids, Indices
from postagger.kernels.keys import ABSENT
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans
from postagger.taggers.morphology.backoff import Commonest
from postagger.taggers.morphology.dictionary import NO_FEATURES, Entries, keys_of
from postagger.taggers.morphology.edits import LONGEST_WORD, Guesser
from postagger.taggers.morphology.forms import LOWER, combined
from postagger.taggers.morphology.questions import LabelledWords
from postagger.text.tagsets import UNTAGGED

_LEAST_SHARE_UNINFLECTED = 0.96  # the words of such a label are not worth a guess
_GUESSES_AT_ONCE = 2048  # each may try a hundred edits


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
        plain = (
            entries.uninflected(entries.labels.astype(np.int64) + 1, _LEAST_SHARE_UNINFLECTED) - 1
        )
        self._inflects = ~np.isin(np.arange(len(classes)), plain)  # for each label
        self._as_written = Numbering()
        self._as_written.add(entries.dictionary.lemmas.values)
        cased = combined(keys, entries.lemma_casings[rows])
        self._spellings = Commonest(cased, entries.lemmas[rows].astype(np.int64), counts)

    @cached_property
    def _guesser(self) -> Guesser:
        return Guesser(self._entries, self._more_lemmas, self._classes, self._inflects)

    def lemmas(
        self, raw: Spans, words: LabelledWords, feats_keys: Indices, casings: Ids, chosen: Ids
    ) -> Spans:
        """A lemma for each row. `raw` is the words as they came; `chosen` an entry, or ABSENT."""
        entries, forms = self._entries, words.forms
        found = self._look_up(words, feats_keys, chosen)
        is_known, has_letters = found != ABSENT, forms.has_letters[words.words]
        lengths = (np.diff(forms.written.starts) - 1)[words.words]
        is_guessable = has_letters & (lengths <= LONGEST_WORD)
        is_whole = forms.is_literal[words.words] | ~(is_known | is_guessable)
        unknown = np.flatnonzero(~is_known & ~is_whole)
        keys, strings = entries.lemma_keys[found], np.empty(len(found), object)
        is_plain = ~self._inflects[words.labels[unknown]]
        plain, unknown = unknown[is_plain], unknown[~is_plain]
        keys[plain] = forms.keys[words.words[plain]]
        for first in range(0, len(unknown), _GUESSES_AT_ONCE):
            some = unknown[first : first + _GUESSES_AT_ONCE]
            guessed = self._guesser.guess(words.take(some), feats_keys[some])
            keys[some], strings[some] = guessed.keys(), guessed.strings()

        # A lemma is spelt as the word is, or else as in the corpus, or else by its casing.
        raw = raw.take(words.words)
        # Only a word in other typography may be spelt otherwise; a dash is not made two hyphens.
        is_typeset = ~np.where(has_letters, raw.ends - raw.starts == lengths, lengths > 1)
        is_same = (keys == forms.keys[words.words]) & (casings == forms.casings[words.words])
        is_whole |= is_same & (~is_typeset | (self._as_written.find(raw) != ABSENT))
        spellings = self._spellings.find(combined(keys, casings))
        unspelt = np.flatnonzero((spellings == ABSENT) & ~is_whole)
        recased = unspelt[is_known[unspelt]]
        strings[recased] = entries.lemma_forms.folded.take(entries.lemmas[found[recased]]).strings()
        same = np.intersect1d(unspelt, plain, assume_unique=True)
        strings[same] = forms.folded.take(words.words[same]).strings()
        capital = unspelt[casings[unspelt] != LOWER]
        letters = (x.take(words.words[capital]).strings() for x in (forms.written, forms.folded))
        strings[capital] = list(map(_with_capitals, strings[capital], *letters))

        spelt = entries.dictionary.lemmas.take(self._rows[spellings]).spans()
        parts = [raw.copied(), spelt.copied()]  # their buffers may be large
        parts.append(Spans.of([*strings[unspelt].tolist(), UNTAGGED]))
        places = np.arange(len(found)) + len(found) * ~is_whole
        places[unspelt] = 2 * len(found) + np.arange(len(unspelt))
        lemmas = Spans.concatenate(parts)
        places[lemmas.starts[places] == lemmas.ends[places]] = -1  # even an empty word has one
        return lemmas.take(places)

    def _look_up(self, words: LabelledWords, feats_keys: Indices, chosen: Ids) -> Ids:
        """An entry that has each word's lemma, or ABSENT."""
        found = chosen.copy()
        for lookup, context in zip(self._lookups, self._contexts(words, feats_keys), strict=True):
            missing = np.flatnonzero(found == ABSENT)
            places = lookup.find(context[missing])
            found[missing] = np.where(places == ABSENT, ABSENT, self._rows[places])
        return found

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


def _with_capitals(lemma: str, word: str, folded_word: str) -> str:
    """A folded lemma with the capitals that the word has in the same letters, or else its first."""
    shared = len(lemma)
    if not folded_word.startswith(lemma):
        shared = sum(takewhile(bool, map(eq, lemma, folded_word)))
    cased = word[:shared] + (lemma[shared:].upper() if word.isupper() else lemma[shared:])
    return cased[:1].upper() + cased[1:] if cased == lemma else cased
