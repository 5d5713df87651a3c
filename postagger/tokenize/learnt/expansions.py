"""What words a token may stand for: those of the corpus, or by the affixes of tokens like it."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

WORD_BREAK = "\t"
MOST_OPTIONS = 2  # besides staying whole
UNKNOWN = -1  # the tag of a word that the corpus lacks
_LEAST_SHARE = 0.01  # of a known token's sightings, for a reading to count
_LEAST_CHANCE = 0.03  # for a rule to be worth asking the network about
_GRADES = (0.06, 0.12, 0.25, 0.4, 0.55, 0.7, 0.85)
_SHORTEST_STEM, _LONGEST_TOKEN = 2, 64
_PRIOR_WEIGHT = 2


class Rule(NamedTuple):
    """Put `head` for a token's prefix and `tail` for its suffix. They hold the word breaks."""

    prefix: str
    suffix: str
    head: str
    tail: str

    @classmethod
    def between(cls, token: str, words: Sequence[str], stem: int) -> "Rule":
        """The rule that keeps as much as it can of one of the words."""
        start, kept, size = SequenceMatcher(None, token, words[stem]).find_longest_match()
        head = WORD_BREAK.join([*words[:stem], words[stem][:kept]])
        tail = WORD_BREAK.join([words[stem][kept + size :], *words[stem + 1 :]])
        return cls(token[:start], token[start + size :], head, tail)

    def stem(self, token: str) -> str:
        return token[len(self.prefix) : len(token) - len(self.suffix)]

    def words(self, token: str) -> list[str]:
        """In the token's letter case."""
        words = (self.head + self.stem(token) + self.tail).split(WORD_BREAK)
        if folded("".join(words)) == folded(token):
            letters = iter(token)
            return ["".join([next(letters) for _ in word]) for word in words]
        if len(token) > 1 and token.isupper():
            return [word.upper() for word in words]
        if token[0].isupper():
            words = [words[0][:1].upper() + words[0][1:], *words[1:]]
            if not self.prefix and WORD_BREAK in self.head:  # its capital has moved
                words[1:] = map(str.lower, words[1:])
        return words


class Option(NamedTuple):
    rule: int
    chance: float
    stem_tag: int = UNKNOWN

    @property
    def grade(self) -> int:
        return bisect(_GRADES, self.chance)


class Readings(NamedTuple):
    """How a token may be split, the likeliest way first."""

    options: Sequence[Option] = ()
    may_stay_whole: bool = True
    is_known: bool = False


WHOLE = Readings(is_known=True)


def folded(token: str) -> str:
    """In lower case, letter for letter."""
    return token.replace("İ", "i").lower()


class Expansions:
    """All keys are folded."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.rules = [Rule(*map(str, rule)) for rule in fields["rules"]]
        self.tags: dict[str, int] = dict(fields["tags"])  # each word's commonest
        # For each token that was split, (rule, count) pairs, the commonest first.
        self._split: dict[str, list[tuple[int, int]]] = dict(fields["split"])
        self._whole: dict[str, int] = dict(fields["whole"])
        # For each rule and context, the distinct tokens that it fits and those it is right for.
        self._trials: dict[str, Sequence[int]] = dict(fields["trials"])
        self._by_affixes: dict[str, dict[str, list[int]]] = {}
        for number, rule in enumerate(self.rules):
            self._by_affixes.setdefault(rule.suffix, {}).setdefault(rule.prefix, []).append(number)
        self._suffix_sizes: dict[str, list[int]] = {}  # by last letter
        for suffix in sorted(filter(None, self._by_affixes), key=len):
            sizes = self._suffix_sizes.setdefault(suffix[-1], [0])
            sizes += [len(suffix)] * (len(suffix) > sizes[-1])
        self._prefix_sizes = {
            suffix: sorted(set(map(len, prefixes))) for suffix, prefixes in self._by_affixes.items()
        }

    def readings(self, token: str) -> Readings:
        whole = self._whole.get(token, 0)
        if token not in self._split:
            return WHOLE if whole else self.guess(token)
        total = whole + sum(count for _, count in self._split[token])
        options = [Option(rule, count / total) for rule, count in self._split[token]]
        options = [option for option in options if option.chance >= _LEAST_SHARE]
        return Readings(options[:MOST_OPTIONS], not options or whole >= _LEAST_SHARE * total, True)

    def guess(self, token: str, counts: Mapping[str, int] | None = None) -> Readings:
        """By its affixes. With the corpus's word `counts`, as if the corpus lacked this token."""
        options = []
        for rule, stem_tag, contexts, is_right in self.fitting(token, counts):
            chance, weight = 0.0, 1
            for context in contexts:
                fits, right = self._trials.get(context, (0, 0))
                if counts:
                    fits, right = fits - 1, right - is_right
                chance, weight = (right + weight * chance) / (fits + weight), _PRIOR_WEIGHT
            if chance >= _LEAST_CHANCE:
                options.append(Option(rule, chance, stem_tag))
        return Readings(sorted(options, key=lambda option: -option.chance)[:MOST_OPTIONS])

    def fitting(
        self, token: str, counts: Mapping[str, int] | None
    ) -> Iterator[tuple[int, int, list[str], bool]]:
        """Each rule that fits, its stem's tag, its ever narrower contexts, and if it is right."""
        for number in self._rules_for(token):
            rule = self.rules[number]
            stem = rule.stem(token)
            word = rule.head.rpartition(WORD_BREAK)[2] + stem + rule.tail.partition(WORD_BREAK)[0]
            tag, is_right = self.tags.get(word, UNKNOWN), False
            if counts and token in self._split:
                best, sightings = self._split[token][0]
                words = self.rules[best].words(token)
                is_right = words == rule.words(token)
                if word in words and counts[word] <= sightings:
                    tag = UNKNOWN
            edge = stem[:-3:-1] if rule.suffix else stem[:2]
            tagged = f"{number} {tag}"
            contexts = [str(number), tagged, f"{tagged} {edge[0]}", f"{tagged} {edge}"]
            yield number, tag, contexts, is_right

    def _rules_for(self, token: str) -> Iterator[int]:
        room = len(token) - _SHORTEST_STEM if len(token) <= _LONGEST_TOKEN else -1
        for size in self._suffix_sizes.get(token[-1:], [0]):
            if size > room:
                return
            suffix = token[len(token) - size :]
            if prefixes := self._by_affixes.get(suffix):
                for other in self._prefix_sizes[suffix]:
                    if size + other <= room:
                        yield from prefixes.get(token[:other], ())


def count_expansions(
    whole: Mapping[str, int],
    split: Counter[tuple[str, tuple[str, ...]]],
    word_counts: Mapping[str, int],
    tags: Mapping[str, int],
) -> dict[str, Any]:
    """The fields of `Expansions`, from how often each token stayed whole or had certain words."""
    rules: dict[Rule, int] = {}
    by_token = defaultdict(list)
    for (token, words), count in split.most_common():
        rule = Rule.between(token, words, _rarest(words, word_counts))
        by_token[token].append((rules.setdefault(rule, len(rules)), count))
    trials: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0])
    fields = {"rules": list(rules), "tags": tags, "split": by_token, "whole": whole, "trials": {}}
    expansions = Expansions(fields)
    for token in {**whole, **by_token}:
        for *_, contexts, is_right in expansions.fitting(token, word_counts):
            for context in contexts:
                trials[context][0] += 1
                trials[context][1] += is_right
    return fields | {"split": dict(by_token), "trials": dict(trials)}


def _rarest(words: Sequence[str], counts: Mapping[str, int]) -> int:
    """Which word is the stem: the others are clitics, which are common."""
    return min((counts[word], -len(word), place) for place, word in enumerate(words))[2]
