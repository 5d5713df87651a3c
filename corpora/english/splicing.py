"""New sentences without end, spliced from labelled ones."""

import numpy as np
from labelled import Labelled, WordList
from panel import Panel

from postagger.kernels.arrays import Array, Ids, starts_of
from postagger.kernels.spans import Spans

JUMP_SHARE = 0.15  # of words, after which another sentence with the same word and tag goes on
SWAP_SHARE = 0.25  # of open-class words, for which another of the same tag and case is put
OPEN_CLASSES = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
FLATTENING = 0.6  # a word is put in by this power of its count, so that rare ones come more often
TREEBANK_REPEATS = 15  # makes about a third of the text like the treebank's
LONGEST = 40
KEPT_SHARE = 0.35  # of the spliced sentences: those of which the panel is least sure
_SENTENCES_AT_ONCE = 20_000


class _Groups:
    """Items, each in a group from which a random one can be drawn."""

    def __init__(self, items: Array, groups: Ids, count: int) -> None:
        self._items = items[np.argsort(groups, kind="stable")]
        self._starts = starts_of(np.bincount(groups, minlength=count))

    def draw(self, groups: Ids, rng: np.random.Generator) -> Array:
        return self._items[rng.integers(self._starts[groups], self._starts[groups + 1])]


class Splicer:
    def __init__(self, known: WordList, treebank: Labelled, text: Labelled, panel: Panel) -> None:
        self._pool = pool = Labelled.joined([*[treebank] * TREEBANK_REPEATS, text])
        words, self._panel = known.words, panel
        self.spellings = Spans.of([word.text for word in words])
        self._is_last = np.zeros(len(pool.entries), bool)
        self._is_last[pool.sentence_starts[1:] - 1] = True

        numbers: dict[tuple[str, str], int] = {}
        joints = np.array([numbers.setdefault(word[:2], len(numbers)) for word in words])
        self._joints = joints[pool.entries]
        self._alike = _Groups(np.arange(len(pool.entries)), self._joints, len(numbers))

        counts = np.bincount(pool.entries, minlength=len(words))
        weighted = np.repeat(np.arange(len(words)), np.ceil(counts**FLATTENING).astype(int))
        self._kinds = 2 * known.labels() + [word.text[0].isupper() for word in words]
        self._stand_ins = _Groups(weighted, self._kinds[weighted], 2 * len(known.tags))
        self._is_open = np.array([word.upos in OPEN_CLASSES for word in words])

    def doubtful(self, words: int, rng: np.random.Generator) -> Labelled:
        """About so many words, with the panel's labels."""
        parts: list[Labelled] = []
        while words > 0:
            text = self._panel.reviewed(self.spliced(rng), self.spellings)
            doubts = text.doubts(rng)
            parts.append(text.take(np.flatnonzero(doubts >= np.quantile(doubts, 1 - KEPT_SHARE))))
            words -= len(parts[-1].entries)
        return Labelled.joined(parts)

    def spliced(self, rng: np.random.Generator) -> Labelled:
        """Some thousands of sentences, which grow together, a word at a step."""
        pool, growing = self._pool, np.arange(_SENTENCES_AT_ONCE)
        sources = np.full((len(growing), LONGEST), -1)
        places = rng.choice(pool.sentence_starts[:-1], len(growing))
        for step in range(LONGEST):
            sources[growing, step] = places
            jumps = (rng.random(len(places)) < JUMP_SHARE) & ~self._is_last[places]
            places[jumps] = self._alike.draw(self._joints[places[jumps]], rng)
            goes_on = ~self._is_last[places]
            growing, places = growing[goes_on], places[goes_on] + 1
        starts, tokens = starts_of((sources >= 0).sum(axis=1)), sources[sources >= 0]

        entries = pool.entries[tokens]
        swapped = self._is_open[entries] & (rng.random(len(entries)) < SWAP_SHARE)
        entries[swapped] = self._stand_ins.draw(self._kinds[entries[swapped]], rng)
        return Labelled(entries, starts, pool.labels[tokens], pool.shares[tokens])
