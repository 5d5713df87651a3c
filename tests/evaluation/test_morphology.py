import random
import subprocess
import sys
from pathlib import Path

import pytest

import postagger

UDEVAL = Path(sys.executable).with_name("udeval")
VERBS = ["walk", "jump", "talk", "cook", "climb", "play", "work", "look"]


def conllu(path, *sentences):
    """From strings like "ran/run/VERB/Tense=Past", with a tree, which udeval insists on."""
    with path.open("w", encoding="utf-8") as file:
        for sentence in sentences:
            rows = [item.split("/") for item in sentence.split()]
            print("# text =", *(row[0] for row in rows), file=file)
            for number, (word, lemma, upos, feats) in enumerate(rows, 1):
                tree = ("0", "root") if number == 1 else ("1", "dep")
                print(number, word, lemma, upos, "_", feats, *tree, "_", "_", sep="\t", file=file)
            print(file=file)
    return path


def verbs(path, stems):
    rows = (f"we/we/PRON/Number=Plur {x}ed/{x}/VERB/Tense=Past" for x in stems)
    return conllu(path, *rows)


def test_predictions_agree_with_udeval(tmp_path):
    if not UDEVAL.exists():
        pytest.skip("needs udeval, from udtools")
    chance = random.Random(0)
    lemmas = ["be", "Be", "have", "_"]
    feats = ["_", "Typo=Yes", "Case=Nom|Person=1", "Person=1|Case=Nom", "Case=Nom|Style=Rare"]

    def drawn(name):
        words = [f"w/{chance.choice(lemmas)}/X/{chance.choice(feats)}" for _ in range(300)]
        return conllu(tmp_path / name, *(" ".join(words[x : x + 6]) for x in range(0, 300, 6)))

    gold, given = drawn("gold.conllu"), drawn("given.conllu")
    table = subprocess.check_output([UDEVAL, "-v", gold, given], text=True)
    theirs = {row[0]: row[-1] for row in map(str.split, table.splitlines())}
    (scores,) = postagger.evaluate(None, gold, predictions=given).scores
    assert f"{100 * scores.lemmas.accuracy:.2f}" == theirs["Lemmas"]
    assert f"{100 * scores.features.accuracy:.2f}" == theirs["UFeats"]
    assert scores.lemmas.interval.low < scores.lemmas.accuracy < scores.lemmas.interval.high


def test_errors_reach_every_form_of_the_report(tmp_path):
    gold = conllu(
        tmp_path / "gold.conllu",
        "I/I/PRON/_ saw/see/VERB/Mood=Ind|Person=1|Tense=Past x/_/X/_ y/_/_/_",
        "saw/see/VERB/Person=3|Tense=Past",
    )
    given = conllu(
        tmp_path / "given.conllu",
        "I/I/PRON/_ saw/saw/VERB/Mood=Ind|Person=1|Tense=Pres x/x/X/_ y/y/X/Case=Nom",
        "saw/saw/VERB/Person=3|Tense=Pres",
    )
    bare = list(postagger.read_corpus(given))
    report = postagger.evaluate(None, gold, predictions={"full": given, "bare": bare})
    full = report["full"]
    assert (full.lemmas.words, full.lemmas.accuracy, full.features.accuracy) == (4, 0.5, 0.5)
    assert [error[:3] for error in full.lemmas.errors()] == [("see", "saw", 2)]
    assert [error[:3] for error in full.features.errors()] == [("Tense=Past", "Tense=Pres", 2)]
    assert (report["bare"].lemmas, report["bare"].features) == (None, None)
    assert report.notes[-1].endswith("any counts as right: 1.")
    first, second = report.to_dict()["taggers"]
    assert (first["lemmas"]["errors"][0]["gold"], second["lemmas"]) == ("see", None)
    for form in (report.to_text(details=True), report.to_html()):
        assert "Lemmas and features (% of words)" in form
        assert "Tense=Pres" in form
        assert "I [saw] x y" in form


def test_a_corpus_without_lemmas_has_no_score_for_them(tmp_path):
    gold = conllu(tmp_path / "gold.conllu", "ran/_/VERB/_")
    given = conllu(tmp_path / "given.conllu", "ran/run/VERB/Tense=Past")
    for report in (
        postagger.evaluate(None, x, predictions=y) for x, y in [(gold, given), (given, gold)]
    ):
        assert "Lemmas" not in report.to_text()


def test_a_model_is_scored_on_its_own_answers(tmp_path):
    tagger = postagger.train(postagger.read_corpus(verbs(tmp_path / "train.conllu", VERBS)), "hmm")
    gold = conllu(
        tmp_path / "gold.conllu",
        "we/we/PRON/Number=Plur kicked/kick/VERB/Tense=Past",
        "we/we/PRON/Number=Sing sped/speed/VERB/Tense=Past",
    )
    scores = postagger.evaluate(tagger, gold).scores[0]
    assert (scores.lemmas.accuracy, scores.lemmas.unknown_accuracy) == (0.75, 0.5)
    assert [error[:3] for error in scores.features.errors()] == [("Number=Sing", "Number=Plur", 1)]


def test_folds_pool_their_lemmas(tmp_path):
    gold = verbs(tmp_path / "gold.conllu", VERBS)
    gold.write_text(gold.read_text().replace("\tlook\t", "\tsee\t"))
    lemmas = postagger.evaluate(None, gold, kinds=["hmm"], folds=4)["hmm"].lemmas
    assert lemmas.accuracy == 15 / 16
    assert [(x.gold, x.predicted, x.examples[0].sentence) for x in lemmas.errors()] == [
        ("see", "look", 8)
    ]
