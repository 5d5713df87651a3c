import io
import os
import stat
import sys

import pytest

from postagger.basics.errors import InputError
from postagger.basics.files import atomic_write, check_output
from postagger.basics.terminal import Terminal, styled

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes or /dev/fd")
root = pytest.mark.skipif(
    sys.platform == "win32" or os.geteuid() != 0, reason="only root can give files away"
)


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = os.umask(0o022)
    yield
    os.umask(before)


def made(name, mode, owner=-1, group=-1):
    with atomic_write(name) as file:
        file.write(b"old")
    os.chown(name, owner, group)
    os.chmod(name, mode)  # noqa: PTH101
    return name


def written(*inputs):
    """The owner, group and mode of an output, which are the same while it is being written."""
    with atomic_write(check_output("out", *inputs)) as file:
        early = os.fstat(file.fileno())
    status = os.stat("out")  # noqa: PTH116
    assert early.st_mode == status.st_mode
    return status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)


@posix
@pytest.mark.parametrize(
    "inputs, replaced, mode",
    [
        ([0o644], None, 0o644),
        ([0o644, 0o600], None, 0o600),
        ([0o400], None, 0o600),
        ([0o640], None, 0o640),
        ([0o604], None, 0o600),
        ([0o600], 0o666, 0o600),
        ([0o640], 0o664, 0o660),
        ([0o644], 0o600, 0o600),
        ([0o644], 0o775, 0o775),
    ],
)
def test_an_output_is_no_more_readable_than_its_inputs_or_what_it_replaces(inputs, replaced, mode):
    if replaced:
        made("out", replaced)
    assert written(*(made(f"in{mode}", mode) for mode in inputs))[2] == mode


@root
def test_owner_and_group_are_kept_and_another_group_is_not_let_in():
    assert written(made("in", 0o640, group=71)) == (0, 71, 0o640)
    made("out", 0o664, 70, 72)
    assert written() == (70, 72, 0o664)
    assert written("in") == (70, 72, 0o600)


@root
def test_a_group_that_cannot_be_kept_passes_on_no_rights(monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    made("out", 0o664, 70, 72)
    monkeypatch.setattr(os, "fchown", refuse)
    assert written() == (0, os.getegid(), 0o644)


@posix
def test_a_name_for_an_open_file_continues_it(tmp_path):
    with (tmp_path / "log").open("wb", buffering=0) as log:
        (tmp_path / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        log.write(b"1")
        for name in (f"/dev/fd/{log.fileno()}", "link"):
            with atomic_write(name) as file:
                file.write(b"2")
        log.write(b"3")
    assert (tmp_path / "log").read_bytes() == b"1223"


@posix
def test_an_input_is_known_by_any_name(tmp_path, monkeypatch):
    os.link(made("in", 0o644), "hard")
    (tmp_path / "soft").symlink_to("in")
    with (tmp_path / "in").open("r+") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", stream)
        patch.setattr(sys, "stdout", stream)
        names = ["./in", "hard", "soft", "-", f"/dev/fd/{stream.fileno()}"]
        for output, source in zip(names, names[1:] + names[:1], strict=True):
            with pytest.raises(InputError, match="also an input"):
                check_output(output, source)
    assert check_output(os.devnull, os.devnull) == os.devnull


def test_a_terminal_gets_our_colours_and_no_control_characters_of_the_text():
    screen = type("Screen", (io.BytesIO,), {"isatty": lambda self: True})()
    terminal = Terminal(screen)
    text = f"\x1b[2J\x07\x7f\x9b\u202e\r\té\u200d{styled('x', 31)}\n"
    for byte in text.encode() + b"\x9b":
        terminal.write(bytes([byte]))
    spelt = r"\x1b[2J\x07\x7f\x9b\u202e\r"
    assert screen.getvalue().decode() == f"{spelt}\té\u200d\x1b[31mx\x1b[0m\n\\x9b"
    assert str(InputError("a\x1b]0;title\x07.txt")) == r"a\x1b]0;title\x07.txt"
