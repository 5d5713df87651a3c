"""From a pattern as it is written to its automaton."""

import re
from difflib import get_close_matches
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from postagger.basics.errors import InputError
from postagger.patterns.automaton import Automaton
from postagger.patterns.conditions import Condition, Test, tests_in

TAG_ATTRIBUTES = ("upos", "xpos", "tag")
ATTRIBUTES = ("word", "lemma", *TAG_ATTRIBUTES, "feats")
LONGEST_PATTERN = 20_000  # characters
MOST_SLOTS = 500  # words, with repeats written out; and as many tests
_SHOWN = 30  # characters before and after a fault
_PLAIN_TAG = re.compile(r"[\w$=-]+")  # the $ of PRP$ is no anchor
_GRAMMAR = r"""
?choice: run | choice "|" run -> either
?run: item | run item -> then
?item: word | word REPEAT -> repeated
?word: "(" choice ")"
    | "[" [any_of] "]" -> bracketed
    | VALUE [FLAG] -> quoted
    | TAG -> bare
?any_of: all_of | any_of "|" all_of -> any_of
?all_of: test | all_of "&" test -> all_of
?test: "(" any_of ")" | "!" test -> negated | NAME RELATION VALUE [FLAG] -> compared
REPEAT: /[?*+]|\{\s*([0-9]+\s*(,\s*[0-9]*)?|,\s*[0-9]+)\s*\}/
VALUE: /"(\\.|[^"\\])*"/ | /'(\\.|[^'\\])*'/
FLAG: /%\w*/
RELATION: /!?=/
NAME: /\w+/
TAG: /[\w$.,:-]+/
%ignore /\s+/
"""
_EXPECTED = {
    "TAG": 'a tag, a "word" or a [condition]',
    "NAME": "an attribute, such as lemma",
    "RELATION": "= or !=",
    "VALUE": "a value between two straight quotes",
    "RSQB": "&, | or ]",
    "RPAR": ")",
}

Words = Automaton[Condition]


class _Fault(Exception):
    """Its arguments are a place in the pattern, and the cause."""


def parse(pattern: str) -> Words:
    if not isinstance(pattern, str):
        raise TypeError(f"Expected the pattern as a string, not {type(pattern).__name__}.")
    if len(pattern) > LONGEST_PATTERN:
        raise InputError(f"The pattern is over {LONGEST_PATTERN:,} characters long. Split it up.")
    parser: Any = _parser().parse_interactive(pattern)
    place = 0
    try:
        for token in parser.iter_parse():
            place = token.start_pos or 0
        automaton: Words = parser.feed_eof()
    except _Fault as error:
        raise fault(pattern, *error.args) from None
    except OverflowError:
        cause = f"with its repeats written out, this is over {MOST_SLOTS} words. Use * or +."
        raise fault(pattern, place, cause) from None
    except (UnexpectedCharacters, UnexpectedToken) as error:
        is_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        place = len(pattern) if is_end else error.pos_in_stream or 0
        raise fault(pattern, place, _expectation(pattern[place:], set(parser.choices()))) from None
    if not automaton.slots:
        raise fault(pattern, 0, "this can match no word. Repeat something at least once.")
    if len(tests := tests_in(automaton.slots)) > MOST_SLOTS:
        cause = f'there are over {MOST_SLOTS} tests. Join some, as in word="a|b".'
        raise fault(pattern, tests[MOST_SLOTS].place, cause)
    return automaton


def fault(pattern: str, place: int, cause: str) -> InputError:
    """An error in one line, which points at a place in the pattern."""
    shown = f"{pattern[max(place - _SHOWN, 0) : place]}►{pattern[place : place + _SHOWN]}"
    return InputError(f"Character {place + 1} of the pattern, {' '.join(shown.split())} : {cause}")


def nearest(name: str, names: list[str]) -> str:
    by_case = {other.lower(): other for other in names}
    return by_case[get_close_matches(name.lower()[:100], by_case, n=1, cutoff=0)[0]]


def _expectation(rest: str, choices: set[str]) -> str:
    if rest.startswith(('"', "'")) and rest[0] not in rest[1:]:
        return "this quote is never closed."
    if "REPEAT" in choices and rest.startswith("{"):
        return "expected a repeat such as {2}, {2,} or {2,4}."
    wanted = next((said for name, said in _EXPECTED.items() if name in choices), None)
    return f"expected {wanted}." if wanted else "this closes no (."


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="choice", parser="lalr", transformer=_Builder())


@v_args(inline=True)
class _Builder(Transformer[Token, Words]):
    """A method for each rule of the grammar."""

    def either(self, first: Words, second: Words) -> Words:
        _check_size(len(first.slots) + len(second.slots))
        return first.either(second)

    def then(self, first: Words, second: Words) -> Words:
        _check_size(len(first.slots) + len(second.slots))
        return first.then(second)

    def repeated(self, words: Words, repeat: Token) -> Words:
        bounds = {"?": "0,1", "*": "0,", "+": "1,"}.get(repeat, repeat[1:-1]).split(",")
        least, most = (int(n.strip()[:100]) if n.strip() else None for n in (bounds[0], bounds[-1]))
        if most is not None and most < (least or 0):
            raise _Fault(repeat.start_pos, f"the smaller number comes first: {{{most},{least}}}.")
        _check_size(max(len(words.slots), 1) * (most or least or 1))
        return words.repeated(least or 0, most)

    def bracketed(self, condition: Condition | None) -> Words:
        return Automaton.of_word(condition or ())

    def quoted(self, value: Token, flag: Token | None) -> Words:
        return Automaton.of_word((_test("word", value, flag),))

    def bare(self, tag: Token) -> Words:
        test = Test(None, re.escape(tag), names=(str(tag),), place=tag.start_pos or 0)
        return Automaton.of_word((test,))

    def any_of(self, first: Condition, second: Condition) -> Condition:
        return (*first, *second, "|")

    def all_of(self, first: Condition, second: Condition) -> Condition:
        return (*first, *second, "&")

    def negated(self, condition: Condition) -> Condition:
        return condition[:-1] if condition[-1] == "!" else (*condition, "!")

    def compared(self, name: Token, relation: Token, value: Token, flag: Token | None) -> Condition:
        if name not in ATTRIBUTES:
            cause = f"there is no attribute {name[:40]!r}. Did you mean"
            choices = f"{nearest(name, list(ATTRIBUTES))}? There are {', '.join(ATTRIBUTES)}."
            raise _Fault(name.start_pos, f"{cause} {choices}")
        test = _test(str(name), value, flag)
        return (test,) if relation == "=" else (test, "!")


def _check_size(slots: int) -> None:
    if slots > MOST_SLOTS:
        raise OverflowError


def _test(attribute: str, value: Token, flag: Token | None) -> Test:
    if flag is not None and flag != "%c":
        raise _Fault(flag.start_pos, "the only flag is %c, which ignores letter case.")
    test = Test(attribute, value[1:-1], any_case=flag is not None, place=value.start_pos or 0)
    names = tuple(test.expression.split("|"))
    if attribute not in ("word", "lemma") and all(map(_PLAIN_TAG.fullmatch, names)):
        test = test._replace(expression="|".join(map(re.escape, names)), names=names)
    try:
        test.compiled()
    except ValueError as error:
        cause = f"this is no regular expression ({error}). To find a sign itself, put \\ before it."
        raise _Fault(value.start_pos, cause) from None
    return test
