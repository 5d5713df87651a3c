"""`postagger text`"""

import sys
from collections.abc import Iterator
from typing import Any

import click

from postagger.basics.files import check_output
from postagger.basics.plots import check_plot
from postagger.cli import options
lazy from postagger.textmodel import TextModel, fit_file

_temperature = click.option(
    "--temperature",
    type=float,
    default=1.0,
    show_default=True,
    help="Below 1 favours likely words; above 1, unlikely ones.",
)
_seed = click.option(
    "--seed",
    type=click.IntRange(min=0),
    help="The same seed gives the same result. [default: a new one each time]",
)


@click.group()
def command() -> None:
    """Learn a text's style with a hidden Markov model, then generate or continue it.

    \b
    Example:
      postagger text fit book.txt -o book.model
      postagger text generate book.model
    """


@command.command()
@click.argument("book", callback=options.inputs)
@options.model_output
@click.option(
    "--from",
    "source_format",
    type=click.Choice(["text", "lines"]),
    default="text",
    show_default=True,
    help="Prose, or lines such as verse or a list. The model writes what it learnt from.",
)
@click.option("--states", type=int, default=75, show_default=True, help="Hidden states.")
@click.option("--iterations", type=int, default=200, show_default=True, help="At most this many.")
@click.option("--max-words", type=int, metavar="N", help="Learn from the first N words only.")
@click.option("--plot", metavar="FILE", help="Draw held-out perplexity to a .png, .svg or .pdf.")
@options.language
@options.encoding
@options.seed
def fit(book: str, output: str, plot: str | None, language: str | None, **given: Any) -> None:
    """Learn from a text file by Baum-Welch, until held-out perplexity stops improving.

    \b
    Example:
      postagger text fit book.txt -o book.model --states 75 --plot curve.png
    """
    output, plot = check_output(output, book), plot and check_plot(plot, book)
    model = fit_file(book, language=language or "en", progress=True, **given)
    model.save(output)
    click.echo("\n".join(model.training.summary()), err=output == "-")
    if plot:
        model.training.plot(plot)


@command.command()
@click.argument("model", callback=options.inputs)
@click.option("--words", type=int, default=50, show_default=True, help="How many words to write.")
@_temperature
@_seed
def generate(model: str, **given: Any) -> None:
    """Write new text.

    \b
    Example:
      postagger text generate book.model --words 50 --seed 1
    """
    click.echo(TextModel.load(model).generate(**given))


@command.command("continue")
@click.argument("model", callback=options.inputs)
@click.argument("prompt", required=False)
@click.option("--words", type=int, default=30, show_default=True, help="How many words to write.")
@click.option("--viterbi", is_flag=True, help="Go on from the last state of the best path.")
@click.option("--top", type=int, metavar="N", help="List the N likeliest next words instead.")
@_temperature
@_seed
def continue_(model: str, prompt: str | None, top: int | None, viterbi: bool, **given: Any) -> None:
    """Go on from a prompt. With none, take prompts from standard input, one a line.

    \b
    Example:
      postagger text continue book.model "The creature" --words 30
    """
    loaded = TextModel.load(model)
    for each in _prompts() if prompt is None else [prompt.encode(errors="replace").decode()]:
        if top is None:
            click.echo(loaded.continue_text(each, viterbi=viterbi, **given))
        else:
            for word, probability in loaded.next_words(each, top, viterbi=viterbi):
                click.echo(f"{word}\t{probability:.4g}")


def _prompts() -> Iterator[str]:
    if not sys.stdin.isatty():
        lines = (line.decode(errors="replace").rstrip() for line in sys.stdin.buffer)
        yield from filter(None, lines)
        return
    click.echo("Type the start of a text. An empty line ends.", err=True)
    while True:
        click.echo("> ", nl=False, err=True)
        if not (line := sys.stdin.readline().strip()):
            return
        yield line
