"""The parts of the English model's recipe that need no transformer."""

import importlib
import json
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import postagger
from postagger.kernels.arrays import split_rows
from postagger.kernels.spans import Spans
from postagger.taggers.coded import CodedCorpus

RECIPE = Path(__file__).parents[2] / "corpora" / "english"


@pytest.fixture
def recipe(monkeypatch):
    monkeypatch.syspath_prepend(RECIPE)
    return importlib.import_module


def test_marks_stay_with_their_words(recipe):
    words = recipe("marks").marked_words("Don't book{VERB} #cats{NOUN}, book{NOUN}! #fun")
    assert " ".join(words) == "Do n't book{VERB} #cats{NOUN} , book{NOUN} ! #fun{PROPN}"


def test_held_out_sentences_are_not_queued(recipe, tmp_path):
    (tmp_path / "cases.jsonl").write_text(json.dumps({"text": "Can't stop."}))
    (tmp_path / "typed.txt").write_text("## Kind\nWater{VERB} a b c d e f g h\n")
    gate = recipe("queues").Gate(tmp_path.iterdir())
    assert not gate.admits(["ca", "n't", "STOP{VERB}"])
    assert not gate.admits(["so", "water", *"abcdefg", "x"])
    assert gate.admits(["so", "water", *"abcdef", "x"])
    assert gate.admits(["Kind"])


def test_a_held_out_run_is_found_with_its_contractions_split(recipe, tmp_path):
    (tmp_path / "typed.txt").write_text("a b c can't d e f g\n")
    gate = recipe("queues").Gate(tmp_path.iterdir())
    assert not gate.admits(["x", *"abc", "ca", "n't", *"defg", "y"])


@pytest.fixture
def panel(recipe):
    return recipe("panel").Panel(["english"])


def test_a_panel_of_one_has_that_students_probabilities(recipe, panel):
    words = ["Iron", "shirts", "sink"]
    text = panel.read([" ".join(words)], recipe("labelled").WordList(panel.tags))
    for labels, shares, due in zip(
        text.labels, text.shares, panel.first.probabilities(words), strict=True
    ):
        likeliest = sorted(due.values(), reverse=True)[:4]
        assert due[panel.tags[labels[0]]] == likeliest[0]
        assert shares[0] == pytest.approx(likeliest[0] / sum(likeliest), abs=1e-5)


def test_a_review_blends_the_panels_shares_with_the_texts(recipe, panel):
    known, word = recipe("labelled").WordList(panel.tags), recipe("words").Word
    text = known.certain([[word("The", "VERB|VB"), word("dog", "NOUN|NN")]])
    reviewed = panel.reviewed(text, Spans.of(["The", "dog"]), say=0.25)
    assert [panel.tags[label] for label in reviewed.labels[0, :2]] == ["VERB|VB", "DET|DT"]
    assert reviewed.shares[0, :2] == pytest.approx([0.75, 0.25], abs=0.01)


def test_averaged_revisions_have_the_mean_of_their_weights(recipe):
    corpus = CodedCorpus.of([(["Iron", "shirts"], ["NOUN|NN", "NOUN|NNS"])])
    file = postagger.load("english").file
    bias = file.arrays["output_bias"]
    other = replace(
        file, arrays={**file.arrays, "output_bias": bias + np.arange(len(bias), dtype="f")}
    )
    mean = recipe("average").averaged([file, other], corpus, corpus)
    assert mean.arrays["output_bias"] == pytest.approx(bias + np.arange(len(bias)) / 2, abs=1e-4)
    assert np.array_equal(mean.arrays["embeddings"], file.arrays["embeddings"])


def test_sentences_are_spliced_at_shared_words_and_keep_their_pattern(recipe, panel):
    known = recipe("labelled").WordList(panel.tags)
    text = panel.read(["He saw the dog .", "She fed the cat !"], known)
    splicer = recipe("splicing").Splicer(known, text, text, panel)
    new = splicer.spliced(np.random.default_rng(0))
    found = split_rows(splicer.spellings.take(new.entries).strings(), new.sentence_starts)
    due = product(["He", "She"], ["saw", "fed"], ["the"], ["dog", "cat"], ".!")
    assert set(map(tuple, found)) == set(due)


def test_the_written_text_is_well_marked_and_not_held_out(recipe):
    marks, gate = recipe("marks"), recipe("queues").Gate([RECIPE / "typed-dev.txt"])
    lines = [line for path in RECIPE.glob("written/*.txt") for line in marks.lines_of(path)]
    tags = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN SCONJ SYM VERB X"
    assert {tag for line in lines for tag in marks.MARK.findall(line)} == set(tags.split())
    assert [line for line in lines if {"{", "}"} & set(marks.unmarked(line))] == []
    assert [line for line in lines if not gate.admits(line.split())] == []
