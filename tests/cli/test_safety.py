"""What every command that writes must do, tried from outside."""

import os
import shlex
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import postagger
from postagger import series, textmodel
from postagger.cli.main import cli

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes or /dev/fd")

ROLES = "--subject person --time date --label mood --features sleep"
# A command, and the names of its input and its output, for which IN and OUT stand.
WRITERS = [
    ("tag IN -m hmm.model -o OUT", "text.txt", "out.conllu"),
    ("tag IN -m hmm.model -o OUT", "text.txt", "out.txt.gz"),
    ("tag text.txt -m IN -o OUT", "hmm.model", "out.txt"),
    ("tag text.txt -m hmm.model --lexicon IN -o OUT", "lexicon.txt", "out.txt"),
    ("search NOUN IN -m hmm.model -o OUT", "text.txt", "out.csv"),
    ("search NOUN IN -m hmm.model --count --plot OUT", "text.txt", "out.svg"),
    ("corpus convert IN -o OUT", "tagged.conllu", "out.conllu"),
    ("train IN --tagger simple -o OUT", "tagged.conllu", "out.model"),
    ("evaluate IN -m hmm.model --html OUT", "tagged.conllu", "out.html"),
    ("text fit IN --states 2 --iterations 1 -o OUT", "book.txt", "out.model"),
    ("text fit IN --states 2 --iterations 1 -o m --plot OUT", "book.txt", "out.svg"),
    (f"series fit IN {ROLES} -o OUT", "moods.csv", "out.model"),
    ("series decode moods.model IN -o OUT", "moods.csv", "out.csv"),
    ("series decode moods.model IN --plot OUT", "moods.csv", "out.svg"),
    ("series forecast IN moods.csv -o OUT", "moods.model", "out.csv"),
]
PRINTERS = [
    ("tag IN -m hmm.model", "text.txt"),
    ("search NOUN IN -m hmm.model", "text.txt"),
    ("corpus convert IN", "tagged.conllu"),
    ("evaluate IN -m hmm.model", "tagged.conllu"),
    ("info IN", "hmm.model"),
    ("series decode moods.model IN", "moods.csv"),
    (f"series evaluate IN {ROLES}", "moods.csv"),
]
CONTROLS = "\x1b]0;title\x07\x9b\u202e"
POSTAGGER = [sys.executable, "-m", "postagger"]


@pytest.fixture(scope="module")
def originals(tmp_path_factory, samples):
    folder = tmp_path_factory.mktemp("originals")
    shutil.copy(samples / "moods.csv", folder)
    sentences = (samples / "sample.conllu").read_text("utf-8").split("\n\n")[:20]
    (folder / "tagged.conllu").write_text("\n\n".join(sentences) + "\n\n", "utf-8")
    (folder / "text.txt").write_text("The dog barks.\n")
    (folder / "lexicon.txt").write_text("dog\tNOUN\n")
    (folder / "book.txt").write_text("The dog barks. A cat sleeps here. " * 200)
    postagger.train(postagger.read_corpus(folder / "tagged.conllu"), "hmm").save(
        folder / "hmm.model"
    )
    roles = {"subject": "person", "time": "date", "label": "mood", "features": ["sleep"]}
    series.fit(folder / "moods.csv", **roles).save(folder / "moods.model")
    for file in folder.iterdir():
        file.chmod(0o644)
    return folder


@pytest.fixture(autouse=True)
def in_a_copy(originals, tmp_path, monkeypatch):
    shutil.copytree(originals, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    before = os.umask(0o022)
    yield
    os.umask(before)


def run(command, source="", output=""):
    """The exit code. Unlike CliRunner, this leaves the standard streams real files."""
    names = {"IN": source, "OUT": output}
    return cli([names.get(x, x) for x in shlex.split(command)], standalone_mode=False) or 0


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.mark.parametrize("command, source, output", WRITERS)
def test_the_output_of_a_private_input_is_private(command, source, output):
    Path(output).touch(0o644)
    Path(source).chmod(0o600)
    assert run(command, source, output) == 0
    assert mode(output) == 0o600 and Path(output).stat().st_size


@pytest.mark.parametrize("command, source, output", WRITERS)
def test_no_input_is_written_over(command, source, output, monkeypatch, capsys):
    before = Path(source).read_bytes()
    os.link(source, output)
    for name in [source, "-"] if "-m IN" not in command else [source]:
        with Path(source).open() as stdin:
            monkeypatch.setattr(sys, "stdin", stdin)
            assert run(command, name, output) == 1
        assert "also an input" in capsys.readouterr().err
    assert Path(output).read_bytes() == before


@pytest.mark.parametrize("command, source", PRINTERS)
def test_no_input_is_appended_to(command, source, monkeypatch):
    before = Path(source).read_bytes()
    with Path(source).open("a") as stdout:
        monkeypatch.setattr(sys, "stdout", stdout)
        assert run(command, source) == 1
    assert Path(source).read_bytes() == before


@pytest.mark.parametrize(
    "command, source", {row[:2]: None for row in WRITERS if row[0].endswith("-o OUT")}.keys()
)
def test_a_log_is_continued(command, source):
    with Path("log").open("ab", buffering=0) as log:
        log.write(b"before\n")
        assert run(command, source, f"/dev/fd/{log.fileno()}") == 0
    assert Path("log").read_bytes().partition(b"before\n")[2]


def test_each_copy_in_a_folder_is_as_private_as_its_own_source():
    Path("book.txt").chmod(0o600)
    assert run("tag book.txt text.txt -m hmm.model -o out/") == 0
    assert (mode("out/book.txt"), mode("out/text.txt")) == (0o600, 0o644)


def test_what_python_saves_is_as_private_as_what_it_read():
    for name in ("tagged.conllu", "book.txt", "moods.csv"):
        Path(name).chmod(0o600)
    corpus = postagger.read_corpus("tagged.conllu")
    postagger.train(corpus, "simple").save("1")
    postagger.load("1").with_lexicon({"dog": ["NOUN"]}).save("2")
    postagger.evaluate("hmm.model", corpus).save_html("3")
    postagger.corpus.write_corpus(corpus, "4")
    textmodel.fit_file("book.txt", states=2, iterations=1).save("5")
    series.fit("moods.csv", init=series.SeriesModel.load("moods.model")).save("6")
    assert [mode(name) for name in "123456"] == [0o600] * 6


@pytest.mark.parametrize(
    "arguments",
    [
        ["corpus", "convert", "odd.txt", "-o", "/dev/stdout"],
        ["search", "[]", "odd.txt"],
        ["info", "odd.model"],
        ["explain", CONTROLS],
        [CONTROLS],
    ],
    ids=lambda arguments: ascii(arguments[0]),
)
def test_a_terminal_is_shown_control_characters(arguments):
    import pty

    Path("odd.txt").write_text(f"The/DET dog{CONTROLS}/NOUN barks/VERB\n", "utf-8")
    postagger.train([(["dog"], ["NOUN"])], "simple", source=CONTROLS).save("odd.model")
    screen, terminal = pty.openpty()
    environment = os.environ | {"NO_COLOR": "1"}
    subprocess.run([*POSTAGGER, *arguments], stdout=terminal, stderr=terminal, env=environment)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen), os.close(terminal)
    assert r"\x1b]0;title" in shown and not set(shown) & set("\x1b\x07\x9b\u202e")


def test_a_redirected_output_keeps_control_characters():
    postagger.train([(["dog"], ["NOUN"])], "simple", source="\x1b[31m").save("odd.model")
    assert b"\x1b[31m" in subprocess.check_output([*POSTAGGER, "info", "odd.model"])
