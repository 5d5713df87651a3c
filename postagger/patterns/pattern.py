"""A pattern, ready to be sought in columns of words."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches

import numpy as np

from postagger.kernels.arrays import Indices
from postagger.kernels.column import Column
from postagger.kernels.spans import Spans
from postagger.patterns.automaton import Flags, Scanner
from postagger.patterns.conditions import Kinds, Test, tests_in
from postagger.patterns.syntax import TAG_ATTRIBUTES, fault, nearest, parse

_SPELT = {"word", "lemma"}
Tags = Mapping[str, Collection[str]]  # for each column of tags or features, all that it could hold


class Pattern:
    """It never changes, so threads may share it."""

    def __init__(self, source: str) -> None:
        automaton = parse(source)
        self._source, self._slots, self._scanner = source, automaton.slots, Scanner(automaton)
        self._regexes = {test: test.compiled() for test in tests_in(self._slots)}
        # Those that it names. A bare tag is sought in whichever columns of tags there are.
        self.attributes = {test.attribute for test in self._regexes if test.attribute}

    def find(
        self,
        columns: Mapping[str, Column],
        sentence_starts: Indices,
        universal: Collection[str],
        respelt: Callable[[Spans], tuple[Indices, Spans]],
    ) -> tuple[Indices, Indices]:
        """Each match's first word and its end.

        universal: the bare tags that are first of all UPOS.
        respelt: which of some words or lemmas have a second spelling that may match, and those.
        """
        others = {x: respelt(columns[x].values) for x in _SPELT & self.attributes if x in columns}
        verdicts = defaultdict[str, dict[Test, Flags]](dict)  # for each value of each column
        for test, regex in self._regexes.items():
            for name in self._columns_of(test, columns, universal):
                verdicts[name][test] = test.passes(columns[name].values, regex)
                if name in others:
                    rows, spellings = others[name]
                    verdicts[name][test][rows] |= test.passes(spellings, regex)
        kinds = Kinds(np.zeros(sentence_starts[-1], np.int32), 1, {})
        for name in verdicts:
            kinds = kinds.split(columns[name].ids, verdicts[name])
        met = {slot: kinds.meeting(slot) for slot in set(self._slots)}
        fits = np.column_stack([met[slot] for slot in self._slots])
        return self._scanner.scan(fits, kinds.of_words, sentence_starts)

    def check_tags(self, tags: Tags) -> None:
        """Refuse a tag that no word could have, which would give a zero that means nothing."""
        for test, regex in self._regexes.items():
            if test.attribute in _SPELT or (test.attribute == "feats" and not test.names):
                continue
            columns = [test.attribute] if test.attribute else TAG_ATTRIBUTES
            known = sorted(set().union(*(tags.get(name, ()) for name in columns)))
            spelled = str.lower if test.any_case else str
            unknown = [name for name in test.names if spelled(name) not in map(spelled, known)]
            if not test.names and not test.passes(Spans.of(known), regex).any():
                unknown = [test.expression]
            if unknown:
                raise fault(self._source, test.place, _advice(test, unknown[0][:40], known, tags))

    def _columns_of(
        self, test: Test, columns: Collection[str], universal: Collection[str]
    ) -> list[str]:
        if test.attribute is None and test.names[0] in universal and "upos" in columns:
            return ["upos"]  # some treebanks' XPOS has an ADJ or X of another meaning
        wanted = [test.attribute] if test.attribute else TAG_ATTRIBUTES
        if names := [name for name in wanted if name in columns]:
            return names
        cause = f"these words have no {test.attribute or 'tag'}. Use a model that gives one."
        raise fault(self._source, test.place, cause)


def _advice(test: Test, name: str, known: list[str], tags: Tags) -> str:
    cause = f"there is no {test.attribute or 'tag'} {name!r}."
    if other := next((column for column in tags if name in tags[column]), None):
        return f'{cause} Did you mean [{other}="{name}"]?'
    if not known:
        return f"{cause} These words have no such tags: tag them first."
    guess = f" Did you mean {nearest(name, known)}?"
    if test.attribute or name.isupper():
        return cause + guess
    is_near = bool(get_close_matches(name.upper(), known, cutoff=0.7))
    return f'{cause}{guess * is_near} For a word, write "{name}".'
