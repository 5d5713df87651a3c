import contextlib

import click
import pytest
from click.testing import CliRunner

import postagger
from postagger.cli.main import cli


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def test_train_then_info(samples, tmp_path):
    corpus, model = samples / "sample.conllu", tmp_path / "my.model"
    options = ["--tagger", "hmm", "--tagset", "both", "--order", 1, "--credit", "Mine, CC0"]
    trained = run("train", corpus, "-o", model, *options)
    assert "hmm tagger" in trained.stderr
    in_python = postagger.train(
        postagger.read_corpus(corpus, "both"), "hmm", order=1, credit="Mine, CC0"
    )
    assert model.read_bytes() == in_python.to_bytes()
    words = sum(len(words) for words, _ in postagger.read_corpus(corpus))
    for fact in ("hmm tagger", "order 1", "both", f"{words:,} words", "Mine, CC0", " NNP "):
        assert fact in run("info", model).stdout


@pytest.mark.parametrize("kind", [["--tagger", "hmm"], ["--epochs", 8]])
def test_dev_sentences_that_training_has_are_left_out(tmp_path, caplog, kind):
    (tmp_path / "train").write_text("the DET dog's NOUN\n" * 20 + "a DET cat NOUN\n")
    (tmp_path / "dev").write_text("the DET dog’s NOUN\na DET cat NOUN\nthe DET cat VERB\n")
    command = ["train", tmp_path / "train", "-o", tmp_path / "my.model", *kind, "--dev"]
    said = run(*command, tmp_path / "dev").stderr
    assert caplog.text.count("Left out of the dev set: 2 of its 3 sentences") == 1
    assert "50.00% of upos tags right" in said
    refused = run(*command, tmp_path / "train")
    assert refused.exit_code == 1
    assert "Every sentence of the dev corpus is also in the training corpus" in refused.stderr


@pytest.mark.parametrize("model", ["english", "english-hmm", "english-simple"])
def test_the_bundled_models_give_their_credit(model):
    described = run("info", model).stdout
    assert "English-EWT" in described
    assert "CC BY-SA 4.0" in described


@pytest.mark.parametrize(
    "content, message",
    [
        ("", "corpus.txt"),
        ("a DET dog NOUN\nthe DET cat\n", "corpus.txt:2"),
        ("a DET\n\nthe DET cat _\n", "corpus.txt:3: the word 'cat' has no tag"),
    ],
)
def test_a_bad_corpus_is_one_line_and_no_model(tmp_path, content, message):
    (tmp_path / "corpus.txt").write_text(content)
    result = run("train", tmp_path / "corpus.txt", "--from", "pairs", "-o", tmp_path / "my.model")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["corpus.txt"]


def test_a_corpus_is_never_written_over(tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("a DET dog NOUN\n")
    for source in (corpus, tmp_path):
        assert "also an input" in run("train", source, "-o", corpus).stderr
    assert corpus.read_text() == "a DET dog NOUN\n"


def test_an_option_of_another_tagger_is_refused(samples, tmp_path):
    result = run("train", samples / "sample.conllu", "-o", tmp_path / "my.model", "--order", 1)
    assert "--order is an option of --tagger hmm" in result.stderr


def test_every_help_has_an_example():
    def commands(command, path):
        yield path
        for name in command.list_commands(None) if isinstance(command, click.Group) else ():
            yield from commands(command.get_command(None, name), [*path, name])

    for path in commands(cli, []):
        assert "Example" in run(*path, "--help").stdout, path


@pytest.mark.parametrize("name", ["-", "english"])
def test_a_model_is_not_saved_under_a_name_that_means_another_thing(samples, tmp_path, name):
    with contextlib.chdir(tmp_path):
        result = run("train", samples / "sample.conllu", "--tagger", "simple", "-o", name)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])


def test_a_bad_dev_corpus_does_not_cost_the_model(samples, tmp_path):
    (tmp_path / "dev").write_text("Der/ART Hund/NN bellt/VVFIN ./$.\n")
    options = ["--tagger", "simple", "--dev", tmp_path / "dev", "-o", tmp_path / "my.model"]
    assert "tagsets differ" in run("train", samples / "sample.conllu", *options).stderr
    assert postagger.load(tmp_path / "my.model").kind == "simple"
