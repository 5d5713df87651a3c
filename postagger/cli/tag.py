"""`postagger tag`"""

import gc
import sys
from typing import Any

import click

from postagger.basics.collector import collector_paused
from postagger.cli import options


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, callback=options.inputs)
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    default="-",
    help="The file to write, or a folder for a file each. [default: standard output]",
)
@options.target_format
@options.tagset
@click.option(
    "--columns",
    metavar="A,B",
    help="Which of lemma, upos, xpos and feats to give. [default: all, in CoNLL-U and tables]",
)
@click.option("--confidence", is_flag=True, help="Add each tag's probability.")
@options.tagging
@click.option(
    "--scheduler", metavar="ADDRESS", help="Tag a folder on the Dask cluster at this address."
)
def command(
    paths: tuple[str, ...],
    model: str,
    output: str,
    tagset: str | None,
    lexicon: str | None,
    jobs: int | None,
    scheduler: str | None,
    **settings: Any,
) -> None:
    """Tag text, tables, web pages and corpora: files, folders or standard input.

    \b
    Examples:
      echo "Time flies like an arrow." | postagger tag
      postagger tag novel.txt -o novel.conllu
      postagger tag reviews.csv --text review --keep rating -o words.parquet
      postagger tag letters/ -o tagged/ --to jsonl --confidence
    """
    # Searching numba's modules for garbage, now and at exit, would add a quarter to a short run.
    with collector_paused():
        from postagger.cli.first_run import compile_on_idle_cores
        from postagger.corpus import read_lexicon
        from postagger.pipeline.files import run
        from postagger.pipeline.plan import plan
        from postagger.pipeline.steps import Pipeline
        from postagger.taggers import load, model_path

        gc.freeze()
    compile_on_idle_cores()

    if not paths and settings["source_format"] is None and sys.stdin.isatty():
        settings["source_format"] = "lines"  # someone is typing, and waits for each answer
    also_read = list(filter(None, [model_path(model), lexicon]))
    planned = plan(paths or ["-"], output, also_read, settings["target_format"])
    tagger = load(model, tagset)
    if lexicon is not None:
        tagger = tagger.with_lexicon(read_lexicon(lexicon, tagger.tags))
    pipeline = Pipeline.of(tagger, **settings)
    if scheduler is None:
        run(pipeline, planned, jobs, progress=True)
    else:
        from postagger.integrations.dask import run_on_cluster

        run_on_cluster(pipeline, planned, scheduler, jobs, progress=True)
