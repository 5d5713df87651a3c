"""`postagger search`"""

import gc
from typing import Any

import click

from postagger.basics.collector import collector_paused
from postagger.cli import options


@click.command()
@click.argument("pattern")
@click.argument("paths", metavar="[PATH]...", nargs=-1, callback=options.inputs)
@click.option("--count", is_flag=True, help="Count the matches, and do not list them.")
@click.option(
    "--by",
    metavar="NAME",
    multiple=True,
    help="Split the counts by file or by a table's column; or count by lemma, upos or xpos and "
    "not by word. Give it twice for both.",
)
@click.option(
    "--top", metavar="N", type=click.IntRange(min=1), help="Count only the N commonest of a group."
)
@click.option("--plot", metavar="FILE", help="Draw the counts: .png, .svg or .pdf.")
@click.option(
    "--context",
    metavar="N",
    type=click.IntRange(0, 10_000),
    default=40,
    show_default=True,
    help="How many characters of the sentence to show on each side.",
)
@options.output("OUT", "The file to write: .csv, .tsv, .parquet and .xlsx are tables.")
@click.option(
    "--to",
    "target_format",
    metavar="FORMAT",
    help="A table's format: csv, tsv, parquet or xlsx. [default: by the output's suffix]",
)
@options.tagging
def command(
    pattern: str,
    paths: tuple[str, ...],
    model: str,
    lexicon: str | None,
    by: tuple[str, ...],
    **settings: Any,
) -> None:
    """Find and count words by their grammar, in anything that `tag` reads.

    A pattern is a run of tags such as NOUN or VBN, "words", and conditions such as
    [lemma="be" & xpos!="VBZ"], with ( | ) ? * + {m,n} as in regular expressions. [] is any word.

    \b
    Examples:
      postagger search 'ADJ+ NOUN' novels/
      postagger search '[lemma="be"] ADV? VBN' novels/ --count --by file --plot passives.png
      postagger search 'ADJ [lemma="service"]' reviews.csv --text review --count --by rating
    """
    with collector_paused():
        from postagger.cli.first_run import compile_on_idle_cores
        from postagger.corpus import read_lexicon
        from postagger.search import search_files
        from postagger.taggers import load, model_path

        gc.freeze()
    compile_on_idle_cores()

    tagger = load(model)
    if lexicon is not None:
        tagger = tagger.with_lexicon(read_lexicon(lexicon, tagger.tags))
    also_read = list(filter(None, [model_path(model), lexicon]))
    search_files(
        pattern,
        paths or ["-"],
        tagger=tagger,
        by=",".join(by),
        progress=True,
        also_read=also_read,
        **settings,
    )
