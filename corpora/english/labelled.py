"""The student's three kinds of text as arrays: the treebank's, the teacher's and the grammar's."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from words import Phrase, Word

from postagger.kernels.arrays import Array, Floats32, Ids, Indices, objects, starts_of, take_rows
from postagger.taggers.coded import CodedCorpus
from postagger.taggers.morphology.dictionary import NOT_GIVEN

TOP_LABELS = 4
SETTLED = "_"  # the teacher's lemma for a word whose tag settles it


class Labelled(NamedTuple):
    entries: Ids  # (tokens,) into WordList.words
    sentence_starts: Indices
    labels: Ids  # (tokens, TOP_LABELS) the likeliest first
    shares: Floats32  # (tokens, TOP_LABELS)

    @classmethod
    def joined(cls, parts: list[Labelled]) -> Labelled:
        entries, starts, labels, shares = zip(*parts, strict=True)
        lengths = np.concatenate([np.diff(some) for some in starts])
        return cls(np.hstack(entries), starts_of(lengths), np.vstack(labels), np.vstack(shares))

    def take(self, sentences: Array) -> Labelled:
        tokens, starts = take_rows(self.sentence_starts, sentences)
        return Labelled(self.entries[tokens], starts, self.labels[tokens], self.shares[tokens])


class WordList:
    """Numbers each distinct word with its analysis."""

    def __init__(self, tags: list[str]) -> None:
        self.tags, self._numbers = tags, dict[Word, int]()
        self.label_of = {tag: label for label, tag in enumerate(tags)}

    @property
    def words(self) -> list[Word]:
        return list(self._numbers)

    def add(self, words: Iterable[Word]) -> Ids:
        numbers = self._numbers
        return np.array([numbers.setdefault(word, len(numbers)) for word in words], np.int32)

    def labels(self) -> Ids:
        return np.array([self.label_of[word.label] for word in self._numbers], np.int32)

    def certain(self, sentences: Iterable[Phrase]) -> Labelled:
        """With all of each word's share on its one label."""
        rows = list(map(self.add, sentences))
        entries = np.concatenate(rows)
        labels = np.repeat(self.labels()[entries, None], TOP_LABELS, axis=1)
        shares = np.full(labels.shape, 1 / TOP_LABELS, np.float32)
        return Labelled(entries, starts_of(list(map(len, rows))), labels, shares)

    def treebank(self, gold: CodedCorpus) -> Labelled:
        texts, tags = objects(gold.words)[gold.word_ids], objects(gold.tags)[gold.tag_ids]
        feats, lemmas = gold.column("feats").strings(), gold.column("lemma").strings()
        words = list(map(Word, texts, tags, feats, lemmas))
        return self.certain(words[a:b] for a, b in pairwise(gold.sentence_starts))

    def folder(self, path: Path) -> Labelled:
        shards = sorted(path.glob("*.npz"))
        if not shards:
            raise click.ClickException(f"{path} has no labels: run label.py first")
        return Labelled.joined(list(map(self._shard, shards)))

    def _shard(self, path: Path) -> Labelled:
        """What label.py saved. A word's entry has the teacher's likeliest analysis."""
        with np.load(path) as saved:
            if saved["tag_names"].tolist() != self.tags:
                raise click.ClickException(f"{path} was labelled with other tags")
            sentences = [line.split(" ") for line in saved["text"].tobytes().decode().split("\n")]
            tags, feats, lemmas = (
                objects(saved[f"{output}_names"].tolist())[saved[f"{output}_ids"][:, 0]]
                for output in ("tag", "feats", "lemma")
            )
            labels, shares = saved["tag_ids"].astype(np.int32), saved["tag_shares"].astype("f")
        texts = [text for sentence in sentences for text in sentence]
        # The teacher's lemmas are all in lower case, so they would mislead about a capital.
        lemmas[(lemmas == SETTLED) | ~np.array(list(map(str.islower, texts)))] = NOT_GIVEN
        entries = self.add(map(Word, texts, tags, feats, lemmas))
        shares /= shares.sum(axis=1, keepdims=True)
        return Labelled(entries, starts_of(list(map(len, sentences))), labels, shares)

    def replaced(self, text: Labelled, new_entries: Ids) -> Labelled:
        """With these in place of the entries so far. One that differs is certain."""
        entries = new_entries[text.entries]
        changed = entries != text.entries
        labels = np.where(changed[:, None], self.labels()[entries, None], text.labels)
        return text._replace(entries=entries, labels=labels)

    def sure_sentences(self, text: Labelled, share: float, longest: int) -> Iterator[Phrase]:
        """The short sentences in which each word's likeliest label has at least this share."""
        starts, words = text.sentence_starts, np.fromiter(self._numbers, object)
        best = (text.shares * (text.labels == text.labels[:, :1])).sum(axis=1)
        sure = (np.minimum.reduceat(best, starts[:-1]) >= share) & (np.diff(starts) <= longest)
        for sentence in np.flatnonzero(sure):
            yield words[text.entries[starts[sentence] : starts[sentence + 1]]].tolist()
