"""A word's features, and its vector: the sum of theirs."""

import numpy as np

from postagger.decoding.spelling import FORM, LOWERED, Spellings
from postagger.kernels.arrays import Array, Floats, Ids, Indices
from postagger.kernels.jit import kernel
from postagger.kernels.keys import ABSENT, numbered
from postagger.kernels.lanes import load, prefetch, store

_QUOTE = Spellings.of('"').keys[0, FORM]
LANES = 16  # a vector's dimensions are a multiple of this
_FEWEST_FOR_A_FORM = 10


def is_quote(words: Spellings) -> Array:
    quotes: Array = words.keys[:, FORM] == _QUOTE
    return quotes


def commonest_features(words: Spellings, frequencies: Floats, most: int) -> tuple[Indices, Floats]:
    """The keys of the features worth a vector, and how often each occurs."""
    keys, ids = numbered(words.keys)
    present = ids != ABSENT
    weights = np.broadcast_to(frequencies[:, None], ids.shape)
    counts = np.bincount(ids[present], weights[present])
    # A feature of one word alone says nothing that the word's own lower-cased form does not.
    sharers = np.bincount(ids[present & (weights > 0)], minlength=len(counts))
    sharers[ids[:, LOWERED]] = 2
    recased = np.bincount(ids[:, LOWERED], frequencies > 0)[ids[:, LOWERED]] > 1
    sharers[ids[recased & (frequencies >= _FEWEST_FOR_A_FORM), FORM]] = 2
    worth = np.flatnonzero((sharers > 1) & (counts > 0))
    kept = worth[np.argsort(-counts[worth], kind="stable")[:most]]
    return keys[kept], counts[kept].astype(float)


@kernel(allocates=False)
def sum_vectors(features: Ids, embeddings: Array, vectors: Array) -> None:
    """Add to each word's vector those of its features that are not ABSENT."""
    for word in range(len(features)):
        coming = min(word + 2, len(features) - 1)
        for column in range(features.shape[1]):
            prefetch(embeddings, (max(features[coming, column], 0), 0))
        for first in range(0, vectors.shape[1], LANES):
            vector = load(vectors, (word, first), LANES)
            for column in range(features.shape[1]):
                if features[word, column] >= 0:
                    vector += load(embeddings, (features[word, column], first), LANES)
            store(vectors, (word, first), vector)
