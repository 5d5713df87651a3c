import random

import numpy as np
import pytest

from postagger.decoding.spelling import Spellings
from postagger.kernels.spans import Spans
from postagger.text.typography import normalise

OTHERS = ["Zoë", "İ", "ﬁne", "don’t", "\u00ad", "한국", "e\u0301", "\ud800"]


@pytest.mark.parametrize("copies", [0, 1, 100])
def test_bytes_are_spelt_as_their_normalised_strings_are(copies):
    rng, alphabet = random.Random(copies), list(map(chr, range(128)))
    words = ["".join(rng.choices(alphabet, k=rng.randrange(15))) for _ in range(300)]
    words += OTHERS * copies
    rng.shuffle(words)
    spans = Spans.of(words)
    found, expected = Spellings.of_words(*spans), Spellings.of(normalise(spans.joined()))
    assert np.array_equal(found.keys, expected.keys)
    assert np.array_equal(found.capitalised, expected.capitalised)
