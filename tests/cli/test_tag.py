import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from subprocess import PIPE

import pytest
from click.testing import CliRunner

from postagger.cli.main import cli

TAG = ["tag", "-m", "english-simple"]
PROCESS = [sys.executable, "-m", "postagger", *TAG]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


def run(*arguments, input=None):
    return CliRunner().invoke(cli, [*TAG, *map(str, arguments)], input=input)


def test_standard_input_to_standard_output():
    assert run(input="The dog.").stdout == "The/DET dog/NOUN ./PUNCT\n"
    assert run("--tagset", "penn", "--to", "columns", input="The").stdout == "The\tDT\n\n"
    assert run("--encoding", "cp1252", input=b"caf\xe9").stdout.startswith("café/")
    assert (run(input="").exit_code, run(input="").output) == (0, "")


def test_lexicon(tmp_path):
    lexicon = tmp_path / "terms"
    lexicon.write_text("dog VERB\n")
    assert run("--lexicon", lexicon, input="The dog").stdout == "The/DET dog/VERB\n"
    assert "also an input" in run("--lexicon", lexicon, "-o", lexicon, input="a").stderr
    lexicon.write_text("dog VERB\ncat ANIMAL\n")
    result = run("--lexicon", lexicon, input="The dog")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "terms:2: the model has no tag 'ANIMAL'" in result.stderr


def test_a_missing_path(tmp_path):
    result = run(tmp_path / "absent")
    assert (result.exit_code, result.stderr) == (
        1,
        f"{tmp_path}/absent: No such file or directory\n",
    )


def test_a_bad_file_in_a_folder_does_not_stop_the_others(tmp_path):
    (tmp_path / "a").write_bytes(b"\x89PNG\0")
    (tmp_path / "b").write_text("The dog")
    result = run(tmp_path)
    assert (result.exit_code, result.stdout) == (1, "The/DET dog/NOUN\n")
    assert "a:1: " in result.stderr and "binary" in result.stderr


def complaints(process):
    return [line for line in process.stderr if not line.startswith(b"Compiling")]


@posix_only
def test_a_piped_line_is_answered_at_once_and_a_closed_pipe_is_quiet():
    command = [*PROCESS, "--from", "lines", "--jobs", "2"]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, bufsize=0) as process:
        signal.alarm(120)  # an answer that never comes must not hang the suite
        for word in (b"dog", b"cat"):
            process.stdin.write(b"The %b\n" % word)
            assert process.stdout.readline() == b"The/DET %b/NOUN\n" % word
        signal.alarm(0)
        process.stdout.close()
        process.stdin.write(b"The end\n")
        process.stdin.close()
        assert complaints(process) == []


@posix_only
def test_ctrl_c_leaves_no_file(tmp_path):
    command = [*PROCESS, "--from", "lines", "-o", tmp_path / "out"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(command, stdin=PIPE, stderr=PIPE, bufsize=0, preexec_fn=heed) as process:
        process.stdin.write(b"The dog\n" * 20_000)  # more output than any buffer holds
        signal.alarm(120)
        while process.poll() is None and not any(p.stat().st_size for p in tmp_path.iterdir()):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert (process.wait(), complaints(process)) == (130, [])
        signal.alarm(0)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_line(samples):
    with (
        Path("/dev/full").open("wb") as full,
        subprocess.Popen([*PROCESS, samples / "sample.txt"], stdout=full, stderr=PIPE) as process,
    ):
        assert (complaints(process), process.wait()) == ([b"No space left on device\n"], 1)


@posix_only
def test_tags_are_coloured_on_a_terminal():
    screen, terminal = os.openpty()
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    subprocess.run(PROCESS, input=b"dog", stdout=terminal, env=environment, check=True)
    assert os.read(screen, 100).startswith(b"dog/\x1b[34mNOUN\x1b[0m\r\n")
    os.close(screen)
    os.close(terminal)


@posix_only
def test_a_signal_ends_a_run_whose_output_nobody_reads(tmp_path):
    (tmp_path / "in").write_text("The dog barked at the cat.\n\n" * 100_000)
    with subprocess.Popen([*PROCESS, tmp_path / "in", "--jobs", "2"], stdout=PIPE) as process:
        process.stdout.read(1)
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM


def test_a_table_on_standard_input():
    result = run("--text", "body", "--keep", "n", "--columns", "upos", input="n,body\n007,The\n")
    assert result.stdout.split("\n")[1] == "0\t0\t0\t3\tThe\tDET\t007"
