"""Which tokens stand for several words. Where spelling leaves that open, a network decides."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from postagger.basics.modelfile import ModelFile
from postagger.kernels.arrays import Array, Ids, Indices, rows_of, starts_of, take_rows
from postagger.kernels.column import Column
from postagger.kernels.keys import ABSENT
from postagger.kernels.spans import SEPARATOR, Spans
from postagger.network.trainer import Settings
from postagger.text.text import Multiwords, Text
from postagger.text.typography import normalise
from postagger.tokenize.learnt.affixes import LONGEST_TOKEN, WORD_BREAK, KeyedStrings, folded
from postagger.tokenize.learnt.atoms import spellings_of
from postagger.tokenize.learnt.expansions import (
    MOST_OPTIONS,
    Expansions,
    Readings,
    count_expansions,
)
from postagger.tokenize.learnt.labeller import Items, Labeller, feature_columns, learn
from postagger.tokenize.spacing import Written

_CHOICES = 1 + MOST_OPTIONS  # the first is to stay whole
_REACH = 3  # tokens on each side of an open one that the network reads
_GRADES = (0.01, 0.06, 0.12, 0.25, 0.4, 0.55, 0.7, 0.85)  # of chance
_FEWEST_EXAMPLES = 10  # of a choice that was not the likeliest, to train a network


class Expander:
    """Threads may share it."""

    def __init__(self, file: ModelFile) -> None:
        self._expansions = Expansions(file)
        self._asks = file.array("asks", np.bool_, 2)  # about unknown tokens, and about known ones
        if self._asks.any():
            self._labeller = Labeller(file.parts["network"], _CHOICES)

    def expand(self, tokens: Text, stay_whole: Array) -> Text:
        """The text with its multiword tokens split, but for those marked to stay whole."""
        forms = Column.of(tokens.words)
        plain = _plain(forms.values)
        readings = self._expansions.readings(KeyedStrings(_folded(plain)))
        choices, asked = readings.likeliest[forms.ids], _is_asked(readings, self._asks)[forms.ids]
        if asked.any():
            near, items, shown = _around(asked, forms, tokens.sentence_starts, readings)
            choices[asked] = self._labeller.best(items, readings.allowed[shown])[asked[near]]
        split = np.flatnonzero((choices > 0) & ~stay_whole)
        options = forms.ids[split] * MOST_OPTIONS + choices[split] - 1
        options, cases = np.unique(options, return_inverse=True)
        rules = readings.rules.take(options).tolist()
        words = [
            self._expansions.rules[rule].words(plain[option // MOST_OPTIONS])
            for option, rule in zip(options.tolist(), rules, strict=True)
        ]
        return _with_words(tokens, split, words, cases) if words else tokens


def _plain(tokens: Spans) -> list[str]:
    """Normalised. One too long to be a word is blank."""
    strings = normalise(tokens.joined()).split(SEPARATOR)
    if max(map(len, strings)) <= LONGEST_TOKEN:
        return strings
    return [string * (len(string) <= LONGEST_TOKEN) for string in strings]


def _folded(strings: list[str]) -> list[str]:
    return folded(SEPARATOR.join(strings)).split(SEPARATOR)


def _is_asked(readings: Readings, asks: Array) -> Array:
    is_asked: Array = (readings.allowed.sum(axis=1) > 1) & asks[readings.is_known.astype(np.int8)]
    return is_asked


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
    asked: Array, forms: Column, sentence_starts: Indices, readings: Readings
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
    is_known, tags, rules, chances, stem_tags = (column[shown] for column in readings)
    grades = np.digitize(chances, _GRADES)
    combinations = [(tags,), (is_known, grades[:, 0], grades[:, 1])]
    for rule, grade, stem_tag in zip(rules.T, grades.T, stem_tags.T, strict=True):
        combinations += [(rule,), (is_known, grade), (is_known, stem_tag), (rule, stem_tag)]
    features = feature_columns(spellings_of(forms.values.take(shown)).keys, combinations)
    return near, Items(features, rows.astype(np.int32), np.append(firsts, len(near))), shown


def learn_multiwords(
    written: Written, settings_for: Callable[[int], Settings], seed: int
) -> ModelFile | None:
    """None if the corpus has no multiword token."""
    forms, starts = written.tokens.compact(), written.word_starts
    if len(written.tags) == len(forms.ids):
        return None
    keys = Column.of(Spans.of(_folded(_plain(forms.values))))
    tokens, words = keys.take(forms.ids), Column.of(written.words)
    words = Column.named(_folded(_plain(words.values)), words.ids).compact()
    spelt, word_list = tokens.strings(), words.strings()
    answers = {
        token: its
        for token in np.flatnonzero(np.diff(starts) > 1).tolist()
        if all(its := tuple(word_list[starts[token] : starts[token + 1]]))
        and spelt[token]
        and len(WORD_BREAK.join(its)) <= 2 * LONGEST_TOKEN
    }
    if not answers:
        return None
    file, readings = count_expansions(tokens, words, written.tags, answers)
    readings, rules = Readings(*(column[keys.ids] for column in readings)), file.fields["rules"]

    is_open = _is_asked(readings, np.ones(2, np.bool_))[forms.ids]
    likeliest = readings.likeliest[forms.ids]
    choices = np.where(is_open, 0, likeliest)
    for token in filter(is_open.item, answers):
        for choice, rule in enumerate(readings.rules[forms.ids[token]].tolist(), 1):
            if rule != ABSENT and tuple(rules[rule].words(spelt[token])) == answers[token]:
                choices[token] = choice
                break
    surprises = readings.is_known[forms.ids[choices != likeliest]]
    asks = np.bincount(surprises, minlength=2) >= _FEWEST_EXAMPLES
    file = replace(file, arrays={**file.arrays, "asks": asks})
    if not asks.any():
        return file
    asked = _is_asked(readings, asks)[forms.ids]
    near, items, _ = _around(asked, forms, written.sentence_starts, readings)
    network = learn(items, choices[near], _CHOICES, settings_for(len(near)), seed, False)
    return file.with_part("network", network)
