"""Training's checks on its input, and taggers in files."""

import contextlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import postagger
from postagger.basics.errors import InputError, ModelError


@pytest.mark.parametrize(
    "corpus, message",
    [
        ([], "empty"),
        ([([], [])], "empty"),
        ([(["a"], ["X"]), (["a", "b"], ["X"])], "Sentence 2 has 2 words but 1 tags"),
        ([(["a"], ["X"]), (["a", "b"], ["X", "_"])], "Sentence 2 .* 'b' has no tag"),
        ([(["a"], [str(n)]) for n in range(5001)], "wrong way round"),
    ],
)
def test_a_bad_corpus_is_refused(corpus, message):
    with pytest.raises(InputError, match=message):
        postagger.train(corpus, "hmm")


@pytest.mark.parametrize("corpus", ["train.conllu", [("a b", "X Y")], [[("a", "X")]]])
def test_other_shapes_of_corpus_are_refused(corpus):
    with pytest.raises(TypeError):
        postagger.train(corpus, "hmm")


@pytest.mark.parametrize(
    "tags, asked, answers",
    [
        (["NOUN", "AUX"], None, ("upos", "universal")),
        (["noun", "."], None, ("universal",)),
        (["NN", "VBZ"], None, ("xpos", "universal")),
        (["n", "v"], "penn", ("xpos",)),
        (["NOUN|NN", "AUX|MD"], None, ("upos", "xpos", "universal", "both")),
        (["NOUN|_", "AUX|_"], None, ("upos", "universal", "both")),
        (["NOUN|NN", "AUX|MD"], "xpos", ("xpos", "universal")),
        (["NOUN", "AUX"], "universal", ("universal",)),
    ],
)
def test_the_tagset_is_recognised_or_mapped(tags, asked, answers):
    tagger = postagger.train([(["a", "b"], tags)], "hmm", tagset=asked)
    assert (tagger.tagset, tagger.tagsets) == (answers[0], answers)


def test_a_tagset_that_the_corpus_lacks_is_refused():
    with pytest.raises(InputError, match="cannot be read as upos"):
        postagger.train([(["a"], ["DT"])], "hmm", tagset="upos")


def test_a_saved_tagger_is_the_same_tagger(tagger, tmp_path):
    tagger.save(tmp_path / "model")
    loaded, words = postagger.load(tmp_path / "model"), ["Odd", "words", "here"]
    assert loaded.probabilities(words) == tagger.probabilities(words)
    assert loaded.to_bytes() == (tmp_path / "model").read_bytes()


def test_a_missing_model_names_the_bundled_ones():
    with pytest.raises(ModelError, match=r"englsh: .* english-hmm"):
        postagger.load("englsh")


def test_arrays_that_do_not_fit_are_refused(tagger):
    file = tagger.file
    for name, array in file.arrays.items():
        faults = [array.astype(np.float64), array[None]]
        if name not in ("vocabulary", "lexical_keys"):
            faults.append(array[:-1])
        if array.dtype == np.int32:
            faults += [array + 100_000, -1 - array]
        if array.dtype == np.float32:
            faults += [array * np.nan, array + np.float32(1e30)]
        for fault in faults:
            with pytest.raises(ModelError, match="damaged"):
                postagger.Tagger(replace(file, arrays={**file.arrays, name: fault}))


@pytest.mark.parametrize("value", [None, 7, "x", [], [[1]], {"a": [10**6]}, {"a": [0.5]}])
def test_odd_fields_are_refused_or_harmless(tagger, value):
    for name in [*tagger.file.fields, "lexicon"]:
        file = replace(tagger.file, fields={**tagger.file.fields, name: value})
        with contextlib.suppress(ModelError):
            assert len(postagger.Tagger(file).tag(["a", "b"])) == 2


@pytest.mark.parametrize("kind", ["simple", "hmm", "crf"])
def test_a_model_file_of_format_1_still_opens(kind):
    tagger = postagger.load(Path(__file__).with_name(f"{kind}-format-1.model"), "both")
    # Words seen, one known only by its suffix, and one pinned by the saved lexicon.
    found = tagger.predict([["The", "zorblats", "bark", "."], ["Rex", "barks", "."]])
    assert found == [
        ["DET|DT", "NOUN|NNS", "VERB|VBP", "PUNCT|."],
        ["NOUN|NN", "VERB|VBZ", "PUNCT|."],
    ]
    assert (tagger.kind, tagger.file.fields["credit"]) == (kind, "Written for the tests")


def test_a_word_with_no_count_is_refused(tagger):
    file = tagger.file
    shifted = np.maximum(file.arrays["entry_words"], 1)
    with pytest.raises(ModelError, match="has no count"):
        postagger.Tagger(replace(file, arrays={**file.arrays, "entry_words": shifted}))


@pytest.mark.parametrize("tagset", [None, "upos"])
def test_a_few_slips_leave_a_corpus_in_upos(tagset, caplog):
    corpus = [(["Dogs", "bark"], ["NOUN", "VERB"])] * 60 + [(["Cats", "mew"], ["noun", "VERB."])]
    tagger = postagger.train(corpus, "hmm", tagset=tagset)
    assert (tagger.tagset, tagger.tags) == ("upos", ["NOUN", "VERB", "VERB."])
    assert "in UPOS, except for 'VERB.'" in caplog.text


def test_letter_case_still_parts_a_treebanks_own_tags():
    assert postagger.train([(["a", "b"], ["Nc", "NC"])], "hmm").tags == ["NC", "Nc"]


def test_a_dev_corpus_in_another_tagset_is_refused():
    with pytest.raises(InputError, match=r"dev corpus have tags \(NOUN\) .* lacks \(NN\)"):
        postagger.train([(["dog"], ["NN"])], "crf", dev=[(["cat"], ["NOUN"])])


def test_a_language_is_named_by_its_code():
    corpus = [(["can", "not"], ["AUX", "PART"])]
    with pytest.raises(InputError, match="'english' is no language code"):
        postagger.train(corpus, "hmm", language="english")
    tagger = postagger.train(corpus, "hmm", language="en_GB")
    assert [token.text for token in tagger.tag_text("cannot")[0]] == ["can", "not"]


def test_a_model_to_continue_from_may_be_named():
    adapted = postagger.train([(["dog"], ["NOUN"])], "crf", init="english", epochs=1)
    assert adapted.tag(["We", "ran"]) == [("We", "PRON"), ("ran", "VERB")]
