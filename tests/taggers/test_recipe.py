"""The parts of the English model's recipe that need no transformer."""

import importlib
import json
from pathlib import Path

import pytest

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


def test_the_written_text_is_well_marked_and_not_held_out(recipe):
    marks, gate = recipe("marks"), recipe("queues").Gate([RECIPE / "typed-dev.txt"])
    lines = [line for path in RECIPE.glob("written/*.txt") for line in marks.lines_of(path)]
    tags = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN SCONJ SYM VERB X"
    assert {tag for line in lines for tag in marks.MARK.findall(line)} == set(tags.split())
    assert [line for line in lines if {"{", "}"} & set(marks.unmarked(line))] == []
    assert [line for line in lines if not gate.admits(line.split())] == []
