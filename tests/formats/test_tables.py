import csv
import datetime
import gzip
import io
import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from postagger import read_corpus, write_corpus
from postagger.basics.errors import InputError

ROWS = [
    {"id": "007", "Review": "Great café. NA is null"},
    {"id": "=2+2", "Review": 'He said "no",\nthen left'},
    {"id": "", "Review": ""},
    {"id": "a\tb\tc\nd", "Review": "12"},
    {"id": "-5", "Review": "None; it isn't"},
]
OPTIONS = {"text": "review", "keep": "id"}


def delimited(separator=",", **options):
    text = io.StringIO()
    writer = csv.DictWriter(text, ["id", "Review"], delimiter=separator, **options)
    writer.writeheader()
    writer.writerows(ROWS)
    return text.getvalue()


def workbook(rows):
    book, stored = openpyxl.Workbook(), io.BytesIO()
    for number, row in enumerate(rows, 1):
        for place, value in enumerate(row, 1):
            cell = book.active.cell(number, place, value)
            if isinstance(value, str):
                cell.data_type = "s"
    book.save(stored)
    return stored.getvalue()


SAVED = {
    "a.csv": delimited,
    "semicolons.csv": lambda: delimited(";"),
    "quoted.csv": lambda: "\ufeff" + delimited(quoting=csv.QUOTE_ALL, lineterminator="\n"),
    "title.csv": lambda: "Reviews of May,\n\n" + delimited() + "\n\n",
    "a.tsv": lambda: delimited("\t"),
    "no suffix": delimited,
    "a.csv.gz": lambda: gzip.compress(delimited().encode()),
    "a.jsonl": lambda: "".join(json.dumps(row) + "\n" for row in ROWS),
    "a.json": lambda: json.dumps(ROWS, indent=2),
    "a.parquet": lambda: pd.DataFrame(ROWS).to_parquet(),
    "a.xlsx": lambda: workbook([["May"], ["id", "Review"], *(row.values() for row in ROWS)]),
}


@pytest.fixture(scope="module")
def expected(tagger):
    """Built from the tokens of each cell alone."""
    sentences = [(at, x) for at, row in enumerate(ROWS) for x in tagger.tag_text(row["Review"])]
    return [
        [at, number, token.start, token.end, token.text, token.upos, token.xpos, ROWS[at]["id"]]
        for number, (at, sentence) in enumerate(sentences)
        for token in sentence
    ]


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize(("read_size", "jobs"), [(1 << 19, 1), (9, 2)])
def test_every_kind_of_table_gives_the_same_rows(
    saved, tagged, monkeypatch, expected, name, read_size, jobs
):
    monkeypatch.setattr("postagger.formats.pieces.READ_SIZE", read_size)
    path = saved(name, SAVED[name]())
    frame = pd.read_parquet(tagged(path, "out.parquet", columns="upos,xpos", jobs=jobs, **OPTIONS))
    assert set(frame.pop("file")) == {str(path)}
    assert frame.to_numpy().tolist() == expected


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "xlsx"])
def test_every_output_is_the_table_that_pandas_gets(saved, tagged, tagger, suffix):
    path = tagged(saved("a.csv", delimited()), f"out.{suffix}", text="review")
    frame = tagger.annotate([row["Review"] for row in ROWS]).to_pandas()
    as_text = {"keep_default_na": False, "dtype": {"word": str, "lemma": str}}
    if suffix == "parquet":
        found = pd.read_parquet(path)
    elif suffix == "xlsx":
        found = pd.read_excel(path, engine="openpyxl", **as_text)
    else:
        found = pd.read_csv(path, sep="," if suffix == "csv" else "\t", **as_text)
    pd.testing.assert_frame_equal(found.drop(columns="file"), frame)
    assert {"NA", "null", "None", '"'} <= set(frame["word"])


WORDS = ['"', "=1+1", "@SUM(A1)", "+1", "-2+3", "'=x", "-", "--", "=", "a,b", "a\tb", "a\nb", "'s"]


@pytest.mark.parametrize("suffix", ["csv", "tsv"])
def test_text_stays_text_and_reads_back(tmp_path, suffix):
    corpus, path = [(WORDS, ["-LRB-"] * len(WORDS)), (["b"], ["''"])], tmp_path / f"a.{suffix}"
    write_corpus(corpus, path)
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="," if suffix == "csv" else "\t", strict=True))
    assert [row["word"] for row in rows] == ['"', *(f"'{x}" for x in WORDS[1:6]), *WORDS[6:], "b"]
    assert list(read_corpus(path)) == corpus


def test_excel_gets_no_formula_link_or_markup(tmp_path):
    words = [*WORDS, "007", "https://example.org", "<r>a</r>", "{=A1}"]
    write_corpus([(words, ["X"] * len(words))], tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["E"][1:]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [
        (word, "s", None) for word in words
    ]


def test_too_many_rows_for_excel_leave_nothing(saved, tagged, tmp_path, monkeypatch):
    monkeypatch.setattr("postagger.formats.tables.excel.MOST_ROWS", 3)
    tagged(saved("a", "One two"), "fits.xlsx")
    with pytest.raises(InputError, match="holds 3 rows"):
        tagged(saved("a", "One two three"), "out.xlsx")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "fits.xlsx"]


def test_kept_columns_keep_their_types(saved, tagged, tmp_path):
    day = datetime.date(2020, 1, 2)
    table = pa.table(
        {"text": [3.5, None, 7], "n": pa.array([None, 1, 2], pa.int8()), "d": [day] * 3}
    )
    pq.write_table(table, tmp_path / "a.parquet")
    found = pq.read_table(tagged(tmp_path / "a.parquet", "b.parquet", keep=["n", "d"]))
    assert found["word"].to_pylist()[0] == "3.5"
    assert found.select(["n", "d"]) == table.take([0, 2]).select(["n", "d"])


def test_a_kept_column_whose_type_widens(saved, tagged, monkeypatch):
    monkeypatch.setattr("postagger.formats.pieces.READ_SIZE", 9)
    path = saved(
        "a.jsonl", "".join(json.dumps({"text": "a", "n": n}) + "\n" for n in (None, 5, 4.5))
    )
    assert pq.read_table(tagged(path, "b.parquet", keep="n"))["n"].to_pylist() == [None, 5, 4.5]


def test_conllu_and_json_lines_carry_the_kept_columns(saved, tagged):
    path = saved(
        "a.jsonl", '{"text": null, "n": 1}\n{"text": "Hi. Bye.", "n": "a\\nb", "sent_id": 4}'
    )
    lines = tagged(path, "b.conllu", keep="n,sent_id").read_text().splitlines()
    assert lines[:4] == ["# newdoc id = 1", "# n = a b", "# meta::sent_id = 4", "# newpar"]
    rows = list(map(json.loads, tagged(path, "b.jsonl", keep="n").open()))
    assert [(x["document"], x["n"], x["offsets"][0]) for x in rows] == [
        (1, "a\nb", [0, 2]),
        (1, "a\nb", [4, 7]),
    ]


def test_tab_separated_text_needs_no_quoting(saved, tagged):
    cells = ['"Great" phone', '"Never closed', "plain", 'ends so"', '"quoted, ""twice"""']
    path = saved("a.tsv", "n\ttext\tm\n" + "".join(f"1\t{cell}\t2\n" for cell in cells))
    frame = pd.read_parquet(tagged(path, "b.parquet"))
    found = frame.groupby("document")["word"].agg("".join).tolist()
    assert found == ['"Great"phone', '"Neverclosed', "plain", 'endsso"', 'quoted,"twice"']


@pytest.mark.parametrize("name", ["a.tsv", "a.csv", "a.xlsx"])
def test_a_table_with_no_header(saved, tagged, name):
    rows = [["", "Yes"], ["2", "No"], ["3", "Maybe"]]
    lines = "".join(("," if "csv" in name else "\t").join(row) + "\n" for row in rows)
    path = saved(name, workbook(rows) if "xlsx" in name else lines)
    frame = pd.read_parquet(tagged(path, "b.parquet", text="2", keep="1"))
    assert frame[["1", "word"]].fillna("").to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "id,review\n1,Hi\n", {}, "--text; it has 'id', 'review'"),
        ("a.csv", "kind,body\nimage,Hi\ntext,Bye\ntext,So\n", {}, "it has 'kind', 'body'"),
        ("a.csv", "id,review\n1,Hi\n", {"text": "reveiw"}, "Did you mean 'review'"),
        ("a.csv", "id,text\n1,Hi\n", {"keep": "idd"}, "Did you mean 'id'"),
        ("a.csv", "text,Text \n1,Hi\n", {"text": "TEXT"}, "2 columns are called"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,"Hi\n3,Bye\n', {}, "a.csv:4: a quote"),
        ("a.csv", 'id,text\n1,"Hi\n2,"Bye"\n', {}, "a.csv:2: a quote"),
        ("a.csv", "id,text\n1,a\n2,b\n3,c, d\n", {}, "a.csv:4: more cells"),
        ("a.csv", "word,text\n1,Hi\n", {"keep": "word"}, "its own column 'word'"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b"\n{"text": "c"}\n', {}, "a.jsonl:2: not JSON"),
        ("a.jsonl", '{"text": "a"}\n{"text": ["b"]}\n', {}, "a.jsonl:2: .* holds a list"),
        ("a.jsonl", '{"text": "a"}\n[1]\n', {}, "a.jsonl:2: a row must be"),
        ("a.json", '[\n{"text": "a"},\n{"text": b}\n]', {}, "a.json:3: not JSON"),
        ("a.json", '[{"text": "a"}', {}, "array is not closed"),
        ("a.json", '{"text": ' + "[" * 100_000, {}, "nested too deeply"),
        ("a.jsonl", '{"text": "\\ud83d"}', {}, "lone surrogate"),
        ("a.parquet", b"PAR1\x15 cut short", {}, "not a whole Parquet"),
        ("a.xlsx", b"PK\x03\x04 cut short", {}, "not a readable Excel"),
        ("a.txt", "Just prose.", {"text": "review"}, "this is read as text"),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_bad_tables(saved, tagged, tmp_path, name, content, options, message):
    with pytest.raises(InputError, match=message):
        tagged(saved(name, content), "out.parquet", **options)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_format_with_no_room_for_what_is_asked_refuses(saved, tagged):
    with pytest.raises(InputError, match="no room for --keep"):
        tagged(saved("a.csv", delimited()), "b.slash", **OPTIONS)
    assert tagged(saved("a", "Dogs"), "b", columns="xpos").read_text() == "Dogs/NNS\n"


def test_an_empty_table_gives_a_header(saved, tagged):
    written = tagged(saved("a.csv", "id,text\n"), "b.csv", keep="id", columns="upos").read_text()
    assert written == "file,document,sentence,start,end,word,upos,id\n"
    assert pd.read_parquet(tagged(saved("a.txt", ""), "b.parquet")).empty


def test_a_mixed_folder(saved, tagged, tmp_path):
    (tmp_path / "in").mkdir()
    paths = [saved(f"in/{name}", SAVED[name]()) for name in ("a.csv", "a.json")]
    paths.append(saved("in/b.txt", "Just prose"))
    names = sorted(path.name for path in tagged(tmp_path / "in", "out", text="review").iterdir())
    assert names == ["a.csv", "a.json.txt", "b.txt"]
    assert (tmp_path / "out/a.csv").read_text("utf-8").startswith("file,document,")
    frame = pd.read_parquet(tagged(paths, "all.parquet", **OPTIONS))
    assert frame.groupby("file")["document"].max().tolist() == [4, 4, 0]
    assert frame["sentence"].is_monotonic_increasing and frame["id"].isna().sum() == 2


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_a_binary_token_table_reads_back(tmp_path, saved, suffix):
    corpus = [([*WORDS, "007"], ["-LRB-"] * (len(WORDS) + 1)), (["NA"], ["''"])]
    write_corpus(corpus, tmp_path / f"b.{suffix}")
    assert list(read_corpus(tmp_path / f"b.{suffix}")) == corpus
    with pytest.raises(InputError, match="needs columns such as"):
        list(read_corpus(saved(f"a.{suffix}", SAVED[f"a.{suffix}"]())))


def test_a_token_table_is_a_corpus_with_its_kept_columns(saved, tagged, monkeypatch):
    monkeypatch.setattr("postagger.formats.word_rows.ROWS_AT_ONCE", 4)
    first = tagged(saved("a.csv", delimited()), "b.csv", **OPTIONS)
    frames = (pd.read_csv(path, dtype=str) for path in (first, tagged(first, "c.csv", keep="id")))
    pd.testing.assert_frame_equal(*(x[["sentence", "word", "upos", "id"]] for x in frames))
