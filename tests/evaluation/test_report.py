import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn import metrics

import postagger
from postagger.basics.errors import InputError


def flat(rows):
    return [item for row in rows for item in row]


@pytest.mark.parametrize("tagset", ["upos", "xpos", "universal", "both"])
def test_figures_agree_with_scikit_learn(hmm, sample, tagset):
    tagger = hmm.with_tagset(tagset)
    words, due = zip(*postagger.read_corpus(sample, tagset), strict=True)
    given = tagger.predict(words)
    report = postagger.evaluate(tagger, sample)
    scores, tags = report["hmm"], sorted({*flat(due), *flat(given)})
    assert report.tagset == tagset
    assert report.word_accuracy == metrics.accuracy_score(flat(due), flat(given))
    assert report.sentence_accuracy == np.mean([a == b for a, b in zip(due, given, strict=True)])
    assert sorted(scores.tags) == tags
    theirs = metrics.precision_recall_fscore_support(
        flat(due), flat(given), labels=tags, zero_division=np.nan, average=None
    )
    ours = [[(x := scores.tags[tag]).precision, x.recall, x.f1, x.gold] for tag in tags]
    np.testing.assert_allclose(np.array(ours, float), np.transpose(theirs))
    assert scores.macro_f1 == pytest.approx(
        metrics.f1_score(flat(due), flat(given), average="macro")
    )
    matrix = [[scores.confusion.get(x, {}).get(y, 0) for y in tags] for x in tags]
    assert matrix == metrics.confusion_matrix(flat(due), flat(given), labels=tags).tolist()


def test_known_unknown_and_ambiguous_words(slash):
    tagger = postagger.train(slash("a/D run/N", "a/D run/N", "we/P run/V"), "simple")
    groups = postagger.evaluate(tagger, slash("a/D run/N", "we/P run/V")).scores[0].groups
    assert groups == {"known": (4, 0.75), "unknown": (0, None), "ambiguous": (2, 0.5)}
    assert postagger.evaluate(tagger, slash("a/D new/N")).scores[0].groups["unknown"].words == 1


def test_a_class_with_no_words_shows_a_dash(slash):
    report = postagger.evaluate(
        None, slash("a/DET b/NOUN"), predictions={"x": slash("a/DET b/ADJ")}
    )
    rows = [line.split() for line in report.to_text(details=True).splitlines()]
    assert ["NOUN", "1", "-", "0.00", "0.00"] in rows
    assert ["ADJ", "0", "0.00", "-", "0.00"] in rows
    assert json.loads(report.to_json())["taggers"][0]["tags"]["ADJ"]["recall"] is None


def test_words_with_no_gold_tag_are_left_out_and_counted(slash):
    gold = [*slash("a/DET b/_ c/NOUN", "d/_", "e/X f/X"), ([], [])]
    given = slash("a/DET b/_ c/NOUN", "d/X", "e/X f/_")
    report = postagger.evaluate(None, gold, predictions={"x": given})
    assert (report.words, report.untagged_words, report.sentences) == (4, 2, 2)
    assert (report.word_accuracy, report.sentence_accuracy) == (0.75, 0.5)
    assert report["x"].tags["X"] == (2, 1, 1, 0.5, 2 / 3)
    assert "no gold tag: 2." in report.to_text()


def test_errors_come_with_their_sentences(slash):
    gold = slash("x/X", "a/DET “b”/NOUN c/X", "d/NOUN", "d/NOUN e/ADJ")
    given = slash("x/X", "a/DET “b”/VERB c/X", "d/VERB", "d/VERB e/ADV")
    assert postagger.evaluate(None, gold, predictions={"x": given})["x"].errors() == [
        ("NOUN", "VERB", 3, [("d", 2, 3, [], []), ("“b”", 1, 2, ["a"], ["c"])]),
        ("ADJ", "ADV", 1, [("e", 1, 4, ["d"], [])]),
    ]


def test_comparisons(hmm, sample):
    report = postagger.evaluate(["english-simple", hmm, hmm], sample)
    real, _, none = report.comparisons
    gain = report["hmm"].word_accuracy - report.word_accuracy
    assert (real.first, real.second) == ("english-simple", "hmm")
    assert 0 < real.interval.low < real.difference == pytest.approx(gain)
    assert real.p_holm < 0.001
    assert none == ("hmm", "hmm (2)", 0, (0, 0), 1, 1)


@pytest.mark.parametrize("order", [("good", "bad", "fair"), ("bad", "fair", "good")])
@pytest.mark.parametrize(("errors", "chance"), [(2, "could be"), (30, "is unlikely to be")])
def test_the_better_tagger_comes_first(slash, order, errors, chance):
    wrong = {"good": 0, "fair": errors, "bad": 50}
    given = {x: slash(*["a/X"] * wrong[x], *["a/NOUN"] * (100 - wrong[x])) for x in order}
    report = postagger.evaluate(None, slash(*["a/NOUN"] * 100), predictions=given)
    assert report.verdict.startswith(
        f"good is best, with 100.00% of words right: it leads fair by {errors}.00 points "
        f"({errors} words), which {chance} chance"
    )
    rows = [line.split()[:4] for line in report.to_text().splitlines() if " over " in line]
    assert [" ".join(row) for row in rows] == [
        f"good over fair {errors}.00",
        "good over bad 50.00",
        f"fair over bad {50 - errors}.00",
    ]
    assert sorted(x["better"] for x in report.to_dict()["comparisons"]) == ["fair", "good", "good"]


def test_level_taggers_have_no_winner(hmm, slash):
    report = postagger.evaluate([hmm, hmm], slash("the/DET"))
    assert report.verdict == "hmm and hmm (2) are level at the top, with 100.00% of words right."
    assert report.comparisons[0].better is None


def test_each_tagger_names_its_own_training_data(hmm, slash):
    few = slash("the/DET cat/NOUN")
    models = {"ready": hmm, "bare": postagger.train(few, "simple")}
    gold = slash("the/DET cat/NOUN sat/VERB")
    report = postagger.evaluate(models, gold, train=few, kinds=["hmm"], predictions={"x": gold})
    assert [tagger["trained_on"] for tagger in report.to_dict()["taggers"]] == [
        hmm.file.fields["source"],
        "2 words from an unnamed corpus",
        "the training corpus",
        None,
    ]
    assert "trained on" not in report.to_text().splitlines()[0]
    assert "that hmm, trained on the training corpus, never gives" in report.notes[-1]
    assert postagger.evaluate(hmm, gold, train=few).notes == []


def test_a_long_name_leaves_the_numbers_on_the_screen(hmm, slash):
    name = "folder/" * 11
    lines = postagger.evaluate({name: hmm}, slash("the/DET")).to_text(width=80).splitlines()
    row = lines.index("Accuracy (%)") + 2
    assert (lines[row].strip(), lines[row + 1].split()[0]) == (name, "100.00")
    assert len(lines[row + 1]) <= 80


def test_confidence_is_the_taggers_own(hmm, sample):
    sentences = list(postagger.read_corpus(sample))[:20]
    claimed = [
        row[tag]
        for words, _ in sentences
        for row, (_, tag) in zip(hmm.probabilities(words), hmm.tag(words), strict=True)
    ]
    scores = postagger.evaluate(hmm, sentences).scores[0]
    total = sum(b.words * b.confidence for b in scores.calibration.bins if b.words)
    assert total == pytest.approx(sum(claimed))
    assert scores.coverage[0] == pytest.approx((1, min(claimed), scores.word_accuracy))


def test_shown_sentences(hmm, slash):
    gold = slash("They/PRON book/NOUN it/PRON", "Hello/_")
    simple = postagger.load("english-simple")
    report = postagger.evaluate([hmm, simple], gold)
    first, second = report.show(5)
    assert [labelling.name for labelling in first.labellings] == ["gold", "hmm", "simple"]
    for _, tags, weights in first.labellings:
        assert weights == {x.kind: x.log_probability(first.words, tags) for x in (hmm, simple)}
    assert second.labellings[0].log_probabilities == {"hmm": None, "simple": None}


def test_shown_tags_stand_beneath_their_words(slash):
    gold, given = slash("猫が/NOUN sleeps/VERB \x1b[2J/X"), slash("猫が/NOUN sleeps/ADJ \x1b[2J/X")
    text = postagger.evaluate(None, gold, predictions={"x": given}).to_text(show=1, width=24)
    assert text.splitlines()[1:8] == [
        "        猫が  sleeps",
        "  gold  NOUN  VERB",
        "  x     NOUN  ADJ*",
        "",
        "        \\x1b[2J",
        "  gold  X",
        "  x     X",
    ]


def test_a_report_pickles_and_repeats(hmm, sample):
    report = postagger.evaluate(hmm, iter(postagger.read_corpus(sample)))
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()
    assert postagger.evaluate(hmm, sample).scores[0].word_interval == report["hmm"].word_interval


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ([], "empty"),
        ([([], [])], "empty"),
        ([(["a"], ["_"])], "No word of the test corpus has a tag"),
        ([(["a"], ["X"]), (["a", "b"], ["X"])], "Sentence 2 has 2 words but 1 tags"),
    ],
)
def test_bad_corpora(hmm, corpus, message):
    with pytest.raises(InputError, match=message):
        postagger.evaluate(hmm, corpus)


def test_a_string_is_not_a_list_of_words(hmm):
    with pytest.raises(TypeError, match="list of words"):
        postagger.evaluate(hmm, [("ab", ["X", "X"])])


def test_text_and_json_need_no_extra(sample):
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["jinja2", "matplotlib", "pandas", "sklearn"]))
import postagger
report = postagger.evaluate("english-simple", {str(sample)!r})
assert report.to_json() and report.to_text(details=True) and report._repr_html_() is None
report.to_html()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.endswith("pip install '.[report]'\n")
