"""`postagger series`"""

from typing import Any

import click

from postagger.basics.files import check_output
from postagger.basics.plots import check_plot
from postagger.cli import options
lazy from postagger import series

_DIGITS = 10  # of a probability that is written


def _whole_numbers(context: click.Context, option: click.Parameter, value: str | None) -> list[int]:
    return [click.INT(part, option, context) for part in value.split(",")] if value else []


_reading = options.together(
    click.option(
        "--subject", metavar="COLUMN", help="Whose row it is. Each subject is a sequence."
    ),
    click.option(
        "--time", metavar="COLUMN", help="Dates or whole numbers. [default: rows are in order]"
    ),
    click.option(
        "--step",
        metavar="TIME",
        help="One move of the chain: hour, day, 'working day', week, month, quarter, year, "
        "'15 minutes' and so on, or a number. [default: the model's, or read from the times]",
    ),
    click.option("--label", metavar="COLUMN", help="The state, on the rows where it is known."),
    click.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd"]),
        help="The order of day, month and year, where the dates do not show it.",
    ),
    click.option(
        "--decimal",
        type=click.Choice([".", ","]),
        help="The decimal mark, where the numbers do not show it.",
    ),
    options.encoding,
)
_learning = options.together(
    click.argument("table", callback=options.inputs),
    click.option(
        "--features", metavar="A,B", help="Columns of measurements. [default: all others]"
    ),
    click.option("--counts", metavar="A,B", help="Columns of counts."),
    click.option("--categorical", metavar="A,B", help="Columns of categories."),
    _reading,
    click.option("--label-order", metavar="LOW,HIGH", help="The order of labels that are words."),
    click.option(
        "--unlabelled-weight",
        type=float,
        help="How much rows with no label count, from 0 to 1. [default: chosen by held-out labels]",
    ),
    click.option(
        "--iterations", type=int, default=100, show_default=True, help="At most this many."
    ),
    click.option(
        "--restarts",
        type=int,
        help="Further random starts. [default: 2, or 0 if every state has labels]",
    ),
    options.seed,
)
_shape = options.together(
    click.option("--states", type=int, help="Hidden states. [default: one for each label, or 2]"),
    click.option(
        "--mixtures",
        type=int,
        help="Gaussians for each state. [default: 1 to 10, by its number of labelled rows]",
    ),
    click.option(
        "--covariance",
        type=click.Choice(["diagonal", "full", "tree"]),
        help="How features depend on each other within a Gaussian. [default: full]",
    ),
)
_applying = options.together(
    click.argument("model", callback=options.inputs),
    click.argument("table", callback=options.inputs),
    options.output("FILE", "A CSV file."),
    _reading,
)


@click.group()
def command() -> None:
    """Fit and decode hidden states in a table with a row for each subject and time.

    \b
    Example:
      postagger series fit train.csv --subject person --time date --label mood -o mood.model
      postagger series decode mood.model others.csv -o decoded.csv
    """


@command.command()
@_learning
@_shape
@click.option("--init", metavar="MODEL", help="Adapt this model, as to one new subject.")
@options.model_output
def fit(table: str, init: str | None, output: str, **given: Any) -> None:
    """Fit a model to all subjects, with all, some or none of the rows labelled.

    \b
    Example:
      postagger series fit train.csv --subject person --time date --label mood \\
          --features sleep,stress --counts messages -o mood.model
    """
    output = check_output(output, table, init)
    start = series.SeriesModel.load(init) if init else None
    model = series.fit(table, init=start, progress=True, **given)
    model.save(output)
    click.echo("\n".join(model.summary()), err=output == "-")


@command.command()
@_applying
@click.option("--plot", metavar="FILE", help="Draw a subject's timeline to a .png, .svg or .pdf.")
@click.option("--plot-subject", metavar="NAME", help="Whose timeline. [default: the first subject]")
def decode(
    model: str, table: str, output: str, plot: str | None, plot_subject: str | None, **given: Any
) -> None:
    """Add to each row its state on the best path, and every state's probability.

    Columns have the names that they had in training, unless options say otherwise.
    Labels are only drawn, never used.

    \b
    Example:
      postagger series decode mood.model others.csv -o decoded.csv --plot timeline.png
    """
    output = check_output(output, model, table)
    plot = plot and check_plot(plot, model, table, extra="series")
    loaded = series.SeriesModel.load(model)
    rows = loaded.read(table, **given)
    if plot:
        loaded.draw(rows, plot, plot_subject)
    series.write_table(loaded.decoded(rows), output, [rows.options.subject or ""], _DIGITS)


@command.command()
@_applying
@click.option("--steps", "--days", type=int, default=7, show_default=True, help="How far ahead.")
def forecast(model: str, table: str, output: str, steps: int, **given: Any) -> None:
    """Give the states' probabilities for the steps after each subject's last row.

    Past labels are used only if --label is given.

    \b
    Example:
      postagger series forecast mood.model others.csv --steps 3
    """
    output = check_output(output, model, table)
    loaded = series.SeriesModel.load(model)
    subject = given["subject"] or loaded.roles["subject"] or ""
    series.write_table(loaded.forecast(table, steps, **given), output, [subject], _DIGITS)


@command.command()
@_learning
@_shape
@click.option("--folds", type=int, default=5, show_default=True, help="Groups of subjects.")
def evaluate(table: str, **given: Any) -> None:
    """Score the labels found for unseen subjects, beside no chain and the majority label.

    \b
    Example:
      postagger series evaluate all.csv --subject person --time date --label mood
    """
    click.echo(series.evaluate(table, progress=True, **given))


@command.command()
@_learning
@click.option(
    "--states",
    metavar="N,N",
    callback=_whole_numbers,
    help="Numbers of states to try. [default: one for each label, or 2,3,4,5,6]",
)
@click.option(
    "--mixtures",
    metavar="N,N",
    callback=_whole_numbers,
    help="Numbers of Gaussians to try. [default: 1,2,4,8 with labels, or 1]",
)
@click.option("--covariance", metavar="A,B", help="Kinds to try. [default: diagonal,full,tree]")
@click.option("--plot", metavar="FILE", help="Draw the comparison to a .png, .svg or .pdf.")
def select(table: str, plot: str | None, **given: Any) -> None:
    """Compare models by held-out likelihood and BIC, and rank the columns by importance.

    \b
    Example:
      postagger series select all.csv --subject person --time date --label mood --plot select.png
    """
    plot = plot and check_plot(plot, table, extra="series")
    selection = series.select(table, progress=True, **given)
    click.echo(selection)
    if plot:
        selection.plot(plot)
