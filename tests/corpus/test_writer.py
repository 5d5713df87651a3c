import gzip
import json
import random

import numpy as np
import pytest

from postagger.basics.errors import InputError
from postagger.corpus import read_corpus, write_corpus
from postagger.kernels.column import Column
from postagger.text.text import Text

FORMATS = ["pairs", "slash", "columns", "conllu", "jsonl"]
WORDS = ["a", "/", "_", "#", "1", "a/b", "x_y", '"', '"q"', "\\", "1/0.5", "é", "한", "{", "\u00a0"]
HARD_WORDS = [*WORDS, "a b", " a", "a\tb", "a\n", "", "\ufeffa", "\ud800", "\0", "\r", "\x0c"]
TAGSETS = [["NOUN", "X"], ["NN", ",", "#", "PRP$"], ["n_sg", "v"], ["S/NP", "0.5", "a b", '"t"']]


def random_corpus(chance, words):
    tags = chance.choice(TAGSETS)
    lengths = [chance.randint(1, 4) for _ in range(chance.randint(0, 3))] + [5]
    return [(chance.choices(words, k=n), chance.choices(tags, k=n)) for n in lengths]


@pytest.mark.parametrize("format", FORMATS)
def test_what_is_written_is_read_back_or_refused(tmp_path, format):
    chance, refusals, path = random.Random(0), 0, tmp_path / "corpus"
    for _ in range(200):
        corpus = random_corpus(chance, WORDS + chance.sample(HARD_WORDS, 2))
        words, tags = zip(*corpus, strict=True)
        flat = [tag for row in tags for tag in row]
        confidence = chance.choice([None, np.array([chance.random() for _ in flat])])
        tagged = Text.of(words).with_columns(tag=Column.of(Text.of(tags).words))
        try:
            write_corpus(tagged.replace(confidence=confidence), path, format)
        except InputError as error:
            assert "jsonl" in str(error)
            refusals += 1
        else:
            assert list(read_corpus(path)) == corpus, path.read_bytes()
    assert refusals == 0 if format == "jsonl" else 0 < refusals < 130


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.pairs", "Hi UH ! .\n\nNo DT\n"),
        ("a.txt", "Hi/UH !/.\n\nNo/DT\n"),
        ("a.columns", "Hi\tUH\n!\t.\n\nNo\tDT\n\n"),
        (
            "a.tsv",
            "document\tsentence\tstart\tend\tword\txpos\n0\t0\t0\t2\tHi\tUH\n"
            "0\t0\t3\t4\t!\t.\n0\t2\t5\t7\tNo\tDT\n",
        ),
        (
            "a.conllu",
            "# sent_id = 1\n# text = Hi !\n1\tHi\t_\t_\tUH\t_\t_\t_\t_\t_\n"
            "2\t!\t_\t_\t.\t_\t_\t_\t_\t_\n\n"
            "# sent_id = 2\n# text = No\n1\tNo\t_\t_\tDT\t_\t_\t_\t_\t_\n\n",
        ),
    ],
)
def test_exact_output(tmp_path, name, text):
    write_corpus([(["Hi", "!"], ["UH", "."]), ([], []), (["No"], ["DT"])], tmp_path / name)
    assert (tmp_path / name).read_text() == text


def test_compressed_json(tmp_path):
    write_corpus([(['"\\\n'], ["X"]), ([], [])], tmp_path / "a.jsonl.gz")
    lines = gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes()).splitlines()
    assert [*map(json.loads, lines)] == [
        {"words": ['"\\\n'], "tags": ["X"]},
        {"words": [], "tags": []},
    ]


@pytest.mark.parametrize("format", [*FORMATS, "csv", "tsv", "conllup", "underscore"])
def test_both_tags_survive_conversion(samples, tmp_path, format):
    corpus = read_corpus(samples / "sample.conllu", "both")
    write_corpus(corpus, tmp_path / "a", format)
    assert list(read_corpus(tmp_path / "a", "both")) == list(corpus)


def test_a_refusal_leaves_no_file(tmp_path):
    with pytest.raises(InputError, match=r"cannot hold the word 'Hà Nội'. Use --to conllu"):
        write_corpus([(["Hà Nội"], ["PROPN"])], tmp_path / "a", "slash")
    with pytest.raises(InputError, match="Sentence 1 has 2 words but 1 tags"):
        write_corpus([(["a", "b"], ["X"])], tmp_path / "a")
    assert not list(tmp_path.iterdir())


def test_never_over_its_input(tmp_path):
    (tmp_path / "a").write_text("a/X b/X")
    with pytest.raises(InputError, match="also an input"):
        write_corpus(read_corpus(tmp_path / "a"), tmp_path / "a")
