"""Progress bars, drawn on standard error for long work on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from tqdm import tqdm

from postagger.basics.terminal import harmless

_QUIET_SECONDS = 1.0


@contextmanager
def progress_bar(
    description: str, total: int | None, unit: str, *, shown: bool = True
) -> Iterator[Callable[[int], object]]:
    """Give a function that advances the bar by some units."""
    if not (shown and sys.stderr and sys.stderr.isatty()):
        yield lambda units: None
        return

    with tqdm(
        file=sys.__stderr__,  # a bar needs the control characters that the command line filters
        desc=harmless(description),
        total=total,
        unit=unit,
        unit_scale=total is None or total > 9999,
        delay=_QUIET_SECONDS,
        leave=False,
    ) as bar:
        yield bar.update
