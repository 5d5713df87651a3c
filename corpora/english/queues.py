"""A queue is a file of sentences for the teacher. None may stand in a dev or test file."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from marks import lines_of, unmarked

import postagger
from postagger.basics.files import atomic_write

LONGEST_SENTENCE, LONGEST_WORD = 60, 40
SHARED_RUN = 8  # words in a row that mark a sentence as held out


class Gate:
    """Admits a sentence unless it is too long, or one of these files holds it."""

    def __init__(self, held_out: Iterable[Path]) -> None:
        texts = (text for path in held_out for text in _texts(path))
        self._forbidden = set[str]().union(*map(_fingerprints, texts))

    def admits(self, words: list[str]) -> bool:
        fits = len(words) <= LONGEST_SENTENCE and max(map(len, words)) <= LONGEST_WORD
        return fits and self._forbidden.isdisjoint(_fingerprints(" ".join(words)))


def _texts(path: Path) -> Iterator[str]:
    """Of a file of cases, of marked text, or of a corpus."""
    if path.suffix == ".jsonl":
        return (json.loads(line)["text"] for line in path.read_text("utf-8").splitlines())
    if path.suffix == ".txt":
        return iter(lines_of(path))
    return (" ".join(words) for words, _ in postagger.read_corpus(path))


def _fingerprints(text: str) -> set[str]:
    """The sentence's letters, and those of each long run of its words."""
    plain = re.findall(r"[^\W_]+", unmarked(text).lower().replace(" n't", "n't"))
    runs = range(len(plain) - SHARED_RUN + 1)
    return {"".join(plain), *("".join(plain[first : first + SHARED_RUN]) for first in runs)}


def write_queue(path: Path, rows: Iterable[tuple[str, str, str]]) -> None:
    """A row is a source's name, `plain` or `command`, and words with spaces between them."""
    with atomic_write(path) as file:
        file.write("".join("\t".join(row) + "\n" for row in rows).encode())


def read_queue(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text("utf-8").rstrip("\n").split("\n")]
