from postagger.text.repeats import sentence_ids
from postagger.text.text import Text


def test_sentences_are_the_same_if_their_words_are():
    first = Text.of([["It", "'s"], ["a", "b"], ["ab"], ["a", "b"]])
    second = Text.of([["b", "a"], ["It", "’s"], []])
    assert [ids.tolist() for ids in sentence_ids(first, second)] == [[0, 1, 2, 1], [3, 0, 4]]
