"""What Python's docs say of Windows and macOS, acted out on whatever system this is."""

import errno
import io
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from postagger.basics import files
from postagger.basics.errors import InputError
from postagger.cli import options
from postagger.pipeline import plan


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_wildcards_are_expanded_on_windows(monkeypatch):
    monkeypatch.setattr(options, "sys", SimpleNamespace(platform="win32"))
    for name in ("b[1].txt", "a.txt", "b1.txt"):
        Path(name).touch()
    given = ("*.txt", "b[1].*", "none*")
    found = ("a.txt", "b1.txt", "b[1].txt", "b[1].txt", "none*")
    assert options.inputs(None, None, given) == found


def test_outputs_that_differ_only_in_case_are_refused_where_they_would_be_one(monkeypatch):
    for name in ("x/Café.txt", "y/cafe\u0301.TXT"):
        Path(name).parent.mkdir()
        Path(name).touch()
    sources = ["x/Café.txt", "y/cafe\u0301.TXT"]
    assert files.ignores_case(Path("out/deep")) == Path("X").exists()
    monkeypatch.setattr(plan, "ignores_case", lambda folder: False)
    assert len(plan.plan(sources, "out/").routes) == 2
    monkeypatch.setattr(plan, "ignores_case", lambda folder: True)
    with pytest.raises(InputError, match="ignores case"):
        plan.plan(sources, "out/")


def test_a_closed_pipe_on_windows_is_a_broken_pipe(monkeypatch):
    class Closed(io.BytesIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    stdout = SimpleNamespace(buffer=Closed(), flush=sys.stdout.flush)
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32", stdout=stdout))
    with pytest.raises(BrokenPipeError), files.atomic_write("-") as file:
        file.write(b"x")
