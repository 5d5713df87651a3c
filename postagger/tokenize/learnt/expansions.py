"""What words a token may stand for: those that it had in the corpus, or by tokens like it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from postagger.basics.modelfile import ModelFile
from postagger.kernels.arrays import Array, Indices
from postagger.kernels.column import Column
from postagger.kernels.keys import ABSENT, KeyIndex, numbered
from postagger.tokenize.learnt.affixes import Affixes, Fits, KeyedStrings, Rule
from postagger.tokenize.learnt.known_words import commonest
from postagger.tokenize.learnt.labeller import mixed

MOST_OPTIONS = 2  # besides staying whole
_LEAST_SHARE = 0.01  # of a known token's sightings, for a reading to count
_LEAST_CHANCE = 0.03  # for a rule to be worth asking the network about
_PRIOR_WEIGHT = 2  # of a wider context's estimate, in tokens
_RARE = 2  # a token seen so seldom shows in training what unseen ones are like


class Readings(NamedTuple):
    """How tokens may be split. The last three have a column for each way, the likeliest first."""

    is_known: Array
    tags: Array  # as a word, or ABSENT
    rules: Array  # or ABSENT
    chances: Array
    stem_tags: Array

    @property
    def allowed(self) -> Array:
        """(tokens, choices) The first choice is to stay whole."""
        may_stay = ~self.is_known | (self.chances.sum(axis=1) <= 1 - _LEAST_SHARE)
        return np.column_stack([may_stay, self.rules != ABSENT])

    @property
    def likeliest(self) -> Array:
        return np.where(self.chances[:, 0] > 1 - self.chances.sum(axis=1), 1, 0)


class Expansions:
    """It takes tokens folded. Each table has a last row for what is ABSENT."""

    def __init__(self, file: ModelFile) -> None:
        self.rules = [Rule(*map(str, rule)) for rule in file.fields["rules"]]
        self._affixes = Affixes(self.rules)
        words, tokens, contexts = (
            file.array(name, np.int64, None) for name in ("words", "tokens", "contexts")
        )
        self._words, self._tokens, self._contexts = map(KeyIndex, (words, tokens, contexts))
        self._tags = np.append(file.array("tags", np.int16, len(words)), ABSENT)
        options = len(tokens) + 1, MOST_OPTIONS
        self._rules = file.array("rules", np.int32, *options, below=len(self.rules) + 1) - 1
        self._shares = file.array("shares", np.float32, *options)
        # How many distinct tokens a rule fits in a context, and for how many it is right.
        self._trials = file.array("trials", np.int32, len(contexts) + 1, 2, below=1 << 30)

    def readings(self, letters: KeyedStrings) -> Readings:
        readings = self.looked_up(letters)
        fits = self._affixes.fitting(letters, np.flatnonzero(~readings.is_known))
        self.add_guesses(readings, fits, self.tags_of(fits.stem_words), 0)
        return readings

    def tags_of(self, words: Indices) -> Array:
        tags: Array = self._tags[self._words.find(words)]
        return tags

    def looked_up(self, letters: KeyedStrings) -> Readings:
        found = self._tokens.find(letters.keys)
        rules, shares, tags = self._rules[found], self._shares[found], self.tags_of(letters.keys)
        return Readings(found != ABSENT, tags, rules, shares, np.full_like(rules, ABSENT))

    def add_guesses(
        self, readings: Readings, fits: Fits, stem_tags: Array, own: Array | int
    ) -> None:
        """Give unknown tokens their likeliest rules. `own` is their own part in the trials."""
        chances, weight = np.zeros(len(stem_tags)), 1
        for contexts in _contexts(fits, stem_tags):
            tried, right = (self._trials[self._contexts.find(contexts)] - own).T
            chances, weight = (right + weight * chances) / (tried + weight), _PRIOR_WEIGHT
        rows = np.flatnonzero((chances >= _LEAST_CHANCE) & ~readings.is_known[fits.tokens])
        rows = rows[np.lexsort((fits.rules[rows], -chances[rows], fits.tokens[rows]))]
        ranks = np.arange(len(rows)) - fits.tokens[rows].searchsorted(fits.tokens[rows])
        rows, ranks = rows[ranks < MOST_OPTIONS], ranks[ranks < MOST_OPTIONS]
        cells = fits.tokens[rows], ranks
        readings.rules[cells], readings.chances[cells] = fits.rules[rows], chances[rows]
        readings.stem_tags[cells] = stem_tags[rows]


def _contexts(fits: Fits, stem_tags: Array) -> list[Indices]:
    """Ever narrower: the rule, with its stem's tag, and with the stem's letters beside it."""
    narrow = (mixed(2 + n, fits.rules, stem_tags, edge) for n, edge in enumerate(fits.edges))
    return [mixed(0, fits.rules), mixed(1, fits.rules, stem_tags), *narrow]


def count_expansions(
    tokens: Column, words: Column, tags: Array, answers: Mapping[int, tuple[str, ...]]
) -> tuple[ModelFile, Readings]:
    """From folded tokens and words, and the words of the tokens that have several.

    Also gives the readings of the distinct tokens; for rare ones, as if the corpus lacked them.
    """
    names, letters = tokens.names(), KeyedStrings(tokens.names())
    sightings, vocabulary = np.bincount(tokens.ids), KeyedStrings(words.names()).keys
    word_counts = dict(zip(words.names(), np.bincount(words.ids).tolist(), strict=True))
    splits = Counter((tokens.ids.item(token), its) for token, its in answers.items()).most_common()
    rules, shares = (np.zeros((len(names) + 1, MOST_OPTIONS), x) for x in (np.int32, np.float32))
    numbers: dict[Rule, int] = {}
    usual: dict[int, tuple[tuple[str, ...], int]] = {}  # a token's commonest words, and how often
    for (token, its), count in splits:
        rule = Rule.between(names[token], its, _stem_among(its, word_counts))
        number, option = numbers.setdefault(rule, len(numbers)), np.count_nonzero(rules[token])
        if option < MOST_OPTIONS and count >= _LEAST_SHARE * sightings[token]:
            rules[token, option], shares[token, option] = number + 1, count / sightings[token]
        usual.setdefault(token, (its, count))

    listed, word_tags = list(numbers), commonest(words.ids, tags, len(vocabulary)).astype(np.int16)
    fits = Affixes(listed).fitting(letters, np.arange(len(names)))
    stems = KeyIndex(vocabulary).find(fits.stem_words)
    stem_tags, is_right = np.append(word_tags, ABSENT)[stems], np.zeros(len(stems), np.int32)
    spellings = list(word_counts)
    for row in np.flatnonzero(np.isin(fits.tokens, list(usual))).tolist():
        (its, count), stem = usual[fits.tokens[row]], spellings[stems[row]]
        is_right[row] = tuple(listed[fits.rules[row]].words(names[fits.tokens[row]])) == its
        if stem in its and word_counts[stem] <= count:  # it is known from this token alone
            stem_tags[row] = ABSENT
    contexts, ids = numbered(np.stack(_contexts(fits, stem_tags)))
    own = np.column_stack([np.ones_like(is_right), is_right])
    trials = np.zeros((len(contexts) + 1, 2), np.int32)
    np.add.at(trials, ids, own)

    arrays: dict[str, Array] = {
        "words": vocabulary,
        "tags": word_tags,
        "contexts": contexts,
        "trials": trials,
    }
    arrays |= {"tokens": letters.keys, "rules": rules, "shares": shares}
    file = ModelFile("multiwords", {"rules": listed}, arrays)
    expansions, is_rare = Expansions(file), sightings <= _RARE
    readings = expansions.looked_up(letters)
    readings.is_known[is_rare], readings.rules[is_rare], readings.chances[is_rare] = 0, ABSENT, 0
    readings.tags[[word_counts.get(name, 0) < 2 for name in names]] = ABSENT
    expansions.add_guesses(readings, fits, stem_tags, own)
    return file, readings


def _stem_among(words: Sequence[str], counts: Mapping[str, int]) -> int:
    """The rarest: the others are clitics, which are common."""
    return min((counts[word], -len(word), place) for place, word in enumerate(words))[2]
