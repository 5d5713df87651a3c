"""What a pattern asks of one word. A test is run once for each distinct value."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
import re2

from postagger.kernels.arrays import Ids, rows_of, starts_of
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import SEPARATOR, Spans, to_utf8
from postagger.patterns.automaton import Flags

_MOST_LISTED_KINDS = 4096  # of more, only those that occur are kept, which takes a sort
# RE2 takes linear time on any expression, but its own classes know only ASCII.
_LETTERS = r"\pL\pM\pN_"
_IN_BRACKETS = {
    r"\w": _LETTERS,
    r"\d": r"\p{Nd}",
    r"\D": r"\P{Nd}",
    "[:alpha:]": r"\pL\pM",
    "[:alnum:]": r"\pL\pM\pN",
    "[:upper:]": r"\p{Lu}",
    "[:lower:]": r"\p{Ll}",
    "[:punct:]": r"[:punct:]\pP",
}
_OUTSIDE = {
    **{name: f"[{_IN_BRACKETS[name]}]" for name in (r"\w", r"\d", r"\D")},
    r"\W": f"[^{_LETTERS}]",
    # Values are searched together, one on each line.
    **{r"\A": "^", r"\z": "$", r"\Z": "$", r"\C": "."},
}
_CLASS = re.compile(r"\\.|\[:\w+:\]")
_CLASS_OR_BRACKETS = re.compile(r"\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^]])*+\]?")


class Test(NamedTuple):
    """That a regular expression matches the whole of a word's value in one column."""

    attribute: str | None  # None for a bare tag, which is in whichever column has such tags
    expression: str
    any_case: bool = False
    names: tuple[str, ...] = ()  # the tags that it lists, if that is all that it does
    place: int = 0  # in the pattern

    def compiled(self) -> Any:
        """Raises ValueError with the cause, if the expression is faulty."""
        options = re2.Options()
        options.never_nl, options.never_capture, options.log_errors = True, True, False
        options.case_sensitive = not self.any_case
        expression = _CLASS_OR_BRACKETS.sub(_in_any_script, self.expression)
        try:
            re2.compile(to_utf8(expression).tobytes(), options)  # or `a)(b` would pass below
            return re2.compile(to_utf8(f"(?m)^(?:{expression})$").tobytes(), options)
        except re2.error as error:
            raise ValueError(error.args[0].decode(errors="replace")[:80]) from None

    def passes(self, values: Spans, regex: Any) -> Flags:
        passed = _whole_matches(regex, values)
        if self.attribute == "feats":  # any one of `Number=Sing|Person=3` will do, too
            parts = [value.split("|") for value in values.strings()]
            starts = starts_of(list(map(len, parts)))
            passed[rows_of(starts)[_whole_matches(regex, Spans.of_rows(parts, starts[-1]))]] = True
        return passed


# Tests and the operators & | ! in postfix order, so that no depth of brackets needs recursion.
# Any word meets the empty one.
Condition = tuple[Test | str, ...]


class Kinds(NamedTuple):
    """Words that pass the same tests are of one kind."""

    of_words: Ids
    size: int  # how many kinds there are, some of which may have no word
    passed: Mapping[Test, Flags]  # (kinds,) each

    def split(self, ids: Ids, verdicts: Mapping[Test, Flags]) -> Kinds:
        """By the tests on one more column: the verdict on each value, and each word's value."""
        bits = np.packbits(list(verdicts.values()), axis=0).T
        bounds = bits.shape[1] * np.arange(len(bits) + 1)
        classes = Numbering().add(Spans.of_numbers(bits.ravel(), bounds))
        examples = np.unique(classes, return_index=True)[1]
        if self.size * len(examples) <= _MOST_LISTED_KINDS:
            pairs = np.arange(self.size * len(examples))
            of_words = self.of_words * np.int32(len(examples)) + classes.take(ids)
        else:
            numbers = self.of_words * np.int64(len(examples)) + classes.take(ids)
            pairs, of_words = np.unique(numbers, return_inverse=True)
        old, new = np.divmod(pairs, len(examples))
        passed = {test: flags[old] for test, flags in self.passed.items()}
        for test, flags in verdicts.items():  # a bare tag may be in either of two columns
            passed[test] = flags[examples[new]] | passed.get(test, False)
        return Kinds(of_words.astype(np.int32, copy=False), len(pairs), passed)

    def meeting(self, condition: Condition) -> Flags:
        stack = [np.ones(self.size, np.bool_)]
        for step in condition:
            if isinstance(step, Test):
                stack.append(self.passed[step])
            elif step == "!":
                stack.append(~stack.pop())
            else:
                second, first = stack.pop(), stack.pop()
                stack.append(first & second if step == "&" else first | second)
        return stack[-1]


def tests_in(conditions: Collection[Condition]) -> list[Test]:
    steps = (step for condition in dict.fromkeys(conditions) for step in condition)
    return list(dict.fromkeys(step for step in steps if isinstance(step, Test)))


def _in_any_script(found: re.Match[str]) -> str:
    if not found[0].startswith("["):
        return _OUTSIDE.get(found[0], found[0])
    if r"\W" in _CLASS.findall(found[0]):
        raise ValueError(
            r"\W cannot stand inside brackets, but \pL is any letter and \PL any other"
        )
    return _CLASS.sub(lambda name: _IN_BRACKETS.get(name[0], name[0]), found[0])


def _whole_matches(regex: Any, values: Spans) -> Flags:
    """One search of all the values is ten times faster than a call for each."""
    lines = to_utf8(values.joined().replace("\n", " ").replace(SEPARATOR, "\n")).tobytes()
    places = np.fromiter((found.start() for found in regex.finditer(lines)), np.int64)
    passed = np.zeros(len(values.starts) + 1, np.bool_)  # no values still make one empty line
    passed[starts_of(values.ends - values.starts + 1).searchsorted(places)] = True
    return passed[:-1]
