"""Counts as bars."""

from postagger.basics.files import PathLike
from postagger.basics.plots import plot_file
from postagger.search.concordance import shown
from postagger.search.counts import MatchCounts

MOST_BARS = 40
_USUAL_BARS = 20
_LONGEST_LABEL = 50


def plot_counts(counts: MatchCounts, pattern: str, path: PathLike, top: int | None = None) -> None:
    """Each group's rate, or with no groups the commonest matches."""
    if counts.by:
        totals = {group: counts.matches[group].total() for group in counts.groups()}
        bars = [(group, counts.rate(count, group), count) for group, count in totals.items()]
        measure, available = "Matches per million words (and their number)", len(bars)
        if len(bars) > MOST_BARS:
            bars = sorted(bars, key=lambda bar: -bar[1])[:MOST_BARS]
    else:
        commonest = counts.matches[""].most_common(min(top or _USUAL_BARS, MOST_BARS))
        bars = [(phrase, count, count) for phrase, count in commonest]
        measure, available = "Matches", len(counts.matches[""])
    with plot_file(path, 8, 1.5 + 0.28 * len(bars)) as figure:
        axes = figure.subplots()
        drawn = axes.barh(range(len(bars)), [length for _, length, _ in bars])
        axes.bar_label(drawn, [f"{count:,}" for _, _, count in bars], padding=3)
        axes.set_yticks(range(len(bars)), [_label(name) or "(empty)" for name, _, _ in bars])
        axes.margins(x=0.08, y=0.02)
        axes.invert_yaxis()
        axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        if len(bars) < available:
            measure += f": the highest {len(bars)} of {available:,}"
        axes.set(xlim=(0, None), xlabel=measure, ylabel=counts.by or "", title=_label(pattern))


def _label(text: str) -> str:
    """A long one keeps its end, which is what tells paths apart."""
    return shown(text if len(text) <= _LONGEST_LABEL else f"…{text[-_LONGEST_LABEL:]}")
