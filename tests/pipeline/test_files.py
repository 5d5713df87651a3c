import gzip
import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import postagger
from postagger import read_corpus, tag_files
from postagger.basics.errors import InputError
from postagger.formats import pieces
from postagger.pipeline.files import run
from postagger.pipeline.jobs import job_count
from postagger.pipeline.plan import plan
from postagger.pipeline.steps import Pipeline

FORMATS = ["pairs", "slash", "columns", "conllu", "jsonl", "csv", "tsv"]
AWKWARD = (
    '\n\nCafé “naïve” 👍🏽 and/or a_b #1 \\ _so_ it’s "3/4"\u00a0km.\r\n\r\nNo end\ufeff \ufeffhere'
)


@pytest.fixture(scope="module")
def tagger():
    return postagger.load("english-hmm")


@pytest.fixture(scope="module")
def text(samples):
    return (samples / "sample.txt").read_text("utf-8") + AWKWARD


@pytest.fixture
def tagged(tmp_path, tagger):
    def tagged(content, tagger=tagger, **options):
        (tmp_path / "in").write_bytes(content if isinstance(content, bytes) else content.encode())
        tag_files(tmp_path / "in", tmp_path / "out", tagger, **options)
        return (tmp_path / "out").read_bytes().decode()

    return tagged


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize("confidence", [False, True])
@pytest.mark.parametrize("format", FORMATS)
def test_any_jobs_and_cuts_give_what_tag_text_gives(
    tagged, tagger, text, tmp_path, monkeypatch, format, confidence
):
    whole = tagged(text, target_format=format, confidence=confidence, jobs=1)
    assert list(read_corpus(tmp_path / "out")) == [
        ([token.text for token in tokens], [token.tag for token in tokens])
        for tokens in tagger.tag_text(text)
    ]
    monkeypatch.setattr(pieces, "READ_SIZE", 301)
    for jobs in (1, 3):
        assert tagged(text, target_format=format, confidence=confidence, jobs=jobs) == whole


def test_offsets_and_confidence(tagged, tagger, text):
    lines = tagged(text, target_format="jsonl", confidence=True).split("\n")[:-1]
    sentences = list(map(json.loads, lines))
    for sentence in sentences:
        assert [text[start:end] for start, end in sentence["offsets"]] == sentence["words"]
    first = sentences[0]
    rows = zip(tagger.probabilities(first["words"]), first["tags"], strict=True)
    assert first["confidence"] == pytest.approx([row[tag] for row, tag in rows], abs=1e-4)


def test_conllu_from_text(tagged):
    options = {"target_format": "conllu", "columns": "upos,xpos"}
    assert tagged("I can't\ncome. Go\n\nThe dog's?", **options).split("\n\n") == [
        "# newdoc\n# newpar\n# sent_id = 1\n# text = I can't come.\n"
        "1\tI\t_\tPRON\tPRP\t_\t_\t_\t_\t_\n"
        "2-3\tcan't\t_\t_\t_\t_\t_\t_\t_\t_\n"
        "2\tca\t_\tAUX\tMD\t_\t_\t_\t_\t_\n"
        "3\tn't\t_\tPART\tRB\t_\t_\t_\t_\t_\n"
        "4\tcome\t_\tVERB\tVB\t_\t_\t_\t_\tSpaceAfter=No\n"
        "5\t.\t_\tPUNCT\t.\t_\t_\t_\t_\t_",
        "# sent_id = 2\n# text = Go\n1\tGo\t_\tVERB\tVB\t_\t_\t_\t_\t_",
        "# newpar\n# sent_id = 3\n# text = The dog's?\n"
        "1\tThe\t_\tDET\tDT\t_\t_\t_\t_\t_\n"
        "2-3\tdog's\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No\n"
        "2\tdog\t_\tNOUN\tNN\t_\t_\t_\t_\t_\n"
        "3\t's\t_\tPART\tPOS\t_\t_\t_\t_\t_\n"
        "4\t?\t_\tPUNCT\t.\t_\t_\t_\t_\t_",
        "",
    ]


def test_conllu_passes_the_official_validator(tagged, text, tmp_path):
    validator = Path(sys.executable).with_name("udvalidate")
    if not validator.exists():
        pytest.skip("needs udtools")
    tagged(text, target_format="conllu", confidence=True)
    command = [validator, "--lang", "en", "--level", "1", tmp_path / "out"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


TREEBANK = (
    "# sent_id = a\n# text = I can't\n"
    "1\tI\tI\t{}\t{}\tCase=Nom\t2\tnsubj\t_\t{}\n"
    "2-3\tcan't\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "2\tca\tcan\t{}\t{}\t_\t0\troot\t_\t{}\n"
    "2.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t0:root\t_\n"
    "3\tn't\tnot\t{}\t{}\t_\t2\tadvmod\t_\t{}\n\n"
)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_retagging_changes_only_the_tag_columns(tagged, line_end):
    before = TREEBANK.format("X", "FW", "_", "_", "_", "A=b", "X", "_", "_")
    after = TREEBANK.format("PRON", "PRP", "_", "AUX", "MD", "A=b", "PART", "RB", "_")
    before, after = before.replace("\n", line_end), after.replace("\n", line_end)
    assert tagged(before * 2) == tagged((before * 2).rstrip()) == after * 2


def test_retagging_keeps_a_column_that_the_model_lacks(tagged):
    upos_only = postagger.train([(["I", "ca", "n't"], ["PRON", "AUX", "PART"])] * 9, "hmm")
    before = TREEBANK.format("X", "a", "_", "X", "b", "_", "X", "c", "_")
    after = TREEBANK.format("PRON", "a", "_", "AUX", "b", "_", "PART", "c", "_")
    assert tagged(before, upos_only) == after


def test_retagging_replaces_an_old_confidence(tagged):
    miscs = ["Confidence=0.1", "A=b|Confidence=0.1|C=d", "MyConfidence=2|Confidence=0"]
    before = TREEBANK.format(*(field for misc in miscs for field in ("_", "_", misc)))
    rows = [line.split("\t") for line in tagged(before, confidence=True).splitlines()]
    found = [row[-1].rpartition("=") for row in rows if row[0].isdigit()]
    assert [kept for kept, _, _ in found] == [
        "Confidence",
        "A=b|C=d|Confidence",
        "MyConfidence=2|Confidence",
    ]
    assert all(float(value) > 0.9 for _, _, value in found)


@pytest.mark.parametrize(
    ("content", "format", "words"),
    [
        ("It is\nso. Go.", None, ["It is so .", "Go ."]),
        ("It is\nso. Go.", "lines", ["It is", "so . Go ."]),
        ("It is\nso. Go.", "tokens", ["It is", "so. Go."]),
        ("The/DT dog/NN ran/VBD", None, ["The dog ran"]),
        ("The DET dog NOUN ran VERB", None, ["The dog ran"]),
        ("The\tDT\ndog\tNN\nran\tVBD", None, ["The dog ran"]),
        ("The a dog b", "pairs", ["The dog"]),
        ("LOG IN", None, ["LOG IN"]),
        ('{"words": ["a.", "b"]}', None, ["a. b"]),
        ("\ufeffHi\r\nthere", None, ["Hi there"]),
        ("", None, []),
        (" \n\n", None, []),
    ],
)
def test_inputs(tagged, content, format, words):
    lines = tagged(content, source_format=format, target_format="pairs").splitlines()
    assert [" ".join(line.split()[::2]) for line in lines] == words


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("ending", "message"),
    [
        (b"caf\xe9 ", r"in:201: byte 1003 \(0xe9\).*--encoding"),
        (b"\0", "in:201: .*binary"),
        (b"a" * 1_100_000, r"in:\d+: .*without whitespace"),
    ],
    ids=["encoding", "binary", "no whitespace"],
)
def test_bad_input_leaves_no_output(tagged, tmp_path, monkeypatch, jobs, ending, message):
    monkeypatch.setattr(pieces, "READ_SIZE", max(200, len(ending) // 9))
    with pytest.raises(InputError, match=message):
        tagged(b"Hi there\n\n" * 100 + ending, jobs=jobs)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.parametrize("jobs", [1, 4])
def test_the_first_fault_is_reported_whichever_job_meets_it(tagged, monkeypatch, jobs):
    monkeypatch.setattr(pieces, "READ_SIZE", 8)
    with pytest.raises(InputError, match="in:4: 3 items"):
        tagged(b"a X b Y\n" * 3 + b"a X bbb\n" * 2 + b"\xff", source_format="pairs", jobs=jobs)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_keeps_its_shape_and_outlives_bad_files(tmp_path, tagger, jobs):
    folder = tmp_path / "in"
    (folder / "b").mkdir(parents=True)
    (folder / "a.txt").write_bytes(b"\xff")
    (folder / "b" / "c.txt.gz").write_bytes(gzip.compress(b"The dog"))
    (folder / "b" / "link").symlink_to("absent")
    (folder / "d.txt").write_text("The cat")
    (folder / "e").touch()
    with pytest.raises(InputError, match=r"a\.txt:1: byte 0 .*\n.*link: No such file[^\n]*$"):
        tag_files(folder, tmp_path / "out", tagger, jobs=jobs)
    found = tree(tmp_path / "out")
    assert gzip.decompress(found.pop("b/c.txt.gz")) == b"The/DET dog/NOUN\n"
    assert found == {"d.txt": b"The/DET cat/NOUN\n", "e": b""}


def test_several_files_to_one_number_their_sentences_on(tmp_path, tagger):
    (tmp_path / "a").write_text("It is. So it is")
    tag_files([tmp_path / "a"] * 2, tmp_path / "out.conllu", tagger)
    lines = (tmp_path / "out.conllu").read_text().splitlines()
    assert [line[-1] for line in lines if "sent_id" in line] == list("1234")


def test_never_over_an_input(tmp_path, tagger):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "x").write_text("Keep me")
    (tmp_path / "link").hardlink_to(tmp_path / "a/x")
    before = tree(tmp_path)
    for paths, output in [("a/x", "a/x"), ("a/x", "link"), ("a", "a"), ("a/x", "b/../a")]:
        with pytest.raises(InputError, match="also an input"):
            tag_files(tmp_path / paths, tmp_path / output, tagger)
    with pytest.raises(InputError, match=r"both .* would be written here"):
        tag_files([tmp_path / "a/x", tmp_path / "b/x"], f"{tmp_path}/c/", tagger)
    assert tree(tmp_path) == before


def test_a_used_pipeline_pickles(tagger, samples, tmp_path):
    pipeline = Pipeline(tagger, "lines", confidence=True)
    run(pipeline, plan([str(samples / "sample.txt")], str(tmp_path / "out")), jobs=1)
    copy = pickle.loads(pickle.dumps(pipeline))
    assert (copy.source_format, copy.confidence) == ("lines", True)
    assert pickle.dumps(copy) == pickle.dumps(pipeline)


def test_many_texts_at_once(tagger, text):
    texts = ["", *text.split(". "), " ", "_a", "b_", "\ud800", "a\r", ""]
    assert tagger.annotate(texts).by_document() == [tagger.tag_text(text) for text in texts]


def test_jobs_are_bounded_by_the_cores_and_by_default_by_memory(monkeypatch):
    monkeypatch.setattr("postagger.pipeline.jobs._cores", lambda: 64)
    assert [job_count(jobs) for jobs in (None, 1, 9, 100_000)] == [4, 1, 9, 128]


def test_the_default_jobs_heed_a_limit_on_the_processors():
    code = "from postagger.pipeline.jobs import job_count; print(job_count(None))"
    limited = os.environ | {"LOKY_MAX_CPU_COUNT": "1"}  # joblib takes it as it takes a quota
    assert subprocess.check_output([sys.executable, "-c", code], env=limited).strip() == b"1"


@pytest.mark.parametrize("format", ["conllu", "jsonl", "csv"])
def test_short_files_tagged_together_come_out_as_each_does_alone(tmp_path, tagger, text, format):
    (tmp_path / "in").mkdir()
    contents = ["", " ", "a" * 1_000_001, *text.split("e "), "Don't\r", "<p>It's</p><p>so"]
    for number, content in enumerate(contents):
        suffix = ".html" if content.startswith("<") else ""
        (tmp_path / f"in/{number}{suffix}").write_text(content, "utf-8")
    options = {"target_format": format, "confidence": True}
    with pytest.raises(InputError, match=r"in/2:.* without whitespace[^\n]*$"):
        tag_files(tmp_path / "in", tmp_path / "out", tagger, jobs=2, **options)
    found = {name.partition(".")[0]: content for name, content in tree(tmp_path / "out").items()}
    for path in sorted((tmp_path / "in").iterdir())[::3]:
        if path.name != "2":
            tag_files(path, tmp_path / "alone", tagger, **options)
            assert found[path.stem] == (tmp_path / "alone").read_bytes()
    assert len(found) == len(contents) - 1

    (tmp_path / "in/2").unlink()
    tag_files(tmp_path / "in", tmp_path / "out2", tagger, target_format="slash")
    tag_files(sorted((tmp_path / "in").iterdir()), tmp_path / "all", tagger)
    apart = b"".join(content for _, content in sorted(tree(tmp_path / "out2").items()))
    assert (tmp_path / "all").read_bytes() == apart


@pytest.mark.parametrize("name", ["all.csv", "all.conllu.gz", "all.txt"])
def test_a_folder_goes_to_one_file_if_the_name_is_that_of_a_file(tmp_path, tagger, name):
    folder, output = tmp_path / "in", tmp_path / name
    (folder / "deep").mkdir(parents=True)
    with pytest.raises(InputError, match="no files to tag"):
        tag_files(folder, output, tagger)
    (folder / "a.txt").write_text("Dogs bark.")
    (folder / "deep" / "b.html").write_text("<p>Cats sleep.</p>")

    tag_files(folder, output, tagger)
    assert output.is_file()
    sentences = [words for words, _ in read_corpus(output)]
    assert sentences == [["Dogs", "bark", "."], ["Cats", "sleep", "."]]

    tag_files(folder, f"{tmp_path}/each-{name}/", tagger)
    assert (tmp_path / f"each-{name}" / "a.txt").is_file()
