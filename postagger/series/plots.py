"""A subject's timeline, and the comparison of models."""

import numpy as np
import pandas as pd

from postagger.basics.files import PathLike
from postagger.basics.plots import plot_file
from postagger.kernels.arrays import Floats, Ids
from postagger.series.panel import Panel, codes_of

_MOST_COLUMNS_DRAWN = 8


def draw_timeline(
    path: PathLike, rows: Panel, names: list[str], states: Ids, posteriors: Floats
) -> None:
    """The states above, shaded by their probabilities, and each numeric column below."""
    columns = [*rows.options.features, *rows.options.counts][:_MOST_COLUMNS_DRAWN]
    # Each row shades its own step, and the gaps between rows stay blank.
    half, times = rows.step.length / 2, rows.shown_times(rows.times)
    edges = rows.shown_times(np.column_stack([rows.times - half, rows.times + half]).ravel())
    shades = np.full((len(names), len(edges) - 1), np.nan)
    shades[:, ::2] = posteriors.T
    with plot_file(path, 10, 3 + len(columns)) as figure:
        heights = [3, *[1] * len(columns)]
        top, *below = figure.subplots(
            len(heights), sharex=True, squeeze=False, height_ratios=heights
        )[:, 0]
        levels = np.arange(len(names) + 1) - 0.5
        mesh = top.pcolormesh(edges, levels, shades, cmap="Blues", vmin=0, vmax=1, rasterized=True)
        figure.colorbar(mesh, ax=top, label="Probability", pad=0.01)
        top.plot(times, states, ".", color="tab:orange", markersize=5, label="Best path")
        labels = codes_of(rows.labels, names)
        if (known := labels >= 0).any():
            top.plot(times[known], labels[known] + 0.25, "|", color="tab:red", label="Label")
        top.set_yticks(range(len(names)), names)
        top.set_ylabel("State")
        top.set_title(rows.subjects[0], loc="left")
        top.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False)
        for axes, name, values in zip(below, columns, rows.numbers.T, strict=False):
            axes.plot(times, values, ".", color="0.3", markersize=3)
            axes.set_ylabel(name, rotation=0, horizontalalignment="right")


def draw_selection(path: PathLike, models: pd.DataFrame, importance: pd.Series) -> None:
    size = "mixtures" if "mixtures" in models and models["mixtures"].nunique() > 1 else "states"
    others = [
        name
        for name in ("covariance", "states")
        if name in models and name != size and models[name].nunique() > 1
    ]
    lines = list(models.groupby(others)) if others else [((), models)]
    titles = {
        "held_out": "Held-out log likelihood a row (higher is better)",
        "bic": "BIC (lower is better)",
    }
    with plot_file(path, 13, 4) as figure:
        *curves, bars = figure.subplots(1, 3, squeeze=False)[0]
        for axes, (score, title) in zip(curves, titles.items(), strict=True):
            for key, line in lines:
                label = ", ".join(
                    each if isinstance(each, str) else f"{each} states" for each in key
                )
                axes.plot(line[size], line[score], marker="o", label=label)
            axes.set(xlabel=size.capitalize(), xticks=models[size].unique(), title=title)
        if others:
            curves[0].legend(frameon=False)
        bars.barh(importance.index[::-1], 100 * importance.to_numpy()[::-1])
        bars.set(title="Importance", xlabel="Points of accuracy lost when shuffled")
