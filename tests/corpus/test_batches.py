import pytest

from postagger.corpus import tagged_batches

PAIRS = [("Dogs", "NOUN"), ("bark", "VERB"), (".", "PUNCT")]


@pytest.mark.parametrize(
    "sentence", [PAIRS, PAIRS[:2], PAIRS[:1], {"words": ["a"], "tags": ["X"]}, ("ab", "XY"), None]
)
def test_sentences_of_another_shape_are_refused(sentence):
    with pytest.raises(TypeError, match=r"Sentence 1 is not a list of words .* zip"):
        list(tagged_batches([sentence]))


@pytest.mark.parametrize("size", [1, 2, 3])
def test_the_way_out_works(size):
    (batch,) = tagged_batches([zip(*PAIRS[:size], strict=True)])
    assert list(zip(*batch.tagged_sentences()[0], strict=True)) == PAIRS[:size]


def test_what_is_no_string_is_named_with_its_sentence():
    with pytest.raises(TypeError, match=r"Sentence 2: a tag must be a string, not 7 \(int\)"):
        list(tagged_batches([(["a"], ["X"]), (["b"], [7])]))
