"""The entry point: finds the command, and turns every expected fault into one line."""

import io
import logging
import os
import signal
import sys
import threading
from importlib import import_module
from pathlib import Path
from typing import Any, TextIO, cast

import click

from postagger.basics.errors import PostaggerError
from postagger.basics.terminal import Terminal

# Each is a module with a `command`, imported only when it is called.
_COMMANDS = {
    "tag": "Tag text files, folders or standard input.",
    "search": "Find and count words by their grammar.",
    "train": "Train a tagger on a tagged corpus.",
    "evaluate": "Score taggers on a test corpus.",
    "explain": "Say what a tag or a feature means.",
    "info": "Describe a model.",
    "corpus": "List, download and convert corpora.",
    "text": "Learn a text's style, then generate or continue it.",
    "series": "Fit and decode hidden states in tables of measurements.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"postagger.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except PostaggerError as error:
            message = str(error)
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            message = f"{place}{error.strerror or error}"
        except MemoryError:
            message = "There is not enough memory for this. Try a smaller input or model."
        except KeyboardInterrupt:
            ctx.exit(128 + signal.SIGINT)
        click.echo(message, err=True)
        ctx.exit(1)


# Without `color`, click would drop escape codes from users' text on its way to a file.
@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "color": True})
@click.version_option(package_name="postagger")
def cli() -> None:
    """Fast, accurate part-of-speech tagging, and hidden Markov models.

    \b
    Example:
      echo "Time flies like an arrow." | postagger tag
    """


def _interrupt_again(lost: sys.UnraisableHookArgs) -> None:
    """LLVM calls back into Python as kernels load, and an interruption there would be dropped."""
    if issubclass(lost.exc_type, KeyboardInterrupt | SystemExit):
        ending = signal.SIGINT if lost.exc_type is KeyboardInterrupt else signal.SIGTERM
        threading.Timer(0.05, signal.raise_signal, [ending]).start()
    else:
        sys.__unraisablehook__(lost)


def _in_utf8(stream: TextIO, harmless: bool) -> TextIO:
    """On Windows a pipe could not take most scripts, and would get other line ends than a file."""
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if harmless:
        stream = io.TextIOWrapper(cast(Any, Terminal(stream.buffer)), write_through=True)
    stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    return stream


def main() -> None:
    # Our matrices are small and --jobs makes its own threads: BLAS's would only compete.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own holds 30 MB more
    sys.setswitchinterval(0.0001)  # or a job waits 5 ms after each kernel while another runs Python
    # Leave by an exception, so that half-written files are removed.
    for ending in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, lambda number, frame: sys.exit(128 + number))
    sys.unraisablehook = _interrupt_again
    sys.stdout = _in_utf8(sys.stdout, harmless=bool(sys.stdout and sys.stdout.isatty()))
    sys.stderr = _in_utf8(sys.stderr, harmless=True)
    notices = logging.getLogger("postagger")
    notices.addHandler(logging.StreamHandler())
    notices.setLevel(logging.INFO)
    arguments = sys.argv[1:]
    if sys.platform == "win32":
        # click would expand every argument, patterns and prompts too. `options.inputs` does files.
        arguments = [str(Path.home()) + x[1:] if x[:2] in ("~/", "~\\") else x for x in arguments]
    cli(arguments, prog_name="postagger")
