import json
import os
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

import postagger
from postagger.cli.main import cli


@pytest.fixture
def gold(samples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copy(samples / "sample.conllu", "gold.conllu")


def run(line, **options):
    return CliRunner().invoke(cli, ["evaluate", *line.split()], catch_exceptions=False, **options)


def test_several_taggers_share_one_table(gold):
    done = run(f"{gold} -m english-hmm --folds 2 --tagger simple --tagger hmm --order 1 --show 1")
    rows = [line.split()[:2] for line in done.stdout.splitlines()]
    report = postagger.evaluate("english-hmm", gold, folds=2, kinds=["simple", "hmm"], order=1)
    first = rows.index(["Tagger", "Words"]) + 1
    assert rows[first : first + 3] == [
        [x.name, f"{100 * x.word_accuracy:.2f}"] for x in report.scores
    ]
    assert "under english-hmm  under simple  under hmm" in done.stdout


def test_json_and_html_together(gold, tmp_path):
    done = run(f"{gold} --train {gold} --tagger simple --tagset penn --json --html out.html")
    report = json.loads(done.stdout)
    assert (report["tagset"], report["sentences"]) == ("xpos", 200)
    assert (
        f"{100 * report['taggers'][0]['word_accuracy']:.2f}" in (tmp_path / "out.html").read_text()
    )
    assert done.stderr.startswith("Warning: 100% of the test corpus")


@pytest.mark.parametrize(
    ("least", "status"), [("57", 0), ("0.57", 0), ("57.1", 1), ("0.571", 1), ("nan", 1)]
)
def test_fail_under(tmp_path, monkeypatch, least, status):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold").write_text("a/NOUN\n" * 100)
    (tmp_path / "given").write_text("a/NOUN\n" * 57 + "a/VERB\n" * 43)
    done = run(f"gold --predictions gold --predictions given --fail-under {least}")
    assert done.exit_code == status
    assert ("given scores 57.000%" in done.stderr) == bool(status)


def test_standard_input(gold):
    done = run("- -m english-hmm --json", input="the/DT dog/NN barked/VBD ./.\n")
    assert json.loads(done.stdout)["taggers"][0]["word_accuracy"] == 1


def test_a_pipe_is_read_in_the_column_that_the_model_has(gold, tmp_path):
    postagger.train(postagger.read_corpus(gold, "xpos"), "simple").save("penn.model")
    done = run("- -m penn.model --json", input=(tmp_path / gold).read_bytes())
    assert json.loads(done.stdout)["tagset"] == "xpos"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("empty -m english-hmm", "empty"),
        ("missing -m english-hmm", "missing: No such file"),
        ("german -m english-hmm --html out.html", "The tagsets differ: german has ART"),
        ("gold.conllu -m english-hmm --html gold.conllu", "also an input"),
        ("gold.conllu -m english-hmm --html nowhere/out.html", "no folder"),
        ("gold.conllu --predictions empty", "empty"),
    ],
)
def test_bad_input_is_one_line(gold, tmp_path, line, message):
    (tmp_path / "empty").write_text("\n")
    (tmp_path / "german").write_text("Der/ART Hund/NN bellt/VVFIN ./$.\n")
    done = run(line)
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr
    assert not (tmp_path / "out.html").exists()


def test_a_second_file_is_not_guessed_at(gold):
    assert "with --predictions" in run(f"{gold} {gold}").stderr


def test_any_script_reaches_a_pipe_of_any_encoding(tmp_path):
    (tmp_path / "gold").write_text("한/NOUN 글/VERB\n", "utf-8")
    command = [sys.executable, "-m", "postagger", "evaluate", "gold", "--predictions", "gold"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    shown = subprocess.check_output([*command, "--show", "1"], cwd=tmp_path, env=environment)
    assert "한" in shown.decode()
