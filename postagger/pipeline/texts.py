"""Many strings at once: short ones, tagged singly, spend most of their time between kernels."""

from collections.abc import Sequence

import numpy as np

from postagger.basics.arrays import objects, split_rows, starts_of
from postagger.basics.sentences import Token, as_tokens, collector_paused
from postagger.taggers import Tagger
from postagger.tokenize import character_offsets, tokenize

_BREAK = "\n\n"  # no decision of the tokenizer looks across a blank line


def tag_texts(tagger: Tagger, texts: Sequence[str]) -> list[list[list[Token]]]:
    """What `tagger.tag_text` gives for each text."""
    batch = tokenize(_BREAK.join(texts), tagger.language)
    tags = objects(tagger.label_tags())[tagger.decode(batch).labels].tolist()
    starts, ends = character_offsets(batch.words)
    text_starts = starts_of([len(text) + len(_BREAK) for text in texts])
    first_words = np.searchsorted(starts, text_starts)
    shifts = np.repeat(text_starts[:-1], np.diff(first_words))
    starts, ends = starts - shifts, ends - shifts
    with collector_paused():
        tokens = as_tokens(batch.words.strings(), starts.tolist(), ends.tolist(), tags)
        sentences = split_rows(tokens, batch.sentence_starts)
        return split_rows(sentences, np.searchsorted(batch.sentence_starts, first_words))
