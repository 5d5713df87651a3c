"""The HTML report's figures, as SVG. Each has its title, axis titles and key inside it.

Margins are set here: matplotlib's layout engines draw everything twice, which doubles the time.
"""

import io
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, NullLocator

from postagger.evaluation.scores import Scores
from postagger.evaluation.tables import confused_tags, printable
from postagger.text.widths import display_width

_PIXELS_AN_INCH = 96
_LETTER, _LINE = 0.085, 0.17  # the inches that text takes
_MOST_TAGS, _TAGS_OF_MANY, _LONGEST_LABEL = 52, 30, 24  # Penn's tags all fit
_FEWEST_IN_A_BIN = 10
# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers serve in grey print.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555")
_MARKERS = "os^Dv"
_GREY = "#e3e3e3"
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_STYLE = {
    "font.size": 9,
    "text.parse_math": False,  # PRP$ and $ are tags
    "svg.fonttype": "none",  # the browser has fonts for every script
    "svg.hashsalt": "postagger",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": _GREY,
    "axes.axisbelow": True,
    "lines.markersize": 4,
}

Looks = Mapping[str, dict[str, Any]]  # each tagger's colour and marker


class Picture(NamedTuple):
    title: str
    caption: str
    svg: bytes
    width: int


@contextmanager
def drawing() -> Iterator[None]:
    """Our style, whatever the user's own settings are."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def _looks(taggers: Sequence[Scores]) -> Looks:
    return {
        scores.name: {"color": colour, "marker": marker}
        for scores, colour, marker in zip(taggers, cycle(_COLOURS), cycle(_MARKERS), strict=False)
    }


def _wrapped(text: str, inches: float) -> list[str]:
    text = printable(text)
    letters = inches / _LETTER * len(text) / max(display_width(text), 1)
    return textwrap.wrap(text, max(int(letters), 1), break_on_hyphens=False) or [""]


def _axes(
    title: str, size: tuple[float, float], margins: tuple[float, float, float], legend: Looks
) -> Axes:
    """Axes of this size in inches, with these margins left, below and above, under a legend."""
    (width, height), (left, below, above) = size, margins
    whole_width = max(left + width + 0.25, 3.4)
    lines: list[tuple[str, dict[str, Any] | None]] = []  # a name's first line has its look
    for name, look in legend.items():
        first, *rest = _wrapped(name, whole_width - 0.6)
        lines += [(first, look), *((line, None) for line in rest)]
    heading = _wrapped(title, whole_width - 0.3)
    whole_height = below + height + above + _LINE * (len(heading) + len(lines)) + 0.1
    figure = Figure((whole_width, whole_height))
    inches: dict[str, Any] = {"transform": figure.dpi_scale_trans}
    levels = iter(np.arange(whole_height - 0.12, 0, -_LINE))
    for line, level in zip(heading, levels, strict=False):
        figure.text(0.08, level, line, va="center", weight="bold", **inches)
    for (line, mark), level in zip(lines, levels, strict=False):
        figure.text(0.45, level, line, va="center", **inches)
        if mark:
            figure.add_artist(
                Line2D([0.1, 0.23, 0.36], [level] * 3, markevery=[1], **mark, **inches)
            )
    return figure.add_axes(
        (left / whole_width, below / whole_height, width / whole_width, height / whole_height)
    )


def _picture(axes: Axes, title: str, caption: str = "") -> Picture:
    figure, svg = axes.get_figure(root=True), io.BytesIO()
    assert figure is not None
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return Picture(title, caption, svg.getvalue(), round(figure.get_figwidth() * _PIXELS_AN_INCH))


def _labels(tags: Sequence[str]) -> list[str]:
    return [
        tag if len(tag) <= _LONGEST_LABEL else tag[: _LONGEST_LABEL - 1] + "…"
        for tag in map(printable, tags)
    ]


def _margin(labels: Sequence[str]) -> float:
    """The inches that these labels and an axis title need."""
    return 0.45 + 0.09 * max(map(display_width, labels))


def _room_for(tags: int) -> int:
    return _MOST_TAGS if tags <= _MOST_TAGS else _TAGS_OF_MANY


def heat_maps(taggers: Sequence[Scores]) -> Iterator[Picture]:
    """One for each tagger, with the same tags in the same order, on one scale."""
    every_tag = {tag for scores in taggers for tag in scores.tags}
    tags, cut = confused_tags(taggers, _room_for(len(every_tag)))
    counts = [
        [[s.confusion.get(gold, {}).get(tag, 0) * (tag != gold) for tag in tags] for gold in tags]
        for s in taggers
    ]
    scale = LogNorm(0.7, max(int(np.max(counts)), 2))  # so that one word is not white
    for scores, errors in zip(taggers, np.array(counts), strict=True):
        title = f"Errors of {scores.name}{cut}"
        yield _picture(_heat_map(title, errors, _labels(tags), scale), title)


def _heat_map(title: str, errors: Any, labels: list[str], scale: LogNorm) -> Axes:
    size, margin = len(labels), _margin(labels)
    cell = 0.3 if size <= 20 else 0.23 if size <= _TAGS_OF_MANY else 0.19
    axes = _axes(title, (cell * size, cell * size), (margin, 0.8, margin), {})
    axes.set(xlim=(-0.5, size - 0.5), ylim=(size - 0.5, -0.5))
    axes.set_axis_off()
    places = np.argwhere(errors)[:, ::-1]
    diagonal = np.arange(size)[:, None, None] + _SQUARE
    axes.add_collection(PolyCollection(list(diagonal), facecolor=_GREY))
    cells = list(places[:, None] + _SQUARE)
    axes.add_collection(PolyCollection(cells, array=errors[errors > 0], cmap="OrRd", norm=scale))
    lines = np.arange(size + 1) - 0.5
    for draw in (axes.hlines, axes.vlines):
        draw(lines, lines[0], lines[-1], color=_GREY, linewidth=0.5)
    # Text and not ticks, which take several times as long to make.
    for place, label in enumerate(labels):
        axes.text(-0.7, place, label, ha="right", va="center")
        axes.text(place, -0.7, label, ha="center", va="bottom", rotation=90)
    centred: dict[str, Any] = {"ha": "center", "va": "center"}
    middle, edge = (size - 1) / 2, -0.5 - (margin - 0.15) / cell
    axes.text(edge, middle, "Gold tag", rotation=90, **centred)
    axes.text(middle, edge, "Predicted tag", **centred)
    for (column, row), count in zip(places.tolist(), errors[errors > 0].tolist(), strict=True):
        colour = "white" if count > scale.inverse(0.65) else "black"
        axes.text(column, row, _short(count), size=2 + 22 * cell, color=colour, **centred)
    _colour_key(axes, scale)
    return axes


def _short(count: int) -> str:
    return str(count) if count < 1000 else f"{count / 1000:.0f}k"


def _colour_key(axes: Axes, scale: LogNorm) -> None:
    """Drawn by hand: matplotlib's colour bar takes as long as the map."""
    figure, most = axes.figure, round(scale.vmax or 0)
    inches: dict[str, Any] = {"transform": figure.dpi_scale_trans}
    counts = np.unique(np.geomspace(1, most, 7).round().astype(int))
    centres = 0.3 + 0.42 * np.arange(len(counts))
    swatches = [_SQUARE * (0.42, 0.12) + (centre, 0.38) for centre in centres]
    figure.add_artist(PolyCollection(swatches, array=counts, cmap="OrRd", norm=scale, **inches))
    figure.text(0.08, 0.52, "Words (log scale, the same for all taggers)", **inches)
    for centre, count in zip(centres, counts, strict=True):
        figure.text(centre, 0.16, f"{count:,}", ha="center", size=8, **inches)


def tag_bars(taggers: Sequence[Scores]) -> Picture:
    gold = {tag: score.gold for tag, score in taggers[0].tags.items() if score.gold}
    tags = list(gold)[: _room_for(len(gold))]
    title = "F1 of each tag"
    if len(tags) < len(gold):
        title = f"F1 of the {len(tags)} commonest of {len(gold):,} tags"
    labels = [f"{label} ({gold[tag]:,})" for tag, label in zip(tags, _labels(tags), strict=True)]
    looks = {name: {"color": x["color"], "linewidth": 6} for name, x in _looks(taggers).items()}
    height = max(len(tags) * (0.11 + 0.06 * len(taggers)), 1.2)
    axes = _axes(title, (3.2, height), (_margin(labels), 0.5, 0.3), looks)
    step = 0.8 / len(taggers)
    for order, scores in enumerate(taggers):
        places = np.arange(len(tags)) - 0.4 + step * (order + 0.5)
        lengths = [100 * (scores.tags[tag].f1 or 0) for tag in tags]
        axes.barh(places, lengths, step, color=looks[scores.name]["color"])
    axes.set_yticks(range(len(tags)), labels)
    axes.set(xlim=(0, 100), ylim=(len(tags) - 0.5, -0.5))
    axes.set(xlabel="F1 (%)", ylabel="Gold tag (words)")
    axes.tick_params(labeltop=True, left=False)
    axes.grid(axis="x")
    return _picture(axes, title)


def _curves(title: str, lines: Mapping[str, Any], looks: Looks, across: str) -> Axes:
    axes = _axes(title, (2.7, 2.4), (0.7, 0.5, 0.1), {name: looks[name] for name in lines})
    for name, points in lines.items():
        xs, shares = np.reshape(points, (-1, 2)).T
        axes.plot(xs, 100 * shares, clip_on=False, **looks[name])
    axes.set(xlabel=across, ylabel="Words right (%)")
    axes.ticklabel_format(useOffset=False)
    axes.grid()
    return axes


def curves(taggers: Sequence[Scores]) -> Iterator[Picture]:
    """Those of the learning, calibration and coverage curves that the report has."""
    looks = _looks(taggers)
    if learning := {s.name: s.learning_curve for s in taggers if s.learning_curve}:
        axes = _curves(title := "Learning curve", learning, looks, "Training words")
        axes.set_xscale("log", base=2)
        axes.set_xticks([words for words, _ in next(iter(learning.values()))][::-2])
        axes.xaxis.set(major_formatter=EngFormatter(places=0, sep=""), minor_locator=NullLocator())
        yield _picture(axes, title)
    bins = {
        s.name: [
            (100 * (b.confidence or 0), b.accuracy)
            for b in s.calibration.bins
            if b.words >= _FEWEST_IN_A_BIN
        ]
        for s in taggers
        if s.calibration
    }
    if not bins:
        return
    ideal = "perfect calibration"
    dashes = {ideal: {"color": "grey", "linestyle": "--", "linewidth": 1, "zorder": 1}}
    lines = {**bins, ideal: [(0, 0), (100, 1)]}
    axes = _curves(title := "Calibration", lines, {**looks, **dashes}, "Confidence (%)")
    axes.set(xlim=(0, 100), ylim=(0, 100))
    left_out = f"Bins of under {_FEWEST_IN_A_BIN} words are not drawn."
    yield _picture(axes, title, f"Beneath the dashes a tagger is too sure. {left_out}")
    kept = {
        s.name: [(100 * x.coverage, x.accuracy) for x in s.coverage] for s in taggers if s.coverage
    }
    axes = _curves(title := "Accuracy on the surest words", kept, looks, "Words kept (%)")
    yield _picture(axes, title, "The words of least confidence are set aside first.")
