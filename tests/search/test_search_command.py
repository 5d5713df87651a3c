import os
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import postagger
from postagger.cli.main import cli
from postagger.formats import pieces
from postagger.search.concordance import concordance

REVIEWS = "rating,review\n10,Good food and good service.\n9,\n2,Bad service. Bad service!\n10,Yes\n"
# The model would give none of these tags.
CORPUS = "<s>\nred\tVVP\tread\nbooks\tJJ\tbook\n</s>\n<s>\nreads\tVVP\tread\n</s>\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mixed").mkdir()
    Path("mixed/a.txt").write_text("We saw a big dog in the café. Nothing.", "utf-8")
    Path("mixed/b.html").write_text("<p>A <i>small</i> cat and a big dog")
    Path("reviews.csv").write_text(REVIEWS)
    Path("corpus.vrt").write_text(CORPUS)


def search(*arguments, input=None):
    return CliRunner().invoke(cli, ["search", "-m", "english-hmm", *arguments], input=input)


def rows(result):
    assert result.exit_code == 0, result.output
    return [line.split() for line in result.stdout.splitlines()]


def test_a_concordance():
    assert search("ADJ NOUN", "mixed", "--context", "12").stdout.replace(os.sep, "/") == (
        "mixed/a.txt:0:9             We saw a  big dog               in the café\n"
        "mixed/b.html:0:2                   A  small cat             and a big\n"
        "mixed/b.html:0:18          cat and a  big dog\n"
    )


def test_wide_characters_stay_aligned_and_a_terminal_gets_colour():
    text = postagger.load("english-simple").annotate([["猫猫", "x"], ["e\u0301\ne", "x"]])
    wide, accented = concordance(text.search('"x"'), "f", 1, 6, False).decode().splitlines()
    assert wide.index("x") + 2 == accented.index("x") - 1
    assert "\ufdd3x\ufdd0" in concordance(text.search('"x"'), "f", 1, 6, True).decode()


def test_the_table_is_that_of_text_search_whatever_the_pieces(samples, monkeypatch):
    prose = (samples / "sample.txt").read_text("utf-8")
    expected = postagger.load("english-hmm").annotate(prose).search("ADJ* NOUN+").to_pandas()
    monkeypatch.setattr(pieces, "READ_SIZE", 100)
    rows(search("ADJ* NOUN+", str(samples / "sample.txt"), "-o", "out.parquet", "-j", "2"))
    assert len(expected) > 30
    assert pd.read_parquet("out.parquet")[expected.columns].equals(expected)


def test_counts_by_a_column():
    arguments = 'ADJ "service"', "reviews.csv", "--text", "review", "--count", "--by", "Rating"
    assert rows(search(*arguments))[1:] == [
        ["2", "Bad", "service", "2", "333333.3"],
        ["10", "good", "service", "1", "142857.1"],
        [],
        ["Rating", "matches", "words", "per", "million"],
        ["2", "2", "6", "333333.3"],
        ["9", "0", "0", "0.0"],
        ["10", "1", "7", "142857.1"],
    ]
    rows(search(*arguments, "-o", "out.csv"))
    assert pd.read_csv("out.csv").fillna("").values.tolist() == [
        [2, "Bad service", 2, 333333.33, 6],
        [9, "", 0, 0, 0],
        [10, "good service", 1, 142857.14, 7],
    ]


def test_counts_add_over_files_and_are_drawn():
    assert rows(search("ADJ NOUN", "mixed", "--top", "1"))[1:3] == [
        ["big", "dog", "2", "111111.1"],
        [],
    ]
    rows(search("ADJ NOUN", "mixed", "--by", "file", "--plot", "out.svg"))
    assert "b.html" in Path("out.svg").read_text()


def test_a_corpus_is_searched_with_its_own_tags(monkeypatch):
    monkeypatch.setattr(pieces, "READ_SIZE", 20)  # so that one piece has no JJ
    assert rows(search("VVP JJ?", "corpus.vrt", "--by", "lemma"))[1:3] == [
        ["read", "book", "1", "333333.3"],
        ["read", "1", "333333.3"],
    ]
    assert "Did you mean VVP" in search("VPP", "corpus.vrt").stderr


def test_a_tag_that_one_kind_of_input_lacks_is_reported(caplog):
    rows(search("NOUN", "mixed", "corpus.vrt", "-o", "out.csv"))
    assert pd.read_csv("out.csv")["match"].tolist() == ["dog", "café", "cat", "dog"]
    assert "corpus.vrt: Character 1" in caplog.text


def test_standard_input_and_no_matches():
    assert rows(search("NOUN", input="The dog")) == [["<stdin>:0:4", "The", "dog"]]
    assert rows(search("INTJ", input="The dog")) == rows(search("NOUN", input="")) == []
    assert rows(search("NOUN", "--count", "--plot", "out.png", input=""))[-1] == ["0", "0", "0.0"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["NUON", "mixed", "-o", "out.csv"], "Did you mean NOUN"),
        (['[feats="Number=Plural"]', "mixed"], "Did you mean Number=Plur"),
        (["[", "mixed"], "Character 2"),
        (["NOUN", "reviews.csv", "--text", "review", "--by", "ratings"], "Did you mean 'rating'"),
        (["NOUN", "mixed", "--by", "author"], "author"),
        (["NOUN", "mixed", "--by", "file,rating"], "either file or one column"),
        (["NOUN", "reviews.csv", "-o", "reviews.csv"], "also an input"),
        (["NOUN", "mixed", "-o", "out.conllu"], "cannot be written as conllu"),
        (["NOUN", "mixed", "--plot", "out.gif"], ".png"),
    ],
)
def test_refusals(arguments, message):
    result = search(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
    assert not list(Path().glob("out.*"))
