"""Options that several commands take, so that each means the same in all."""

import click

from postagger.basics import tagsets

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
seed = click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    help="The same seed gives the same result.",
)
