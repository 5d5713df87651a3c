"""Options that several commands take, so that each means the same in all."""

from collections.abc import Callable
from typing import TypeVar

import click

from postagger.basics import tagsets

Command = TypeVar("Command", bound=Callable[..., object])

CORPUS_FORMATS = ("pairs", "slash", "columns", "conllu", "jsonl")
TAGGER_KINDS = ("simple", "hmm", "crf")

tagset = click.option(
    "--tagset",
    type=click.Choice(tagsets.NAMES),
    help="Which tags to use. [default: upos, or the only tags that the file or model has]",
)
corpus_format = click.option(
    "--from",
    "source_format",
    type=click.Choice(CORPUS_FORMATS),
    help="The format of the input. [default: recognised from the file]",
)
encoding = click.option(
    "--encoding", default="utf-8", show_default=True, help="The encoding of the input."
)
language = click.option(
    "--language", metavar="CODE", help="Chooses the tokenizer for raw text. [default: en]"
)
seed = click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    help="The same seed gives the same result.",
)


def training(command: Command) -> Command:
    """The trainers' options, named as `postagger.train` names them."""
    for option in (
        click.option(
            "--epochs",
            type=click.IntRange(min=1),
            help="crf: passes over the corpus. [default: by the size of the corpus]",
        ),
        click.option(
            "--lexicalise",
            type=click.IntRange(min=0),
            help="hmm: how many words get states of their own. [default: 300]",
        ),
        click.option(
            "--order",
            type=click.IntRange(1, 2),
            help="hmm: how many earlier tags a tag depends on. [default: 2]",
        ),
        click.option(
            "--prior",
            type=click.Choice(["counts", "uniform"]),
            help="simple: uniform ranks tags by P(word | tag) alone. [default: counts]",
        ),
    ):
        command = option(command)
    return command
