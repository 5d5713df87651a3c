import re

import numpy as np
import pytest

import postagger
from postagger.basics.errors import InputError
from postagger.evaluation import answers
from postagger.tokenize.choice import kind_of


@pytest.fixture(scope="module")
def corpus(sample):
    return list(postagger.read_corpus(sample))


def test_training_takes_the_trainers_options(corpus):
    own = {"simple": {"prior": "uniform"}, "hmm": {"order": 1, "lexicalise": 0}}
    options = own["simple"] | own["hmm"]
    train, test = corpus[::2], corpus[1::2]
    report = postagger.evaluate(None, test, train=train, kinds=["simple", "hmm"], **options)
    for kind in ("simple", "hmm"):
        tagger = postagger.train(train, kind, **own[kind])
        assert report[kind].confusion == postagger.evaluate(tagger, test).scores[0].confusion
        assert report[kind].training_seconds > 0 < report[kind].words_per_second
    assert report.warnings == []


@pytest.mark.parametrize("tagset", ["upos", "both"])
def test_folds_agree_with_a_plain_loop(sample, tagset):
    corpus = list(postagger.read_corpus(sample, tagset))[:150]
    right = unknown = 0
    for start in (0, 50, 100):
        rest = corpus[:start] + corpus[start + 50 :]
        tagger = postagger.train(rest, "hmm").with_tagset(tagset)
        seen = {word for words, _ in rest for word in words}
        for words, tags in corpus[start : start + 50]:
            right += np.sum(np.equal(tagger.predict([words])[0], tags))
            unknown += sum(word not in seen for word in words)
    report = postagger.evaluate(None, corpus, kinds=["hmm"], folds=3)
    assert report.word_accuracy == right / report.words
    assert report["hmm"].groups["unknown"].words == unknown
    weights = [shown.labellings[1].log_probabilities["hmm"] for shown in report.show(51)]
    assert weights[49] < 0
    assert weights[50] is None  # another fold's model tagged it


def test_learning_curve_rises_to_the_full_score(corpus):
    report = postagger.evaluate(None, corpus, kinds=["simple"], folds=2, learning_curve=True)
    sizes, accuracies = zip(*report["simple"].learning_curve, strict=True)
    assert list(sizes) == sorted(set(sizes))
    assert sizes[-1] == round(report.words / 2)
    assert accuracies[0] < accuracies[3] < accuracies[-1] == report.word_accuracy
    assert "Learning curve" in report.to_text()


def test_overlap_with_training_is_warned_of(corpus):
    half = postagger.evaluate(None, corpus[:2] * 50, train=corpus[1:], kinds=["simple"])
    share = len(corpus[1].words) / (len(corpus[0].words) + len(corpus[1].words))
    assert half.warnings[0].startswith(f"{share:.0%} of the test corpus")
    assert postagger.evaluate(None, corpus * 2, folds=2, kinds=["simple"]).warnings[0][:4] == "100%"
    saved = postagger.train(corpus, "simple")
    assert postagger.evaluate(saved, corpus, train=corpus).warnings[0].startswith("100%")
    assert "knows every word" in postagger.evaluate(saved, corpus).warnings[0]


def test_untagged_words_are_not_learnt(slash):
    train = slash("a/DET b/NOUN", "c/_ c/_ b/VERB b/VERB")
    report = postagger.evaluate(None, slash("b/NOUN"), train=train, kinds=["simple"])
    assert report.word_accuracy == 1
    assert report.notes == ["Sentences left out of training because a word has no tag: 1."]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (["a/X b/X", "c/X D/X"], "Sentence 2, word 2: x has 'D' where the test corpus has 'd'"),
        (["a/X b/X", "d/X"], "Sentence 2, word 1: x has 'd' where the test corpus has 'c'"),
        (["a/X b/X"], "Sentence 2, word 1: x has ended where the test corpus has 'c'"),
        (["a/X b/X", "c/X d/X", "e/X"], "Sentence 3, word 1: x has 'e' where .* has ended"),
    ],
)
def test_predictions_must_have_the_same_words(slash, given, message):
    with pytest.raises(InputError, match=message):
        postagger.evaluate(None, slash("a/X b/X", "c/X d/X"), predictions={"x": slash(*given)})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to score"),
        ({"kinds": ["hmm"]}, "--tagger is for training"),
        ({"tagger": "english-hmm", "learning_curve": True}, "--learning-curve is for training"),
        ({"tagger": "english-hmm", "order": 1}, "--order is for training"),
        ({"tagger": "english-hmm", "folds": 2}, "--folds is for training"),
        ({"kinds": ["hmm"], "folds": 2, "train": "x"}, "Leave out it or --train"),
        ({"kinds": ["hmm"], "folds": 2, "raw": True}, "--raw needs one tagger"),
        ({"kinds": ["hmm"], "folds": 2, "epochs": 1}, "--epochs is an option of --tagger crf"),
        ({"kinds": ["hmm"], "folds": 4}, "Cannot make 4 folds of 3 sentences"),
    ],
)
def test_plans_that_cannot_be_followed(corpus, options, message):
    with pytest.raises(InputError, match=message):
        postagger.evaluate(**{"tagger": None, **options}, corpus=corpus[:3])


def test_a_misspelt_keyword_is_a_type_error(hmm, corpus):
    with pytest.raises(TypeError, match="tagest"):
        postagger.evaluate(hmm, corpus, tagest="xpos")


def test_predictions_may_be_typeset_otherwise(slash):
    given = slash("cafe\u0301/NOUN ’s/PART")
    report = postagger.evaluate(None, slash("café/NOUN 's/AUX"), predictions={"x": given})
    assert report.word_accuracy == 0.5


def test_figures_are_the_same_in_whatever_order_they_are_asked_for(hmm, corpus, monkeypatch):
    whole = postagger.evaluate(hmm, corpus).scores[0]
    expected = (whole.confusion, whole.calibration)
    monkeypatch.setattr(answers, "_WORDS_AT_ONCE", 50)  # so that most is tagged only when asked for
    tags_first, confidence_first = (postagger.evaluate(hmm, corpus).scores[0] for _ in range(2))
    assert (tags_first.confusion, tags_first.calibration) == expected
    assert (confidence_first.calibration, confidence_first.confusion) == expected[::-1]


def test_swapped_arguments(hmm, corpus):
    with pytest.raises(TypeError, match="the tagger first"):
        postagger.evaluate(corpus, hmm)
    with pytest.raises(TypeError, match="not a builtin_function"):
        postagger.evaluate(len, corpus)


def test_a_dev_corpus_is_kept_apart(corpus, caplog):
    train, test = corpus[:20], corpus[20:30]
    crf = {"train": train, "kinds": ["crf"], "epochs": 1}
    report = postagger.evaluate(None, test, dev=iter(corpus[15:30]), **crf)
    assert "5 of its 15 sentences" in caplog.text
    assert re.match("100% of the test corpus.* the dev corpus", report.warnings[0])
    with pytest.raises(InputError, match="Every sentence of the dev corpus"):
        postagger.evaluate(None, test, dev=train[:5], **crf)


@pytest.mark.parametrize(("raw", "kind"), [(False, "neutral"), (True, "english")])
def test_a_tokenizer_is_chosen_only_for_raw_text(sample, raw, kind):
    report = postagger.evaluate(
        None, sample, train=sample, kinds=["simple"], raw=raw, language="en"
    )
    assert kind_of(report["simple"].answers.tagger.file) == kind
