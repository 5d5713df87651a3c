import pickle

import nltk
import pytest
from nltk.corpus.reader import TaggedCorpusReader
from nltk.tokenize import NLTKWordTokenizer

import postagger
from postagger import pos_tag, pos_tag_sents
from postagger.integrations.nltk import NltkTagger, from_nltk

WORDS = ["The", "dog", "can", "not", "see", "London", "."]
PENN = ["DT", "NN", "MD", "RB", "VB", "NNP", "."]
GOLD = list(zip(WORDS, PENN, strict=True))


@pytest.mark.parametrize(
    ("tagset", "tags"),
    [
        (None, PENN),
        ("wsj", PENN),
        ("universal", ["DET", "NOUN", "VERB", "ADV", "VERB", "NOUN", "."]),
        ("upos", ["DET", "NOUN", "AUX", "PART", "VERB", "PROPN", "PUNCT"]),
    ],
)
def test_tagsets(tagset, tags):
    expected = list(zip(WORDS, tags, strict=True))
    assert pos_tag(tokens=WORDS, tagset=tagset, lang="eng") == expected
    assert pos_tag_sents(iter([tuple(WORDS), []]), tagset) == [expected, []]


def test_empty_input():
    assert pos_tag([]) == pos_tag_sents([]) == []
    assert [word for word, _ in pos_tag(["", " "])] == ["", " "]


def test_errors_are_nltks():
    with pytest.raises(TypeError) as theirs:
        nltk.tag._pos_tag("a string", lang="eng")
    for call in (lambda: pos_tag("a string"), lambda: pos_tag_sents(WORDS)):
        with pytest.raises(TypeError) as ours:
            call()
        assert str(ours.value) == str(theirs.value)
    with pytest.raises(NotImplementedError, match="only English"):
        pos_tag(WORDS, lang="kor")
    with pytest.raises(ValueError, match="no tagset 'brown'"):
        pos_tag(WORDS, "brown")


def test_the_output_of_word_tokenize():
    words = NLTKWordTokenizer().tokenize('He said "a well-known author" didn\'t come.')
    tags = ["PRP", "VBD", "``", "DT", "JJ", "NN", "''", "VBD", "RB", "VB", "."]
    assert pos_tag(words) == list(zip(words, tags, strict=True))


@pytest.fixture(scope="module")
def tagger():
    return NltkTagger()


def test_nltk_scores_the_adapter(tagger):
    gold = [GOLD, [("The", "NN"), *GOLD[1:]]]
    assert isinstance(tagger, nltk.TaggerI)
    assert tagger.tag(WORDS) == GOLD
    assert tagger.accuracy(gold) == pytest.approx(13 / 14)
    assert tagger.confusion(gold)["NN", "DT"] == 1


def test_it_serves_as_a_backoff(tagger):
    chain = nltk.UnigramTagger([[("dog", "PET"), ("see", "VB")]], backoff=tagger)
    words = list(WORDS)
    assert chain.tag(words) == [GOLD[0], ("dog", "PET"), *GOLD[2:]]
    words[0] = "My"  # the same list, changed
    assert chain.tag(words)[0] == ("My", "PRP$")
    assert pickle.loads(pickle.dumps(chain)).tag(words) == chain.tag(words)


def test_an_nltk_corpus_trains_a_tagger(tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    (tmp_path / "a.pos").write_text("Dogs/NNS *T*/-NONE- bark/VBP\nGo/VB home/RB\n*/-NONE-\n")
    (tmp_path / "a.pos").chmod(0o600)
    corpus = from_nltk(TaggedCorpusReader(str(tmp_path), ["a.pos"]).tagged_sents())
    assert corpus == [(["Dogs", "bark"], ["NNS", "VBP"]), (["Go", "home"], ["VB", "RB"])]
    assert postagger.train(corpus, "hmm").predict([["Go", "home"]]) == [["VB", "RB"]]


def test_the_12_tags_are_nltks_but_for_two_that_it_lacks():
    try:
        theirs = dict(nltk.tag.tagset_mapping("en-ptb", "universal"))
    except LookupError:
        pytest.skip("needs NLTK's universal_tagset")
    tagger = postagger.load("english")
    ours = dict(zip(tagger.label_tags("xpos"), tagger.label_tags("universal"), strict=True))
    differing = {tag: coarse for tag, coarse in ours.items() if theirs.get(tag, "X") != coarse}
    assert differing == {"HYPH": ".", "NFP": "."}
