"""The HTML report's figures, as SVG.

Margins are set here: matplotlib's layout engines draw everything twice, which doubles the time.
"""

import base64
import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullLocator

from postagger.evaluation.scores import Scores
from postagger.evaluation.tables import confused_tags, printable

_PIXELS_AN_INCH = 96
_MOST_TAGS, _TAGS_OF_MANY, _LONGEST_LABEL = 52, 30, 24  # Penn's tags all fit
_FEWEST_IN_A_BIN = 10
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555")
_STYLE = {
    "font.size": 9,
    "text.parse_math": False,  # PRP$ and $ are tags
    "svg.fonttype": "none",  # the browser has fonts for every script
    "svg.hashsalt": "postagger",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e3e3e3",
    "axes.axisbelow": True,
}


class Picture(NamedTuple):
    caption: str
    address: str  # a data: URL
    width: int


@contextmanager
def drawing() -> Iterator[None]:
    """Our style, whatever the user's own settings are."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def legend(taggers: Sequence[Scores]) -> dict[str, str]:
    """Each tagger's colour. The page shows them, since it can wrap long names."""
    return dict(zip((scores.name for scores in taggers), cycle(_COLOURS), strict=False))


def _axes(width: float, height: float, left: float, bottom: float, top: float = 0.15) -> Axes:
    """Axes of this size with these margins, in inches."""
    whole_width, whole_height = left + width + 0.25, bottom + height + top
    return Figure((whole_width, whole_height)).add_axes(
        (left / whole_width, bottom / whole_height, width / whole_width, height / whole_height)
    )


def _picture(axes: Axes, caption: str) -> Picture:
    figure, svg = axes.get_figure(root=True), io.BytesIO()
    assert figure is not None
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    address = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    return Picture(caption, address, round(figure.get_figwidth() * _PIXELS_AN_INCH))


def _labels(tags: Sequence[str]) -> tuple[list[str], float]:
    """Tags as labels, and the inches that the longest needs."""
    labels = [
        tag if len(tag) <= _LONGEST_LABEL else tag[: _LONGEST_LABEL - 1] + "…"
        for tag in map(printable, tags)
    ]
    return labels, 0.25 + 0.09 * max(map(len, labels))


def _room_for(tags: int) -> int:
    return _MOST_TAGS if tags <= _MOST_TAGS else _TAGS_OF_MANY


def heat_map(scores: Scores) -> Picture:
    tags, cut = confused_tags(scores, _room_for(len(scores.tags)))
    counts = np.array([[scores.confusion.get(x, {}).get(y, 0) for y in tags] for x in tags])
    errors = np.where(np.eye(len(tags), dtype=bool), 0, counts)
    labels, margin = _labels(tags)
    cell = 0.3 if len(tags) <= 20 else 0.23 if len(tags) <= _TAGS_OF_MANY else 0.19
    axes = _axes(cell * len(tags), cell * len(tags), margin + 0.25, 0.1, top=margin + 0.25)
    scale = LogNorm(0.7, max(errors.max(), 2))
    axes.imshow(np.ma.masked_equal(errors, 0), "OrRd", scale, aspect="auto", interpolation="none")
    diagonal = np.ma.masked_equal(np.eye(len(tags)), 0)
    axes.imshow(diagonal, "Greys", vmin=0, vmax=5, aspect="auto", interpolation="none")
    lines = np.arange(len(tags) + 1) - 0.5
    for draw in (axes.hlines, axes.vlines):
        draw(lines, lines[0], lines[-1], color="#e3e3e3", linewidth=0.5)
    # Text and not ticks, which take several times as long to make.
    for place, label in enumerate(labels):
        axes.text(-0.7, place, label, ha="right", va="center")
        axes.text(place, -0.7, label, ha="center", va="bottom", rotation=90)
    for row, column in zip(*np.nonzero(errors), strict=True):
        count = int(errors[row, column])
        colour = "white" if scale(count) > 0.65 else "black"
        text = str(count) if count < 1000 else f"{count / 1000:.0f}k"
        axes.text(column, row, text, ha="center", va="center", size=2 + 22 * cell, color=colour)
    axes.set_axis_off()
    axes.figure.text(0.005, 0.5, "Gold", rotation=90, va="center", weight="bold")
    axes.figure.text(0.5, 0.995, "Predicted", ha="center", va="top", weight="bold")
    return _picture(axes, f"Words given the wrong tag by {scores.name}{cut}.")


def tag_bars(taggers: Sequence[Scores]) -> Picture:
    gold = {tag: score.gold for tag, score in taggers[0].tags.items() if score.gold}
    tags = list(gold)[: _room_for(len(gold))]
    labels, margin = _labels([f"{tag} ({gold[tag]:,})" for tag in tags])
    axes = _axes(3.2, len(tags) * (0.11 + 0.06 * len(taggers)), margin, 0.3, top=0.3)
    step = 0.8 / len(taggers)
    for order, (scores, colour) in enumerate(zip(taggers, legend(taggers).values(), strict=True)):
        places = np.arange(len(tags)) - 0.4 + step * (order + 0.5)
        axes.barh(places, [100 * (scores.tags[tag].f1 or 0) for tag in tags], step, color=colour)
    axes.set_yticks(range(len(tags)), labels)
    axes.set(xlim=(0, 100), ylim=(len(tags) - 0.5, -0.5))
    axes.tick_params(labeltop=True, left=False)
    axes.grid(axis="x")
    which = (
        f"the {len(tags)} commonest of {len(gold):,} tags" if len(tags) < len(gold) else "each tag"
    )
    return _picture(axes, f"F1 (%) of {which}, with its number of words.")


def _curves(lines: dict[str, Any], colours: dict[str, str], across: str, up: str) -> Axes:
    axes = _axes(2.7, 2.4, 0.7, 0.5)
    for name, points in lines.items():
        xs, ys = np.reshape(points, (-1, 2)).T
        axes.plot(xs, ys, "o-", markersize=3, color=colours[name], clip_on=False)
    axes.set(xlabel=across, ylabel=up)
    axes.ticklabel_format(useOffset=False)
    axes.grid()
    return axes


def curves(taggers: Sequence[Scores]) -> Iterator[Picture]:
    """Those of the learning, calibration and coverage curves that the report has."""
    colours, accuracy = legend(taggers), "Words right (%)"
    learning = {
        s.name: [(words, 100 * right) for words, right in s.learning_curve]
        for s in taggers
        if s.learning_curve
    }
    if learning:
        axes = _curves(learning, colours, "Training words", accuracy)
        axes.set_xscale("log", base=2)
        axes.set_xticks([words for words, _ in next(iter(learning.values()))][::-2])
        axes.xaxis.set(major_formatter=EngFormatter(places=0, sep=""), minor_locator=NullLocator())
        yield _picture(axes, "Learning curve.")
    sure = {s: s.calibration for s in taggers if s.calibration}
    if not sure:
        return
    bins = {
        s.name: [
            (100 * (b.confidence or 0), 100 * (b.accuracy or 0))
            for b in found.bins
            if b.words >= _FEWEST_IN_A_BIN
        ]
        for s, found in sure.items()
    }
    axes = _curves(bins, colours, "Confidence (%)", accuracy)
    axes.plot([0, 100], [0, 100], "--", color="grey", linewidth=1, zorder=1)
    axes.set(xlim=(0, 100), ylim=(0, 100))
    yield _picture(
        axes,
        "Calibration: beneath the dashes a tagger is too sure. "
        f"Bins of under {_FEWEST_IN_A_BIN} words are not drawn.",
    )
    kept = {s.name: [(100 * p.coverage, 100 * p.accuracy) for p in s.coverage] for s in sure}
    axes = _curves(kept, colours, "Words kept (%)", accuracy)
    yield _picture(axes, "Accuracy as the least sure words are set aside.")
