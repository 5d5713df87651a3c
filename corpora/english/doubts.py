"""Queue again those sentences of a queue of which the students are least sure."""

from pathlib import Path

import click
import numpy as np
from labelled import WordList
from panel import Panel
from queues import read_queue, write_queue

WORDS = 2_000_000
_FILE = click.Path(exists=True, path_type=Path)


@click.command(help=__doc__)
@click.argument("queue", type=_FILE)
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--student", "students", multiple=True, required=True, type=_FILE)
def main(queue: Path, output: Path, students: tuple[Path, ...]) -> None:
    panel, rows = Panel(students), read_queue(queue)
    text = panel.read([line for _, _, line in rows], WordList(panel.tags))
    ranked = np.argsort(-text.doubts(np.random.default_rng(0)))
    enough = np.searchsorted(np.diff(text.sentence_starts)[ranked].cumsum(), WORDS)
    write_queue(output, (tuple(rows[number]) for number in ranked[:enough]))


if __name__ == "__main__":
    main()
