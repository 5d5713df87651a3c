"""Ways that people write the same sentence, so that the student meets them all."""

import unicodedata
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from postagger.kernels.arrays import Ids, rows_of, starts_of
from postagger.network.trainer import Examples

EMOJI = [chr(code) for code in range(0x1F300, 0x1FA00) if unicodedata.category(chr(code)) == "So"]
EMOJI += [chr(code) for code in range(0x2600, 0x27C0) if unicodedata.category(chr(code)) == "So"]
EMOTICON_TAG = "SYM|NFP"
# Each is the share of sentences written that way.
LOWER_CASE, UPPER_CASE, TITLE_CASE, LOWER_OPENING = 0.05, 0.03, 0.005, 0.04
NO_FINAL_STOP, WITH_EMOJI, NLTK_QUOTES, JOINED_HYPHENS = 0.1, 0.004, 0.1, 0.15


class Variations:
    """Rewrites examples, keeping their labels. `words` gains every spelling that it can give."""

    def __init__(self, words: list[str], tags: list[str], examples: list[Examples]) -> None:
        self._tags = tags
        self._ids = {word: number for number, word in enumerate(words)}
        self._compounds: dict[tuple[int, ...], int] = {}
        for some in examples:
            for first, last in self._hyphenated(some):
                parts = tuple(some.word_ids[first:last].tolist())
                self._compounds[parts] = self._id("".join(words[part] for part in parts))
        self._emoji = np.array([self._id(emoji) for emoji in EMOJI], np.int32)
        self._quotes = {"PUNCT|``": self._id("``"), "PUNCT|''": self._id("''")}
        plain = list(self._ids)

        def respelt(change: Callable[[str], str]) -> Ids:
            return np.array([self._id(change(word)) for word in plain], np.int32)

        self._lower, self._upper = respelt(str.lower), respelt(str.upper)
        self._title = respelt(lambda word: word if word == "n't" else word[:1].upper() + word[1:])
        self.words = list(self._ids)

    def __call__(self, examples: Examples, rng: np.random.Generator) -> Examples:
        ids, starts, labels, shares = examples[:4]
        ids, labels, shares = ids.copy(), labels.copy(), shares.copy()
        sentence, kept = rows_of(starts), np.ones(len(ids), bool)

        def sentences(share: float) -> np.ndarray:
            return rng.random(len(starts) - 1) < share

        def relabel(places: np.ndarray | int, tag: str) -> None:
            labels[places], shares[places] = self._tags.index(tag), np.eye(shares.shape[1])[0]

        joining = sentences(JOINED_HYPHENS)
        for first, last in self._hyphenated(examples):
            if joining[sentence[first]]:
                # As in the Penn Treebank: an adjective before a noun, or else as its last part.
                ids[last - 1] = self._compounds[tuple(ids[first:last].tolist())]
                kept[first : last - 1] = False
                after = self._tags[labels[last, 0]] if last < starts[sentence[first] + 1] else ""
                if (
                    after.startswith(("NOUN", "ADJ"))
                    and "PROPN" not in self._tags[labels[last - 1, 0]]
                ):
                    relabel(last - 1, "ADJ|JJ")

        rewritten = sentences(NLTK_QUOTES)[sentence] & (ids == self._ids['"'])
        for tag, quote in self._quotes.items():
            ids[rewritten & (labels[:, 0] == self._tags.index(tag))] = quote

        lasts = starts[1:] - 1
        stopped = (labels[lasts, 0] == self._tags.index("PUNCT|.")) & (np.diff(starts) > 1)
        cheerful = lasts[stopped & sentences(WITH_EMOJI)]
        ids[cheerful] = rng.choice(self._emoji, len(cheerful))
        relabel(cheerful, EMOTICON_TAG)
        kept[lasts[stopped & sentences(NO_FINAL_STOP)]] = False

        edges = np.cumsum([LOWER_CASE, UPPER_CASE, TITLE_CASE, LOWER_OPENING])
        casing = np.searchsorted(edges, rng.random(len(starts) - 1))
        for number, respelt in enumerate((self._lower, self._upper, self._title)):
            chosen = (casing == number)[sentence]
            ids[chosen] = respelt[ids[chosen]]
        openings = starts[:-1][casing == 3]
        ids[openings] = self._lower[ids[openings]]
        starts = starts_of(np.bincount(sentence[kept], minlength=len(starts) - 1))
        return Examples(ids[kept], starts, labels[kept], shares[kept])

    def _id(self, word: str) -> int:
        return self._ids.setdefault(word, len(self._ids))

    def _hyphenated(self, examples: Examples) -> list[tuple[int, int]]:
        """The spans [first, last) of words that other tokenizers leave joined by hyphens."""
        ids, starts, labels = examples[:3]
        hyphens = (ids == self._ids["-"]) & (labels[:, 0] == self._tags.index("PUNCT|HYPH"))
        hyphens[starts[:-1]] = hyphens[starts[1:] - 1] = False
        places = np.flatnonzero(hyphens)
        breaks = np.flatnonzero(np.diff(places) > 2) + 1
        runs = pairwise([0, *breaks.tolist(), len(places)])
        return [(places[a] - 1, places[b - 1] + 2) for a, b in runs if a < b]
