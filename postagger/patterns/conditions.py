"""What a pattern asks of one word. A test is run once for each distinct value."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
import re2

from postagger.kernels.arrays import rows_of, starts_of
from postagger.kernels.spans import SEPARATOR, Spans, to_utf8
from postagger.patterns.automaton import Flags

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


def meets(condition: Condition, passed: Mapping[Test, Flags], count: int) -> Flags:
    stack = [np.ones(count, np.bool_)]
    for step in condition:
        if isinstance(step, Test):
            stack.append(passed[step])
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
