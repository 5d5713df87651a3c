import pytest

import postagger
from postagger.basics.errors import InputError


def retagged(corpus, change):
    return [(words, list(map(change, tags))) for words, tags in corpus]


@pytest.mark.parametrize("tagset", ["upos", "xpos", "universal"])
def test_letter_case_makes_no_difference(hmm, sample, tagset):
    corpus, tagger = list(postagger.read_corpus(sample, tagset)), hmm.with_tagset(tagset)
    mixed = retagged(corpus[:90], str.lower) + corpus[90:]
    report = postagger.evaluate(tagger, mixed)
    assert report.word_accuracy == postagger.evaluate(tagger, corpus).word_accuracy
    assert report.notes == []
    lower = postagger.train(retagged(corpus, str.lower), "simple")
    upper = postagger.train(corpus, "simple")
    assert postagger.evaluate([lower, upper], corpus).comparisons[0].interval == (0, 0)


def test_case_counts_where_the_model_tells_two_tags_apart(slash):
    tagger = postagger.train(slash("a/Nb b/NB c/V"), "simple")
    assert postagger.evaluate(tagger, slash("a/NB b/NB c/v")).word_accuracy == 2 / 3


@pytest.mark.parametrize("tagset", ["xpos", "universal"])
def test_a_model_answers_in_the_corpus_tagset_and_says_so(hmm, sample, tagset):
    corpus = postagger.read_corpus(sample, tagset)
    report = postagger.evaluate(hmm, corpus)
    assert report.tagset == tagset
    assert report.word_accuracy == postagger.evaluate(hmm.with_tagset(tagset), corpus).word_accuracy
    assert tagset in report.notes[0]


def test_penn_and_upos_meet_in_the_universal_tags(slash):
    gold = slash("Ann/PROPN can/AUX swim/VERB ./PUNCT")
    report = postagger.evaluate(None, gold, predictions={"x": slash("Ann/NNP can/MD swim/NN ./.")})
    assert (report.tagset, report.word_accuracy) == ("universal", 0.75)
    assert sum("mapped onto the 12 universal tags" in note for note in report.notes) == 2


def test_upos_is_not_mistaken_for_universal(slash):
    common = "a/NOUN " * 30
    given = {"x": slash(common + "b/NOUN ./.")}
    report = postagger.evaluate(None, slash(common + "b/PROPN ./PUNCT"), predictions=given)
    assert (report.tagset, report.word_accuracy) == ("universal", 1)


def test_the_column_of_a_file_follows_the_model(sample, tmp_path):
    penn = postagger.read_corpus(sample, "xpos")
    assert postagger.evaluate(postagger.train(penn, "simple"), sample).tagset == "xpos"
    postagger.write_corpus(penn, tmp_path / "penn.slash")
    for test, train in (sample, tmp_path / "penn.slash"), (tmp_path / "penn.slash", sample):
        assert postagger.evaluate(None, test, train=train, kinds=["simple"]).tagset == "xpos"


def test_gold_tags_reach_the_12_by_the_models_own_way(sample):
    upos_only = postagger.train(postagger.read_corpus(sample), "simple")
    fine, coarse = (postagger.evaluate(upos_only, sample, tagset=x) for x in ("upos", "universal"))
    assert coarse.tagset == "universal"
    assert coarse.word_accuracy >= fine.word_accuracy


def test_another_tagset_is_refused_with_examples_of_each(hmm, sample):
    like_brown = {"DT": "AT", "PRP": "PPS", "NNP": "NP", "PRP$": "PP$"}
    corpus = retagged(postagger.read_corpus(sample, "xpos"), lambda tag: like_brown.get(tag, tag))
    with pytest.raises(InputError, match=r"tagsets differ: the test corpus has .*AT.* but hmm has"):
        postagger.evaluate(hmm, corpus)
    with pytest.raises(InputError, match="tagsets differ"):
        postagger.evaluate(None, corpus, train=sample, kinds=["simple"])
    with pytest.raises(InputError, match="tagsets differ"):
        postagger.evaluate(None, sample, predictions={"x": corpus})


def test_a_named_tagset_is_never_replaced(hmm, sample):
    with pytest.raises(InputError, match="cannot be read in the tagset upos"):
        postagger.evaluate(hmm, postagger.read_corpus(sample, "universal"), tagset="upos")
    for tagset in ("upos", "universal"):
        with pytest.raises(InputError, match="tagsets differ"):
            postagger.evaluate(hmm, postagger.read_corpus(sample, tagset), tagset="xpos")


def test_a_mistyped_tag_is_one_error(hmm, sample):
    corpus = list(postagger.read_corpus(sample))
    before = postagger.evaluate(hmm, corpus)
    corpus[0].tags[0] = "DTE"
    after = postagger.evaluate(hmm, corpus)
    assert round((before.word_accuracy - after.word_accuracy) * after.words) == 1
    assert after.notes[-1].endswith("count as wrong: DTE")


def test_a_tiny_training_corpus_may_lack_tags(slash):
    tagger = postagger.train(slash("a/D cat/N in/P sat/V"), "simple")
    assert postagger.evaluate(tagger, slash("a/D big/A cat/N")).word_accuracy == 2 / 3
