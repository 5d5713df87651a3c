import random

import pytest

from postagger.kernels.numbering import ABSENT, Numbering
from postagger.kernels.spans import Spans
from postagger.text.text import Text


@pytest.mark.parametrize(
    "sentences",
    [
        [],
        [[]],
        [[""]],
        [["a", "b"], [], ["é", "\ud800", "👍🏽"]],
        [["a\0b", "", "\1"], ["\0"]],
    ],
)
def test_a_batch_holds_its_words_exactly(sentences):
    batch = Text.of(iter(sentences))
    assert batch.words.strings() == [word for words in sentences for word in words]
    assert list(batch.sentence_starts[1:] - batch.sentence_starts[:-1]) == list(map(len, sentences))


@pytest.mark.parametrize("sentences", ["a b", ["a b"], [["a"], b"b"], [["a", 1]], [[None]]])
def test_only_lists_of_strings_are_sentences(sentences):
    with pytest.raises(TypeError, match="string"):
        Text.of(sentences)


def test_numbering_agrees_with_a_dict():
    rng = random.Random(0)
    numbering, expected = Numbering(), {}
    for size in (1, 10, 20_000, 500):
        words = [
            "".join(rng.choices("ab\0é", k=rng.randrange(12))).rjust(rng.randrange(20))
            for _ in range(size)
        ]
        found = numbering.find(Spans.of(words))
        assert found.tolist() == [expected.get(word, ABSENT) for word in words]
        ids = numbering.add(Spans.of(words))
        assert ids.tolist() == [expected.setdefault(word, len(expected)) for word in words]
    assert numbering.spans().strings() == list(expected)
