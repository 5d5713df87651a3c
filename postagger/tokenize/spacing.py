"""A corpus's tokens as they were written: what a tokenizer learns from."""

from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import (
    Array,
    Indices,
    ranges,
    rows_of,
    split_rows,
    take_rows,
)
from postagger.kernels.column import Column
from postagger.kernels.spans import Spans
from postagger.text.joining import concatenate
from postagger.text.text import Text


class Written(NamedTuple):
    """The sentences of a corpus that show their spacing."""

    tokens: Column  # a space inside one is a single plain one
    touching: Array  # (tokens,) whether the next follows with no space
    sentence_starts: Indices  # (sentences + 1,) into tokens; none is empty
    opens_paragraph: Array  # (sentences,)
    word_starts: Indices  # (tokens + 1,) into words
    words: Spans
    tags: Array  # (words,) numbers

    @property
    def shows_spacing(self) -> bool:
        """Words with a space after each, as a converter writes them, show nothing."""
        has_spaces = any(" " in token for token in self.tokens.compact().names())
        return bool(self.touching.any()) or has_spaces or len(self.tags) > len(self.touching)

    def take(self, sentences: Indices) -> Written:
        tokens, sentence_starts = take_rows(self.sentence_starts, sentences)
        words, word_starts = take_rows(self.word_starts, tokens)
        return Written(
            self.tokens.take(tokens),
            self.touching[tokens],
            sentence_starts,
            self.opens_paragraph[sentences],
            word_starts,
            self.words.take(words),
            self.tags[words],
        )

    def prose(self) -> Spans:
        """The tokens as spans of running text."""
        paragraph_firsts = self.sentence_starts[:-1][self.opens_paragraph]
        gaps = (~self.touching).astype(np.int64)
        gaps[self.sentence_starts[1:] - 1] = 1
        gaps[paragraph_firsts - 1] = 2
        data, starts, ends = self.tokens.spans()
        places, bounds = ranges(starts, ends - starts + gaps)
        text = Spans(data.take(places, mode="clip"), bounds[:-1], bounds[1:] - gaps)
        text.data[text.ends[gaps == 1]] = ord(" ")
        text.data[text.ends[gaps == 2, None] + (0, 1)] = ord("\n")
        return text


def surface_tokens(text: Text) -> tuple[Column, Indices]:
    """The tokens as written, and the (tokens + 1,) offsets of their words."""
    starts, _, forms = text.multiwords
    is_first = np.ones(text.word_count + 1, np.bool_)
    is_first[text.multiwords.words()] = False
    is_first[starts] = True
    sources = np.arange(text.word_count)
    sources[starts] = text.word_count + np.arange(len(starts))
    tokens = Spans.concatenate([text.words, forms]).take(sources[is_first[:-1]])
    return Column.of(tokens), np.flatnonzero(is_first)


def squeezed(text: str) -> str:
    return "".join(text.split())


def may_show_spacing(text: Text) -> bool:
    return "text" in text.sentence_fields or "space_after" in text.columns


def read_spacing(texts: Iterable[Text]) -> tuple[Written, int]:
    """By each sentence's `text`, or else SpaceAfter. Also counts the texts that misspell theirs."""
    corpus = concatenate(texts, ("tag", "upos", "space_after"), ("text",))
    tokens, word_starts = surface_tokens(corpus)
    sentence_starts = word_starts.searchsorted(corpus.sentence_starts)
    sentence_of, letters = rows_of(sentence_starts), tokens.renamed(squeezed)
    sizes = np.array(list(map(len, letters.names())), np.int64)[tokens.ids]
    spelt = map("".join, split_rows(letters.strings(), sentence_starts))
    given = corpus.sentence_fields.get("text", [None] * len(corpus))
    chunks = [(text or "").split() for text in given]
    has_text = np.array(list(map(bool, chunks)), np.bool_)
    agrees = has_text & np.array(list(map(str.__eq__, map("".join, chunks), spelt)), np.bool_)

    touching = np.zeros(len(sizes), np.bool_)
    if "space_after" in corpus.columns:
        touching = corpus.columns["space_after"].equals("")[word_starts[1:] - 1]
    is_shown = agrees | (~has_text & touching[~has_text[sentence_of]].any())
    spaces = np.cumsum([len(chunk) for some in compress(chunks, agrees) for chunk in some])
    touching[agrees[sentence_of]] = ~np.isin(np.cumsum(sizes[agrees[sentence_of]]), spaces)
    touching[sentence_starts[1:] - 1] = False
    is_shown[sentence_of[sizes == 0]] = False  # a token of whitespace alone

    tags = [
        corpus.columns[name].compact().ids for name in ("upos", "tag") if name in corpus.columns
    ]
    written = Written(
        tokens.renamed(lambda token: " ".join(token.split())),
        touching,
        sentence_starts,
        np.isin(np.arange(len(corpus)), corpus.paragraph_firsts),
        word_starts,
        corpus.words,
        next(filter(np.any, tags), np.zeros(corpus.word_count, np.int32)),
    )
    return written.take(np.flatnonzero(is_shown)), int(np.sum(has_text & ~agrees))
