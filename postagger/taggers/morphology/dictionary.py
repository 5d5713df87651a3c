"""The analyses that a corpus gave its words, counted: all that is stored of lemmas and features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from postagger.basics.modelfile import ModelFile
from postagger.kernels.arrays import Array, Ids, Indices
from postagger.kernels.column import Column, combinations
from postagger.kernels.keys import numbered
from postagger.kernels.spans import Spans, from_utf8, to_utf8
from postagger.taggers.morphology.forms import Forms

MORPHOLOGY = {"lemma": "lemmas", "feats": "features"}  # its columns, and what each holds
NOT_GIVEN = ""  # in place of a lemma or of features
NO_FEATURES = "_"
_STRINGS = ("words", "lemmas", "feats")


@dataclass(frozen=True, eq=False)
class Dictionary:
    """An entry for each distinct word, label, lemma and set of features."""

    words: Column
    labels: Ids
    lemmas: Column
    feats: Column
    counts: Indices

    @classmethod
    def of(
        cls, words: Column, labels: Ids, lemmas: Column, feats: Column, counts: Array | None = None
    ) -> tuple[Dictionary, Ids]:
        """The dictionary of these rows, whatever their order, and each row's entry."""
        numbers, examples = combinations([words, Column(words.values, labels), lemmas, feats])
        strings = [_sorted(column.take(examples)) for column in (words, lemmas, feats)]
        table = np.column_stack([labels[examples], *(column.ids for column in strings)])
        order = np.lexsort(table.T)
        is_new = np.diff(table[order], axis=0, prepend=-1).any(axis=1)
        entries, firsts = np.empty(len(order), np.int32), order[is_new]
        entries[order] = np.cumsum(is_new) - 1
        words, lemmas, feats = (column.take(firsts) for column in strings)
        totals = np.bincount(entries[numbers], counts).astype(np.int64)
        return cls(words, labels[examples[firsts]], lemmas, feats, totals), entries[numbers]

    def __add__(self, other: Dictionary) -> Dictionary:
        words, lemmas, feats = (
            Column.concatenate([getattr(self, name), getattr(other, name)]) for name in _STRINGS
        )
        labels, counts = np.append(self.labels, other.labels), np.append(self.counts, other.counts)
        return self.of(words, labels, lemmas, feats, counts)[0]

    def take(self, entries: Array) -> Dictionary:
        words, lemmas, feats = (getattr(self, name).take(entries) for name in _STRINGS)
        return Dictionary(words, self.labels[entries], lemmas, feats, self.counts[entries])

    @cached_property
    def has_lemma(self) -> Array:
        return is_given(self.lemmas)

    @cached_property
    def has_feats(self) -> Array:
        return is_given(self.feats)

    def is_dotless(self) -> bool:
        """Whether the words that open with I have lemmas that open with ı, rather than with i."""
        words, lemmas = self.words.names(), self.lemmas.names()
        capital = np.array([word[:1] == "I" for word in words], np.bool_)[self.words.ids]
        initials = [lemmas[lemma][:1] for lemma in self.lemmas.ids[capital].tolist()]
        return initials.count("ı") > initials.count("i")

    def arrays(self, prefix: str = "") -> dict[str, Array]:
        arrays: dict[str, Array] = {"labels": self.labels, "counts": self.counts}
        for name in _STRINGS:
            values, arrays[f"{name}_ids"] = getattr(self, name).compact()
            arrays[name] = to_utf8(values.joined())
        return {prefix + name: array for name, array in arrays.items()}

    @classmethod
    def read(cls, file: ModelFile, labels: int, prefix: str = "") -> Dictionary:
        entry_labels = file.array(prefix + "labels", np.int32, None, below=labels)

        def column(name: str) -> Column:
            values = Spans.cut(from_utf8(file.array(prefix + name, np.uint8, None)))
            size, below = len(entry_labels), len(values.starts)
            return Column(values, file.array(f"{prefix}{name}_ids", np.int32, size, below=below))

        words, lemmas, feats = map(column, _STRINGS)
        counts = file.counts(prefix + "counts", len(entry_labels))
        return cls(words, entry_labels, lemmas, feats, counts)


class Entries:
    """A dictionary with its strings hashed. Each array has a row for each entry."""

    def __init__(self, dictionary: Dictionary, dotless: bool) -> None:
        self.dictionary, self.dotless = dictionary, dotless
        self.labels, self.counts = dictionary.labels, dictionary.counts
        self.words, self.lemmas = dictionary.words.ids, dictionary.lemmas.ids
        self.word_forms = Forms.of(dictionary.words.values, dotless)
        self.lemma_forms = Forms.of(dictionary.lemmas.values, dotless)
        self.word_keys = self.word_forms.keys[self.words]
        self.lemma_keys = self.lemma_forms.keys[self.lemmas]
        self.lemmas_as_spelt = self.lemma_forms.written.keys()[self.lemmas]
        self.lemma_casings = self.lemma_forms.casings[self.lemmas]
        self.feats_keys = keys_of(dictionary.feats.values)[dictionary.feats.ids]

    def uninflected(self, kinds: Indices, least_share: float) -> Indices:
        """Given a key for each entry's kind, those whose words are so often their own lemmas."""
        kinds, ids = numbered(kinds)
        given = self.dictionary.has_lemma
        same = np.bincount(ids, given & (self.word_keys == self.lemma_keys))
        return kinds[same > least_share * (np.bincount(ids, given) + 1)]


def keys_of(strings: Spans) -> Indices:
    return Forms.of(strings, False).written.keys()


def is_given(column: Column) -> Array:
    given: Array = (column.values.ends > column.values.starts)[column.ids]
    return given


def _sorted(column: Column) -> Column:
    column = column.compact()
    names = column.names()
    order = np.array(sorted(range(len(names)), key=names.__getitem__), np.int64)
    return Column(column.values.take(order), np.argsort(order).astype(np.int32)[column.ids])
