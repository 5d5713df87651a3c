"""Which rare word is it? The HMM has one symbol for them all, and this shares that symbol out."""

from collections.abc import Sequence

import numpy as np

from postagger.kernels.arrays import Array, Floats, Indices, starts_of

_HISTORY = 3  # bytes
_EDGE = 0xFF  # stands before and after each word, since UTF-8 never holds it


class SpellingModel:
    """A distribution over all the strings that are not known words.

    It is a 4-gram model of the known words' UTF-8 bytes, with Witten-Bell interpolation. Each word
    counts once, since rare words resemble the dictionary more than they do running text.
    """

    def __init__(self, known: Sequence[str]) -> None:
        grams, _ = _grams(known)
        self._orders = []
        for history in range(_HISTORY + 1):
            seen = _Tally(_last(grams, history + 1))
            histories = _Tally(_last(grams >> 8, history))
            self._orders.append((seen, histories, _Tally(seen.values >> 8)))
        self._log_unknown_share = float(np.log1p(-np.exp(self._log_spellings(known)).sum()))

    def log_probabilities(self, words: Sequence[str]) -> Floats:
        return self._log_spellings(words) - self._log_unknown_share

    def _log_spellings(self, words: Sequence[str]) -> Floats:
        grams, starts = _grams(words)
        chances = np.full(len(grams), 1 / 256)
        for length, (seen, histories, continuations) in enumerate(self._orders):
            history = _last(grams >> 8, length)
            kinds = continuations.count(history).clip(1)
            chances = seen.count(_last(grams, length + 1)) + kinds * chances
            chances /= histories.count(history) + kinds
        logs: Floats = np.add.reduceat(np.log(chances), starts[:-1])
        return logs


class _Tally:
    def __init__(self, items: Indices) -> None:
        self.values, self._counts = np.unique(items, return_counts=True)

    def count(self, items: Indices) -> Array:
        places = self.values.searchsorted(items).clip(max=len(self.values) - 1)
        return np.where(self.values[places] == items, self._counts[places], 0)


def _grams(words: Sequence[str]) -> tuple[Indices, Indices]:
    """Each byte and each word's end, with the bytes before it, as one number; and words' starts."""
    spelt = [word.encode(errors="replace") + bytes([_EDGE]) for word in words]
    data = np.frombuffer(b"".join(spelt), np.uint8).astype(np.int64)
    starts = starts_of(list(map(len, spelt)))
    places, grams = np.arange(len(data)) - starts[:-1].repeat(np.diff(starts)), data.copy()
    for back in range(1, _HISTORY + 1):
        grams |= np.where(places >= back, np.roll(data, back), _EDGE) << 8 * back
    return grams, starts


def _last(grams: Indices, length: int) -> Indices:
    return grams & (1 << 8 * length) - 1
