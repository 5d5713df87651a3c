import pytest
from click.testing import CliRunner

import postagger
from postagger.cli.main import cli


def run(*arguments):
    return CliRunner().invoke(cli, ["corpus", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("format", ["pairs", "slash", "columns", "conllu", "jsonl"])
def test_convert_keeps_words_and_tags(samples, tmp_path, format):
    source, target = samples / "sample.conllu", tmp_path / "out"
    assert run("convert", source, "--to", format, "--tagset", "penn", "-o", target).exit_code == 0
    assert list(postagger.read_corpus(target, format=format)) == list(
        postagger.read_corpus(source, "xpos")
    )


def test_conllu_keeps_both_columns(samples, tmp_path):
    source, target = samples / "sample.conllu", tmp_path / "out.conllu.gz"
    run("convert", source, "-o", target)
    assert list(postagger.read_corpus(target, "both")) == list(
        postagger.read_corpus(source, "both")
    )
    assert "also an input" in run("convert", target, "-o", target).stderr
