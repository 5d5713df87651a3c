"""`postagger evaluate`"""

import shutil
from importlib import import_module
from typing import Any

import click

import postagger
from postagger.basics.errors import needs_extra
from postagger.cli import options
lazy from postagger.basics.files import check_output
lazy from postagger.corpus import read_corpus


@click.command(context_settings={"allow_extra_args": True})
@click.argument("corpus", callback=options.inputs)
@click.option(
    "-m",
    "--model",
    "models",
    metavar="MODEL",
    multiple=True,
    help="A bundled or saved model; repeat to compare. [default: english]",
)
@click.option(
    "--tagger",
    "kinds",
    type=click.Choice(options.TAGGER_KINDS),
    multiple=True,
    help="A kind to train by --train or --folds; repeat to compare. [default: all three]",
)
@click.option("--train", metavar="CORPUS", multiple=True, help="Train on this; may be repeated.")
@click.option(
    "--folds", metavar="K", type=click.IntRange(min=2), help="Cross-validate on the corpus itself."
)
@click.option("--learning-curve", is_flag=True, help="Also train on a half, a quarter... of it.")
@click.option(
    "--predictions", metavar="FILE", multiple=True, help="Another tool's tags; may be repeated."
)
@click.option("--raw", is_flag=True, help="Also score from the text, as UD's scorer does.")
@options.tagset
@click.option("--details", is_flag=True, help="Add each tag, the confusion matrix and the errors.")
@click.option(
    "--show",
    metavar="N",
    type=click.IntRange(min=0),
    default=0,
    help="Print the first N sentences, with each labelling and its log probabilities.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
@click.option(
    "--html",
    metavar="FILE",
    callback=options.file_name,
    help="Also write the whole report as a page, with figures.",
)
@click.option(
    "--fail-under",
    metavar="X",
    type=click.FloatRange(0, 100),
    help="Exit with 1 if any word accuracy (with --raw, tag F1) is under X: 95, or 0.95.",
)
@options.language
@options.training
@options.seed
@options.corpus_format
@options.encoding
def command(
    corpus: str,
    models: tuple[str, ...],
    kinds: tuple[str, ...],
    train: tuple[str, ...],
    details: bool,
    show: int,
    as_json: bool,
    html: str | None,
    fail_under: float | None,
    source_format: str | None,
    **settings: Any,
) -> None:
    """Score taggers on a tagged corpus: a file, a folder, or a name such as ewt:test.

    Lemmas and features are scored too, where the corpus and a tagger both have them.

    \b
    Examples:
      postagger evaluate corpora/sample.conllu -m english-simple -m english-hmm --show 2
      postagger evaluate corpora/sample.conllu --folds 5 --tagger hmm --html report.html
      postagger evaluate brown:test --train brown:train --tagger simple --tagger hmm
    """
    if click.get_current_context().args:
        raise click.UsageError(
            "Give one corpus, which may be a folder. Name a model with -m, a training corpus "
            "with --train, and another tool's output with --predictions."
        )
    if not (models or kinds or settings["predictions"]):
        trains = train or settings["folds"]
        models, kinds = ((), options.TAGGER_KINDS) if trains else (("english",), ())
    if html:
        _check_page(html, [corpus, *train, *settings["predictions"]], models)
    report = postagger.evaluate(
        models,
        corpus,
        kinds=kinds,
        train=list(train) or None,
        format=source_format,
        progress=True,
        **settings,
    )
    if html:
        report.save_html(html)
    if as_json:
        click.echo(report.to_json(show))
        for warning in report.warnings:
            click.echo(f"Warning: {warning}", err=True)
    else:
        width = shutil.get_terminal_size((100, 24)).columns
        click.echo(report.to_text(details=details, show=show, width=width))
        if report.scores and not (details or html):
            click.echo("\nFor each tag, the confusion matrix and errors, add --details or --html.")
    if fail_under is not None:
        least = fail_under if fail_under <= 1 else fail_under / 100
        failed = report.below(least)
        for name, figure in failed.items():
            click.echo(f"{name} scores {figure:.3%}, which is under {100 * least:g}%.", err=True)
        click.get_current_context().exit(1 if failed else 0)


def _check_page(path: str, corpora: list[str], models: tuple[str, ...]) -> None:
    """Refuse now what would otherwise fail after the training."""
    inputs = read_corpus(corpora).files + list(models)
    check_output(path, *inputs)
    with needs_extra("report"):
        import_module("postagger.evaluation.page")
