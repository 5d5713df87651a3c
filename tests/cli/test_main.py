import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from postagger.cli.main import cli

# A finaliser drops exceptions, as LLVM's callbacks do.
SCRIPT = """
import signal, time
from postagger.cli import info, main

class Interrupted:
    def __del__(self):
        signal.raise_signal({number})

def work(model):
    Interrupted()
    for _ in range(500):
        time.sleep(0.01)

signal.signal(signal.SIGINT, signal.default_int_handler)
info.command.callback = work
main.main()
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_is_never_lost(number):
    command = [sys.executable, "-c", SCRIPT.format(number=int(number)), "info", "english"]
    done = subprocess.run(command, capture_output=True)
    assert (done.returncode, done.stderr) == (128 + number, b"")


def test_a_sentence_in_place_of_a_file():
    assert "pipe it in" in CliRunner().invoke(cli, ["tag", "Time flies."]).stderr
