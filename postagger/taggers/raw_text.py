"""The tokens of a string and their places in it, by our tokenizer or the caller's."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from postagger.basics.arrays import Indices
from postagger.basics.batch import Batch
from postagger.basics.errors import InputError
from postagger.tokenize import character_offsets, tokenize

_REWRITTEN_QUOTE = re.compile("\"|``|''")  # NLTK's word_tokenize writes " as `` or ''


class Tokens(NamedTuple):
    batch: Batch
    words: list[str]
    starts: Indices  # (words,) in characters
    ends: Indices


def find_tokens(
    text: str, language: str, tokenizer: Callable[[str], Iterable[Any]] | None
) -> Tokens:
    if not isinstance(text, str):
        raise TypeError(f"tag_text takes a string, not {type(text).__name__}. For words, use tag.")
    if tokenizer is None:
        batch = tokenize(text, language)
        return Tokens(batch, batch.words.strings(), *character_offsets(batch.words))

    pieces = list(tokenizer(text))
    flat = all(isinstance(piece, str) or not isinstance(piece, Iterable) for piece in pieces)
    sentences = [
        [word for word in map(str, sentence) if word.strip()]
        for sentence in ([pieces] if flat else pieces)
    ]
    batch = Batch.of(filter(None, sentences))
    starts, ends = _locate((word for sentence in sentences for word in sentence), text)
    if flat and len(starts):
        ours = tokenize(text, language)
        openings = character_offsets(ours.words)[0][ours.sentence_starts[:-1]]
        firsts = np.concatenate([[0], np.searchsorted(starts, openings), [len(starts)]])
        batch = Batch(batch.words, np.unique(firsts))
    spans = zip(starts.tolist(), ends.tolist(), strict=True)
    return Tokens(batch, [text[start:end] for start, end in spans], starts, ends)


def _locate(words: Iterable[str], text: str) -> tuple[Indices, Indices]:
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
    starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
    return starts, ends
