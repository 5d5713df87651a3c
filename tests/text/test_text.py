import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import postagger
from postagger.text.joining import concatenate

CELLS = ["Café 👍🏽 opens. It's late", None, "", float("nan"), pd.NA, " Two\r", 12, "a\0b"]


@pytest.fixture(scope="module")
def tagger():
    return postagger.load("english-hmm")


@pytest.mark.parametrize("holder", [list, iter, pd.Series, lambda cells: np.array(cells, object)])
def test_each_item_is_a_document(tagger, holder):
    frame = tagger.annotate(holder(CELLS)).to_pandas()
    assert list(frame)[:5] == ["document", "sentence", "start", "end", "word"]
    assert frame["document"].unique().tolist() == [0, 5, 6, 7]
    assert frame["sentence"].unique().tolist() == [0, 1, 2, 3, 4]
    for row in frame.itertuples():
        assert str(CELLS[row.document])[row.start : row.end] == row.word


def test_a_token_unpacks_as_four_values_and_has_more(tagger):
    token = tagger.annotate("The dogs barked.")[0][1]
    assert (token, token.upos, token.xpos) == (("dogs", 4, 8, "NOUN"), "NOUN", "NNS")
    assert pickle.loads(pickle.dumps(token)).xpos == "NNS"
    assert tagger.annotate("dogs", columns=["upos"])[0][0].xpos is None
    with pytest.raises(AttributeError):
        token.upos = "VERB"


def test_sentences_that_are_words_already(tagger):
    sentences = [["É", "it's", "New York"], [], None, ("Go",)]
    text = tagger.annotate(sentences)
    assert [[token.tag for token in x] for x in text] == tagger.predict(
        [x or [] for x in sentences]
    )
    rows = text.to_pandas()[["document", "start", "end"]].to_numpy().tolist()
    assert rows == [[0, 0, 1], [0, 2, 6], [0, 7, 15], [3, 0, 2]]
    assert list(tagger.with_tagset("penn").annotate(text))[3][0].tag == "VB"


def test_nothing_gives_an_empty_table(tagger):
    for nothing in ("", [], [None], [[]]):
        assert tagger.annotate(nothing, confidence=True).to_pandas().shape[0] == 0


def test_a_tokenizer_of_the_callers_splits_each_document(tagger):
    text = tagger.annotate(["É so. It is.", "", "No."], tokenizer=str.split)
    found = [[[token[:2] for token in x] for x in document] for document in text.by_document()]
    assert found == [[[("É", 0), ("so.", 2)], [("It", 6), ("is.", 9)]], [], [[("No.", 0)]]]


@pytest.mark.parametrize("wrong", [pd.DataFrame({"text": ["a"]}), b"a", [b"a"], {"a": "b"}, None])
def test_what_is_no_text_is_refused(tagger, wrong):
    with pytest.raises(TypeError, match=r"Expected|is needed"):
        tagger.annotate(wrong)


def test_pandas_is_imported_only_when_asked_for():
    code = "import sys, postagger; list(postagger.load('english-simple').annotate(['a']))"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'pandas' not in sys.modules"], check=True
    )


def test_pieces_join_to_the_whole(samples, monkeypatch):
    corpus = postagger.read_corpus(samples / "sample.conllu")
    (whole,) = corpus.batches()
    monkeypatch.setattr("postagger.formats.pieces.READ_SIZE", 5000)
    joined = concatenate(corpus.batches(), ["tag", "absent"], ["line"])
    assert joined.tagged_sentences() == whole.tagged_sentences()
    assert list(joined.columns) == ["tag"]
    assert joined.documents.firsts.tolist() == whole.documents.firsts.tolist()
    assert joined.multiwords.starts.tolist() == whole.multiwords.starts.tolist()
    assert joined.sentence_fields["line"].tolist() == whole.sentence_fields["line"].tolist()
