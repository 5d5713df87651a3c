"""`postagger tag`"""

import gc
import sys

import click

from postagger.basics.collector import collector_paused
from postagger.cli import options


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option(
    "-m",
    "--model",
    metavar="MODEL",
    default="english",
    show_default=True,
    help="A model file, or english, english-hmm or english-simple.",
)
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    default="-",
    help="The file to write; for a folder, the folder. [default: standard output]",
)
@click.option(
    "--from",
    "source_format",
    type=click.Choice(("text", "lines", "tokens", *options.CORPUS_FORMATS)),
    help="The format of the input: prose, a sentence a line, lines already split into words, "
    "or a corpus. [default: text, unless it is evidently a corpus]",
)
@click.option(
    "--to",
    "target_format",
    type=click.Choice(options.CORPUS_FORMATS),
    help="The format of the output. [default: by OUT's suffix; else conllu for conllu; else slash]",
)
@options.tagset
@click.option("--confidence", is_flag=True, help="Add each tag's probability.")
@click.option("--lexicon", metavar="FILE", help="Pin words to tags: a word and its tags a line.")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many threads. [default: all cores]",
)
@options.encoding
@click.option(
    "--scheduler", metavar="ADDRESS", help="Tag a folder on the Dask cluster at this address."
)
def command(
    paths: tuple[str, ...],
    model: str,
    output: str,
    source_format: str | None,
    target_format: str | None,
    tagset: str | None,
    confidence: bool,
    lexicon: str | None,
    jobs: int | None,
    encoding: str,
    scheduler: str | None,
) -> None:
    """Tag text files, folders, .gz files, or standard input.

    \b
    Examples:
      echo "Time flies like an arrow." | postagger tag
      postagger tag novel.txt -o novel.conllu
      postagger tag letters/ -o tagged/ --to jsonl --confidence
    """
    # Searching numba's modules for garbage, now and at exit, would add a quarter to a short run.
    with collector_paused():
        from postagger.corpus import read_lexicon
        from postagger.pipeline.files import run
        from postagger.pipeline.plan import plan
        from postagger.pipeline.steps import Pipeline
        from postagger.taggers import load, model_path

        gc.freeze()

    if not paths and source_format is None and sys.stdin.isatty():
        source_format = "lines"  # someone is typing, and waits for each answer
    planned = plan(paths or ["-"], output, filter(None, [model_path(model), lexicon]))
    tagger = load(model, tagset)
    if lexicon is not None:
        tagger = tagger.with_lexicon(read_lexicon(lexicon, tagger.tags))
    pipeline = Pipeline(tagger, source_format, target_format, confidence, encoding)
    if scheduler is None:
        run(pipeline, planned, jobs, progress=True)
    else:
        from postagger.integrations.dask import run_on_cluster

        run_on_cluster(pipeline, planned, scheduler, jobs, progress=True)
