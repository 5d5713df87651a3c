"""Options that several commands take, so that each means the same in all."""

import glob
import os
import sys
from collections.abc import Callable
from typing import Any

import click

from postagger.basics.files import STANDARD_STREAM, refuse_overwriting
from postagger.taggers.kinds import KINDS
from postagger.text import tagsets

TAGGER_KINDS = tuple(KINDS)

tagset = click.option(
    "--tagset",
    type=click.Choice(tagsets.NAMES),
    help="Which tags to use. [default: upos, or the only tags that the file or model has]",
)
corpus_format = click.option(
    "--from",
    "source_format",
    metavar="FORMAT",
    help="The format of the corpus, such as conllu, columns, slash, pairs or jsonl. "
    "[default: recognised from the file]",
)
target_format = click.option(
    "--to",
    "target_format",
    metavar="FORMAT",
    help="The format of the output, such as conllu, csv, parquet, jsonl, columns or slash. "
    "[default: by the output's suffix]",
)
encoding = click.option(
    "--encoding",
    metavar="NAME",
    default="utf-8",
    show_default=True,
    help="The encoding of the input, such as cp1252 or utf-16.",
)
language = click.option(
    "--language",
    metavar="CODE",
    help="The language, such as pt. It chooses the tokenizer where none is learnt.",
)
model_output = click.option(
    "-o", "--output", required=True, metavar="MODEL", help="Where to save the model."
)
seed = click.option(
    "--seed",
    metavar="N",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    help="The same seed gives the same result.",
)


def file_name(context: click.Context, option: click.Parameter, path: str | None) -> str | None:
    """For an output that cannot go to standard output, which `-` names elsewhere."""
    if path == "-":
        raise click.BadParameter("this cannot go to standard output. Name a file.")
    return path


def inputs(context: click.Context, parameter: click.Parameter, given: Any) -> Any:
    """For an argument that names one file to read, or many. Standard output may not be one."""
    is_many = isinstance(given, tuple)
    paths = given if is_many else (given,)
    if sys.platform == "win32":  # its shells leave wildcards to us
        paths = tuple(path for pattern in paths for path in _matching(pattern))
    if not is_many and len(paths) > 1:
        raise click.BadParameter(f"{given} matches {len(paths)} files. Name one.")
    refuse_overwriting([STANDARD_STREAM], paths)
    return paths if is_many else paths[0]


def _matching(pattern: str) -> list[str]:
    """Only * and ? are wild: Windows allows them in no name, but it does allow brackets."""
    if os.path.lexists(pattern):
        return [pattern]
    return sorted(glob.glob(pattern.replace("[", "[[]"))) or [pattern]  # noqa: PTH207


def together[Command: Callable[..., object]](
    *decorators: Callable[[Any], Any],
) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def output[Command: Callable[..., object]](
    metavar: str, meaning: str
) -> Callable[[Command], Command]:
    said = f"{meaning} [default: standard output]"
    return click.option("-o", "--output", metavar=metavar, default="-", help=said)


# What every command that tags files takes.
tagging = together(
    click.option(
        "-m",
        "--model",
        metavar="MODEL",
        default="english",
        show_default=True,
        help="A model file, or english, english-hmm or english-simple.",
    ),
    click.option(
        "--from",
        "source_format",
        metavar="FORMAT",
        help="The format of the input: text for prose, lines for a sentence a line, tokens "
        "for lines already split into words; or csv, html, conllu and so on. "
        "[default: recognised from the file]",
    ),
    click.option("--text", metavar="COLUMN", help="A table's column of prose. [default: text]"),
    click.option("--keep", metavar="A,B", default="", help="A table's columns to carry along."),
    click.option(
        "--lexicon", metavar="FILE", help="Pin words to tags: a word and its tags a line."
    ),
    click.option(
        "-j",
        "--jobs",
        type=click.IntRange(min=1),
        metavar="N",
        help="How many threads. [default: one for each core, up to 4]",
    ),
    encoding,
)
# The trainers' options, named as `postagger.train` names them.
training = together(
    click.option(
        "--prior",
        type=click.Choice(["counts", "uniform"]),
        help="simple: uniform ranks tags by P(word | tag) alone. [default: counts]",
    ),
    click.option(
        "--order",
        metavar="N",
        type=click.IntRange(1, 2),
        help="hmm: how many earlier tags a tag depends on. [default: 2]",
    ),
    click.option(
        "--lexicalise",
        metavar="N",
        type=click.IntRange(min=0),
        help="hmm: how many words get states of their own. [default: 300]",
    ),
    click.option(
        "--epochs",
        metavar="N",
        type=click.IntRange(min=1),
        help="crf: passes over the corpus. [default: by the size of the corpus]",
    ),
)
