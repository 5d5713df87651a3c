"""Short texts as the documents of one, so that they share the fixed costs of tagging."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from postagger.kernels.arrays import starts_of
from postagger.kernels.spans import Spans, to_utf8
from postagger.text.text import DOCUMENT_BREAK, Documents, Multiwords, Text


def together(texts: Sequence[Text]) -> Text:
    """Of unsplit texts that are one document each."""
    gap = to_utf8(DOCUMENT_BREAK)
    parts = [part for text in texts if text.places for part in (text.places.data, gap)]
    starts = starts_of(list(map(len, parts)))[:-1:2]
    return Text.unsplit(np.concatenate(parts), Documents(np.zeros_like(starts), starts))


def apart(tagged: Text, texts: Sequence[Text]) -> Iterator[Text]:
    """Each of the texts, with the words and columns that it has in `tagged`."""
    assert tagged.places is not None
    sentences = tagged.document_starts
    words = tagged.sentence_starts[sentences]
    tokens = tagged.multiwords.starts.searchsorted(words)
    paragraphs = tagged.paragraph_firsts.searchsorted(sentences)
    bounds = pairwise(np.column_stack([sentences, words, tokens, paragraphs]).tolist())
    for text, shift, (first, last) in zip(
        texts, tagged.documents.source_starts, bounds, strict=True
    ):
        assert text.places is not None
        own_sentences, own_words, own_tokens, own_paragraphs = map(slice, first, last)
        _, starts, ends = tagged.places.take(own_words)
        places = Spans(text.places.data, starts - shift, ends - shift)
        firsts, lasts, forms = tagged.multiwords
        yield text.replace(
            words=places if tagged.words is tagged.places else tagged.words.take(own_words),
            sentence_starts=tagged.sentence_starts[first[0] : last[0] + 1] - own_words.start,
            columns={name: column.take(own_words) for name, column in tagged.columns.items()},
            confidence=None if tagged.confidence is None else tagged.confidence[own_words],
            places=places,
            multiwords=Multiwords(
                firsts[own_tokens] - own_words.start,
                lasts[own_tokens] - own_words.start,
                forms.take(own_tokens),
            ),
            paragraph_firsts=tagged.paragraph_firsts[own_paragraphs] - own_sentences.start,
            is_split=True,
        )
