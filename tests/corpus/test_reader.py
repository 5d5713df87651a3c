import bz2
import csv
import gzip
import io
import json
import sys

import pytest

from postagger.basics.errors import InputError
from postagger.corpus import read_corpus
from postagger.formats import pieces, word_rows

SENTENCES = [
    (["The", "and/or", "dog", "."], ["DET", "CCONJ", "NOUN", "PUNCT"]),
    (["#", "café", "_"], ["SYM", "NOUN", "SYM"]),
]


def row(number, word, upos="_", xpos="_"):
    return f"{number}\t{word}\t_\t{upos}\t{xpos}\t_\t_\t_\t_\t_\n"


CLEAN = {
    "pairs": "The DET and/or CCONJ dog NOUN . PUNCT\n# SYM café NOUN _ SYM\n",
    "slash": "The/DET and/or/CCONJ dog/NOUN ./PUNCT\n#/SYM café/NOUN _/SYM\n",
    "underscore": "The_DET and/or_CCONJ dog_NOUN ._PUNCT\n#_SYM café_NOUN __SYM\n",
    "columns": "The\tDET\nand/or\tCCONJ\ndog\tNOUN\n.\tPUNCT\n\n#\tSYM\ncafé\tNOUN\n_\tSYM\n\n",
    "spaced": "The DET\nand/or CCONJ\ndog NOUN\n. PUNCT\n\n# SYM\ncafé NOUN\n_ SYM\n\n",
    "conllu": "".join(
        "# text = x\n" + "".join(map(row, range(1, 9), *sentence)) + "\n" for sentence in SENTENCES
    ),
    "jsonl": "".join(json.dumps({"words": w, "tags": t}) + "\n" for w, t in SENTENCES),
}
SAVED = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "crcrlf": lambda text: text.replace("\n", "\r\r\n"),
    "trailing": lambda text: text.replace("\n", " \t \n"),
    "indented": lambda text: " " + text.replace("\n", "\n "),
    "blank lines": lambda text: "\n \n" + text.replace("\n\n", "\n\n  \n\n") + "\n\n",
    "no last newline": str.rstrip,
}


@pytest.fixture
def read(tmp_path):
    def read(content, *arguments, **options):
        path = tmp_path / "corpus"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_corpus(path, *arguments, **options))

    return read


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", CLEAN)
def test_every_format_however_it_is_saved_and_cut(read, monkeypatch, name, saved):
    assert read(SAVED[saved](CLEAN[name])) == SENTENCES
    monkeypatch.setattr(pieces, "READ_SIZE", 3)
    assert read(SAVED[saved](CLEAN[name])) == SENTENCES


@pytest.mark.parametrize(
    "text",
    [
        'word\ttag\nSo\tRB\n","\t","\n""""\t``\n',
        '"token"\t"POS"\n"So"\t"RB"\n","\t","\n""""\t"``"\n',
        'id\tform\tlemma\txpos\n1\tSo\tso\tRB\n2\t,\t,\t,\n3\t"\t"\t``\n',
        '1\tSo\tRB\n2\t,\t,\n3\t"\t``\n',
        'So\tso\tRB\n,\t,\t,\n"\t"\t``\n',
        'So RB B-ADVP\n, , O\n" `` O\n',
        'So RB B-ADVP O\n, , O O\n" `` O O\n',
        'So\tRB\t0.9000\t\t\n,\t,\t1.0000\t\t\n"\t``\t0.5000\t\t\n\t\t\t\t\n',
        'So\tRB\t,\t,\t"\t``\n',
    ],
)
def test_tables_as_other_tools_write_them(read, text):
    assert read(text) == [(["So", ",", '"'], ["RB", ",", "``"])]


def test_a_word_on_each_line_with_no_blank_line_is_in_doubt(read):
    with pytest.raises(InputError, match=r"--from columns.*--from pairs"):
        read("Yes INTJ\nNo INTJ\n")
    assert len(read("Yes INTJ\nNo INTJ\n", format="pairs")) == 2
    assert len(read("Yes INTJ\nNo INTJ\n", format="columns")) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a DET b NOUN\n\na DET b\n", ":3: 3 items"),
        ("a DET b NOUN\rc X\rd X\ra DET b\r", ":4: 3 items"),
        ("a DET b\n", ":1: 3 items"),
        ("a/DET b/NOUN\nc/DET d\n", ":2: 'd' is not word/TAG"),
        ("The/DET dog\n", ":1: 'dog' is not word/TAG"),
        ("a/DET b/\n", ":1: 'b/' is not word/TAG"),
        ("a\tDET\nb\nc\tX\n", ":2: 'b' has no tag"),
        ("a\tDET\n\tX\nc\tX\n", ":2: a tag with no word"),
        ("in IN\nNew York NNP\n\nto TO\n", ":2: 3 columns where other rows have 2"),
        ("[('a', 'DT'), ('b', 'NN')]\n", ":1: this is a printed Python list"),
        ('{"words": ["a"]}\n\n{"words": ["\\x"]}', ":3: not JSON"),
        ('{"words": ["a"]}\n{"words": ["a"], "tags": [""]}', ":2: a tag is empty"),
        (row(1, "a", "X") + "2\tb\t_\tX\n" + row(3, "c", "X"), ":2: 4 columns"),
        ("# text = a\n" + row(1, "a", "X").replace("\t", " "), ":2: 1 column,"),
        (row(1, "a", "X") + row(1, "b", "X"), ":2: word 1 stands where word 2"),
        (row(1, "a", "X") + row(2, "a", "X") + row("2-", "b"), ":3: '2-' is no ID"),
        (row(1, "a", ""), ":1: the UPOS column is empty"),
        ('{"words": ["a"], "tags": ["X"]}\n{"words": ["a"', ":2: not JSON"),
        ('{"words": ["a", "b"], "tags": ["X"]}', ":1: .* each of the 2 words"),
        ('{"words": "a b", "tags": ["X"]}', ":1: .* a list of strings"),
        ('{"words": ' + "[" * 100_000, ":1: not JSON"),
        (b"a DET\ncaf\xe9 NOUN\n", r":2: byte 9 \(0xe9\) is not utf-8.*--encoding"),
        (b"a DET b X\xc3", r":1: byte 9 \(0xc3\)"),
        ("a DET".encode("utf-16-le"), ":1: .*binary"),
        ("", ": the corpus is empty"),
        ("\ufeff \n\n", ": the corpus is empty"),
        ("# sent_id = 1\n", ": the corpus is empty"),
    ],
    ids=lambda value: repr(value)[:30],
)
@pytest.mark.parametrize("read_size", [4, 1 << 20])
def test_bad_input_is_named_with_its_line(read, monkeypatch, content, message, read_size):
    monkeypatch.setattr(pieces, "READ_SIZE", read_size)
    with pytest.raises(InputError, match=f"corpus{message}"):
        read(content)


def test_a_sentence_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(pieces, "READ_SIZE", 100)
    monkeypatch.setattr(pieces, "LONGEST_PIECE", 1000)
    with pytest.raises(InputError, match="corpus:2: no sentence ends"):
        read("a X b Y\n" + "a X " * 1000)


@pytest.mark.parametrize(
    ("tagset", "tags"),
    [
        (None, ["AUX", "PART"]),
        ("penn", ["MD", "RB"]),
        ("both", ["AUX|MD", "PART|RB"]),
        ("universal", ["VERB", "ADV"]),
    ],
)
def test_tagsets(read, tagset, tags):
    text = row("1-2", "can't") + row(1, "ca", "AUX", "MD") + row(2, "n't", "PART", "RB")
    assert read(text + row("2.1", "go", "VERB"), tagset) == [(["ca", "n't"], tags)]
    if tagset:
        assert read("ca/AUX|MD n't/PART|RB", tagset) == [(["ca", "n't"], tags)]


def test_conllu_with_one_tag_column(read):
    assert read(row(1, "Hà Nội", xpos="Np"))[0] == (["Hà Nội"], ["Np"])
    assert read(row(1, "a", xpos="Np"), "upos")[0].tags == ["_"]
    assert read(row(1, "a", "PROPN"), "universal")[0].tags == ["NOUN"]


def test_records(tmp_path):
    path = tmp_path / "a.conllu"
    path.write_text(
        "# newdoc id = d\n# text = I can't\n"
        + (row(1, "I") + row("2-3", "can't") + row(2, "ca") + row(3, "n't"))
        + f"\n{row(1, 'No')}\n# newpar\n# text = a = b\n"
        + f"{row('1-2', 'ab')}{row(1, 'a')}{row(2, 'b')}"
    )
    assert [record[2:] for record in read_corpus(path).records()] == [
        (str(path), 3, "I can't", True, True, ((1, 3, "can't"),)),
        (str(path), 8, None, False, False, ()),
        (str(path), 13, "a = b", False, True, ((0, 2, "ab"),)),
    ]


def test_folders_lists_and_gzip(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "a.txt").write_text(CLEAN["pairs"], "utf-8")
    (tmp_path / "b" / "c.gz").write_bytes(gzip.compress(CLEAN["conllu"].encode()))
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    corpus = read_corpus([tmp_path, str(tmp_path / "a.txt")])
    assert list(corpus) == list(corpus) == SENTENCES * 3
    assert corpus.name == f"{tmp_path.name}, a.txt"


def test_a_cut_gzip_file_and_a_missing_one(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(CLEAN["pairs"].encode())[:-9])
    with pytest.raises(InputError, match=r"a\.gz: not a whole gzip file"):
        list(read_corpus(tmp_path / "a.gz"))
    with pytest.raises(FileNotFoundError):
        read_corpus(tmp_path / "absent")


def test_standard_input_can_be_iterated_again(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN["slash"].encode())))
    corpus = read_corpus("-")
    assert list(corpus) == list(corpus) == SENTENCES


def test_encodings(read):
    for encoding in ("utf-16", "cp1252"):
        assert read(CLEAN["slash"].encode(encoding), encoding=encoding) == SENTENCES
    with pytest.raises(InputError, match="no text encoding 'zip'"):
        read("", encoding="zip")


def test_real_corpora_agree_with_plain_splitting(shared):
    brown = shared / "corpora/brown/bc.dev"
    items = [line.split() for line in brown.read_text().splitlines()]
    assert list(read_corpus(brown)) == [(line[::2], line[1::2]) for line in items]
    treebank = shared / "corpora/vi_vtb/vi_vtb-ud-dev.conllu"
    rows = [line.split("\t") for line in treebank.read_text("utf-8").split("\n")]
    found = [pair for sentence in read_corpus(treebank) for pair in zip(*sentence, strict=True)]
    assert found == [(fields[1], fields[3]) for fields in rows if fields[0].isdigit()]


def test_tags_may_come_first(read):
    assert read("DT\tThe\nNN\tdog\nVBD\tran\n") == [(["The", "dog", "ran"], ["DT", "NN", "VBD"])]
    assert read("tag\tword\nn\tdog\n") == [(["dog"], ["n"])]


TWO = [(["Jo", "'s", ","], ["NNP", "POS", ","]), (["Go", '"'], ["VB", "''"])]
ROWS = [(at, *row) for at, x in enumerate(TWO, 1) for row in zip(range(1, 4), *x, strict=False)]
PLAIN = [row[2:] for row in ROWS]
TABLES = {
    "numbered sentences": [["sentence_id", "word", "POS"]] + [[s, w, t] for s, _, w, t in ROWS],
    "named in the first row": [["Sentence #", "Word", "POS", "Tag"]]
    + [[f"Sentence: {s}" * (n == 1), w, t, "O"] for s, n, w, t in ROWS],
    "numbered words": [["id", "form", "xpos"]] + [row[1:] for row in ROWS],
    "from pandas": [["", "sent", "label", "token", "pos", "dep", "head"]]
    + [[at, s, "O", w, t, "x", 0] for at, (s, _, w, t) in enumerate(ROWS)],
    "no headings": [[f"s{s}", w, t] for s, _, w, t in ROWS],
    "no headings, both numbers": ROWS,
    "a title": [["Made", "today"], ["word", "tag"], *PLAIN[:3], ["", ""], *PLAIN[3:]],
    "two joined": [["word", "tag"], *PLAIN[:3], [], ["word", "tag"], *PLAIN[3:]],
    "an empty first column": [["", *row] for row in [*PLAIN[:3], [""], *PLAIN[3:]]],
}


@pytest.mark.parametrize("dialect", [("\t", 0), (",", 0), (";", 0), (",", csv.QUOTE_ALL)], ids=str)
@pytest.mark.parametrize("table", TABLES)
def test_tables_as_spreadsheets_save_them(read, monkeypatch, table, dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=dialect[0], quoting=dialect[1]).writerows(TABLES[table])
    assert read(text.getvalue()) == TWO
    monkeypatch.setattr(pieces, "READ_SIZE", 3)
    monkeypatch.setattr(word_rows, "ROWS_AT_ONCE", 1)
    assert read(text.getvalue()) == TWO


def test_a_table_with_both_kinds_of_tag(read):
    text = "text\tlemma\tpos\ttag\nDogs\tdog\tNOUN\tNNS\n"
    tags = [read(text, tagset)[0].tags[0] for tagset in (None, "penn", "both")]
    assert tags == ["NOUN", "NNS", "NOUN|NNS"]


def test_numbers_and_document_marks_are_no_words(read):
    assert read("1\ta\tart\n2\tdog\tn\n3\tran\tv\n") == [(["a", "dog", "ran"], ["art", "n", "v"])]
    conll_2003 = "-DOCSTART- -X- -X- O\n\nEU NNP B-NP B-ORG\nsays VBZ B-VP O\n\nIt PRP B-NP O\n"
    assert read(conll_2003) == [(["EU", "says"], ["NNP", "VBZ"]), (["It"], ["PRP"])]


def test_prose_is_not_taken_for_pairs(read, samples):
    words = (samples / "sample.txt").read_text("utf-8").split()
    with pytest.raises(InputError, match="looks like text with no tags"):
        read(" ".join(words[:400]))


def test_json_lines_agree_with_the_json_module(read):
    lines = [
        r'{"id": 10, "tags" : ["A", "\u00e9"], "x": {"words": ["no"]}, "words": ["\"", "a\\"]}',
        r'{"id": 7.5e3, "tags" : ["B", "C"], "x": {"words": ["no"]}, "w\u006frds": [":", "1"]}',
        r'{"words": ["first"], "%s": NaN, "words": ["\ud83d\ude00", "", "\ud800"]}',
        '{"words"\r: [], "tags": []}',
    ]
    expected = [(x["words"], x.get("tags", ["_"] * 3)) for x in map(json.loads, lines)]
    assert read("\n".join(lines)) == expected


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"PK\x03\x04", "a Word, Excel or zip"),
        (b"%PDF-1.4\n1 0 obj", "a PDF"),
        (b"{\\rtf1 a X}", "rich text"),
        (gzip.compress(b"a X"), "compressed by gzip"),
        (bz2.compress(b"a X"), "compressed"),
        (b"postagger model\n\x01\0", "a model"),
    ],
    ids=lambda value: repr(value)[:8],
)
def test_what_is_not_text_is_named(read, content, kind):
    with pytest.raises(InputError, match=f"corpus: this is {kind}"):
        read(content, encoding="latin-1")


def test_a_named_corpus_ignores_the_options_for_other_files(tmp_path, monkeypatch):
    (tmp_path / "en_gum").mkdir()
    (tmp_path / "en_gum/en_gum-ud-dev.conllu").write_text(CLEAN["conllu"], "utf-8")
    (tmp_path / "own").write_text(CLEAN["pairs"], "cp1252")
    monkeypatch.setenv("POSTAGGER_CORPORA", str(tmp_path))
    corpus = read_corpus(["gum:dev", tmp_path / "own"], format="pairs", encoding="cp1252")
    assert list(corpus) == SENTENCES * 2


@pytest.mark.parametrize("given", [None, io.StringIO("a/X")])
def test_only_paths_are_read(given):
    with pytest.raises(TypeError, match="Expected a path"):
        read_corpus(given)


def test_a_first_line_longer_than_the_sample(read):
    sentence = {"words": ["a"] * 10_000, "tags": ["X"] * 10_000}
    assert read(json.dumps(sentence, separators=",:")) == [tuple(sentence.values())]
