"""Which tokens stand for several words. Where spelling leaves that open, a network decides."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from postagger.basics.modelfile import ModelFile
from postagger.kernels.arrays import Array, Ids, Indices, rows_of, starts_of, take_rows
from postagger.kernels.column import Column
from postagger.kernels.spans import SEPARATOR, Spans
from postagger.network.trainer import Settings
from postagger.text.text import Multiwords, Text
from postagger.text.typography import normalise
from postagger.tokenize.learnt.atoms import spellings_of
from postagger.tokenize.learnt.expansions import (
    MOST_OPTIONS,
    UNKNOWN,
    Expansions,
    Readings,
    count_expansions,
    folded,
)
from postagger.tokenize.learnt.known_words import commonest
from postagger.tokenize.learnt.labeller import Items, Labeller, feature_columns, learn
from postagger.tokenize.spacing import Written

_CHOICES = 1 + MOST_OPTIONS  # the first is to stay whole
_NO_OPTIONS = (UNKNOWN,) * 3 * MOST_OPTIONS
_REACH = 3  # tokens on each side of an open one that the network reads
_RARE = 2  # a token seen so seldom shows in training what unseen ones are like
_FEWEST_EXAMPLES = 10  # of a choice that was not the likeliest, to train a network
_MOST_CACHED, _LONGEST_CACHED = 100_000, 64


class _Evidence(NamedTuple):
    """What is known of distinct tokens. The last three have a column for each option."""

    is_known: Array
    may_stay_whole: Array
    likeliest: Array  # choice
    tags: Array
    rules: Array  # or UNKNOWN
    grades: Array
    stem_tags: Array

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> "_Evidence":
        table = np.fromiter(chain.from_iterable(rows), np.int64).reshape(len(rows), -1)
        is_known, may_stay_whole, likeliest, tags = table[:, :4].T
        rules, grades, stem_tags = table[:, 4::3], table[:, 5::3], table[:, 6::3]
        return cls(is_known > 0, may_stay_whole > 0, likeliest, tags, rules, grades, stem_tags)

    @property
    def allowed(self) -> Array:
        return np.column_stack([self.may_stay_whole, self.rules != UNKNOWN])

    @property
    def is_open(self) -> Array:
        is_open: Array = self.allowed.sum(axis=1) > 1
        return is_open


def _evidence_row(readings: Readings, tag: int) -> tuple[int, ...]:
    if not (options := readings.options):
        return readings.is_known, True, 0, tag, *_NO_OPTIONS
    staying = 1 - sum(option.chance for option in options) if readings.may_stay_whole else 0
    row = [readings.is_known, readings.may_stay_whole, options[0].chance > staying]
    cells = [cell for option in options for cell in (option.rule, option.grade, option.stem_tag)]
    return *row, tag, *cells, *_NO_OPTIONS[len(cells) :]


class Expander:
    """Threads may share it."""

    def __init__(self, file: ModelFile) -> None:
        self._expansions = expansions = Expansions(file.fields)
        self._asks_known, self._asks_unseen = (
            bool(file.fields[name]) for name in ("asks_known", "asks_unseen")
        )
        if self._asks_known or self._asks_unseen:
            self._labeller = Labeller(file.parts["network"], _CHOICES)

        @lru_cache(_MOST_CACHED)
        def evidence(token: str) -> tuple[int, ...]:
            key = folded(token)
            return _evidence_row(expansions.readings(key), expansions.tags.get(key, UNKNOWN))

        self._evidence = evidence

    def expand(self, tokens: Text, stay_whole: Array) -> Text:
        """The text with its multiword tokens split, but for those marked to stay whole."""
        forms = Column.of(tokens.words)
        plain = _plain(forms.values)
        evidence = _Evidence.of(list(map(self._evidence, plain)))
        choices = evidence.likeliest[forms.ids]
        asks = evidence.is_open & np.where(evidence.is_known, self._asks_known, self._asks_unseen)
        if asks.any():
            asked = asks[forms.ids]
            near, items, shown = _around(asked, forms, tokens.sentence_starts, evidence)
            answers = self._labeller.best(items, evidence.allowed[shown])
            choices[asked] = answers[asked[near]]
        split = np.flatnonzero((choices > 0) & ~stay_whole)
        cases, case_ids = np.unique(
            forms.ids[split] * _CHOICES + choices[split], return_inverse=True
        )
        ids, chosen = np.divmod(cases, _CHOICES)
        rules = evidence.rules[ids, chosen - 1].tolist()
        words = [
            self._expansions.rules[rule].words(plain[form])
            for form, rule in zip(ids.tolist(), rules, strict=True)
        ]
        return _with_words(tokens, split, words, case_ids) if words else tokens


def _plain(tokens: Spans) -> list[str]:
    """Normalised. One too long to be a word is blank."""
    ends = np.where(tokens.ends - tokens.starts > 4 * _LONGEST_CACHED, tokens.starts, tokens.ends)
    return normalise(tokens._replace(ends=ends).joined()).split(SEPARATOR)


def _with_words(tokens: Text, split: Indices, cases: list[list[str]], case_ids: Indices) -> Text:
    assert tokens.places is not None
    rows, starts = take_rows(starts_of(list(map(len, cases))), case_ids)
    sizes = np.ones(tokens.word_count, np.int64)
    sizes[split] = np.diff(starts)
    word_starts = starts_of(sizes)
    owners = rows_of(word_starts)
    sources = owners.copy()
    sources[take_rows(word_starts, split)[0]] = tokens.word_count + rows
    pool = Spans.concatenate([tokens.words, Spans.of([word for case in cases for word in case])])
    return tokens.replace(
        words=pool.take(sources),
        places=tokens.places.take(owners),
        sentence_starts=word_starts[tokens.sentence_starts],
        multiwords=Multiwords(word_starts[split], word_starts[split + 1], tokens.words.take(split)),
    )


def _around(
    asked: Array, forms: Column, sentence_starts: Indices, evidence: _Evidence
) -> tuple[Indices, Items, Ids]:
    """The tokens near those asked about, as the network reads them too, and each row's form."""
    sentences, centres = rows_of(sentence_starts), np.flatnonzero(asked)
    windows = centres[:, None] + np.arange(-_REACH, _REACH + 1)
    first, last = (sentence_starts[sentences[centres] + side][:, None] for side in (0, 1))
    is_near = np.zeros(len(asked), np.bool_)
    is_near[windows.clip(first, last - 1)] = True
    near = np.flatnonzero(is_near)
    firsts = np.flatnonzero(np.diff(near + sentences[near], prepend=-2) > 1)
    shown, rows = np.unique(forms.ids[near], return_inverse=True)
    is_known, _, _, tags, rules, grades, stem_tags = (column[shown] for column in evidence)
    combinations = [(tags,), (is_known, grades[:, 0], grades[:, 1])]
    for rule, grade, stem_tag in zip(rules.T, grades.T, stem_tags.T, strict=True):
        combinations += [(rule,), (is_known, grade), (is_known, stem_tag), (rule, stem_tag)]
    features = feature_columns(spellings_of(forms.values.take(shown)).keys, combinations)
    return near, Items(features, rows.astype(np.int32), np.append(firsts, len(near))), shown


def learn_multiwords(
    written: Written, settings_for: Callable[[int], Settings], seed: int
) -> ModelFile:
    forms, words = written.tokens.compact(), _folded(Column.of(written.words))
    tokens, names = _folded(forms), words.names()
    word_counts = dict(zip(names, np.bincount(words.ids).tolist(), strict=True))
    tags = dict(zip(names, commonest(words.ids, written.tags, len(names)).tolist(), strict=True))
    is_whole, starts = np.diff(written.word_starts) == 1, written.word_starts
    spelt, word_list = tokens.strings(), words.strings()
    answers = {
        token: tuple(word_list[starts[token] : starts[token + 1]])
        for token in np.flatnonzero(~is_whole).tolist()
    }
    split = Counter(
        (spelt[token], its) for token, its in answers.items() if spelt[token] and all(its)
    )
    fields = count_expansions(Counter(compress(spelt, is_whole)), split, word_counts, tags)

    expansions, sightings = Expansions(fields), Counter(spelt)
    keys = list(map(folded, _plain(forms.values)))
    readings = [
        expansions.readings(key) if sightings[key] > _RARE else expansions.guess(key, word_counts)
        for key in keys
    ]
    familiar_tags = [tags[key] if word_counts.get(key, 0) > 1 else UNKNOWN for key in keys]
    evidence = _Evidence.of(list(map(_evidence_row, readings, familiar_tags)))
    choices = np.zeros(len(spelt), np.int64)
    for token in filter(evidence.is_open[forms.ids].item, answers):
        options = readings[forms.ids[token]].options
        offered = [tuple(expansions.rules[option.rule].words(spelt[token])) for option in options]
        choices[token] = offered.index(answers[token]) + 1 if answers[token] in offered else 0

    is_open, is_known = evidence.is_open[forms.ids], evidence.is_known[forms.ids]
    choices = np.where(is_open, choices, evidence.likeliest[forms.ids])
    surprises = choices != evidence.likeliest[forms.ids]
    asks = [bool(np.sum(surprises & some) >= _FEWEST_EXAMPLES) for some in (is_known, ~is_known)]
    file = ModelFile("multiwords", fields | {"asks_known": asks[0], "asks_unseen": asks[1]}, {})
    if not any(asks):
        return file
    asked = is_open & np.where(is_known, asks[0], asks[1])
    near, items, _ = _around(asked, forms, written.sentence_starts, evidence)
    network = learn(items, choices[near], _CHOICES, settings_for(len(near)), seed, False)
    return file.with_part("network", network)


def _folded(strings: Column) -> Column:
    return Column.named(list(map(folded, _plain(strings.values))), strings.ids).compact()
