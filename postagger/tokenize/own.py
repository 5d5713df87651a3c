"""Words by the caller's own tokenizer, placed in the text."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from postagger.basics.errors import InputError
from postagger.kernels.arrays import Indices, starts_of
from postagger.kernels.spans import Spans, from_utf8
from postagger.text.text import DOCUMENT_BREAK, Text

OwnTokenizer = Callable[[str], Iterable[Any]]
_REWRITTEN_QUOTE = re.compile("\"|``|''")  # NLTK's word_tokenize writes " as `` or ''


def split_by(tokenizer: OwnTokenizer, ours: Text) -> Text:
    """Split each document again. A flat list of words is cut where our own sentences start."""
    assert ours.places is not None
    source, bounds = ours.places.data, ours.documents.source_starts.tolist()
    end = len(source) + len(DOCUMENT_BREAK)
    openings = ours.places.starts[ours.sentence_starts[:-1]]
    words = 0
    places, firsts = [np.empty((2, 0), np.int64)], [np.empty(0, np.int64)]
    for (start, following), (first, last) in zip(
        pairwise([*bounds, end]), pairwise(ours.document_starts), strict=True
    ):
        data = source[start : following - len(DOCUMENT_BREAK)]
        pieces = list(tokenizer(document := from_utf8(data)))
        flat = all(isinstance(piece, str) or not isinstance(piece, Iterable) for piece in pieces)
        sentences = [
            [word for word in map(str, sentence) if word.strip()]
            for sentence in ([pieces] if flat else pieces)
        ]
        found = [word for sentence in sentences for word in sentence]
        byte_of = start + np.append(np.flatnonzero(data & 0xC0 != 0x80), len(data))
        places.append(byte_of[_locate(found, document)])
        firsts.append(words + starts_of(list(map(len, sentences))))
        if flat:
            firsts.append(words + places[-1][0].searchsorted(openings[first:last]))
        words += len(found)
    starts = np.unique(np.concatenate([[0], *firsts]))
    placed = Spans(source, *np.hstack(places))
    return ours.with_words(Text(placed, starts, places=placed))


def _locate(words: Iterable[str], text: str) -> Indices:
    """(2, words) starts and ends, in characters."""
    spans, end = [], 0
    for word in words:
        if word in ("``", "''") and (quote := _REWRITTEN_QUOTE.search(text, end)):
            start, end = quote.span()
        elif (start := text.find(word, end)) >= 0:
            end = start + len(word)
        else:
            raise InputError(
                f"The tokenizer gave {word!r}, which is not in the text after character {end}. "
                "For a tokenizer that rewrites words, pass its words to tag_sents."
            )
        spans.append((start, end))
    return np.array(spans, np.int64).reshape(-1, 2).T
