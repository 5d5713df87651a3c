"""Text in which some words are followed by their UPOS tag, as in `Book{VERB} a table`."""

import re
from collections.abc import Iterator
from pathlib import Path

from postagger.text.typography import normalise
from postagger.tokenize import character_offsets, tokenize

MARK = re.compile(r"\{([A-Z]+)\}")
HASHTAG_SHAPE = re.compile(r"#[A-Za-z]\w+")


def unmarked(text: str) -> str:
    return MARK.sub("", text)


def mark_of(word: str) -> str | None:
    found = MARK.search(word)
    return found[1] if found else None


def lines_of(path: Path) -> list[str]:
    """Without comments and headings."""
    lines = normalise(path.read_text("utf-8")).splitlines()
    return [line for line in lines if line and not re.match("#+ ", line)]


def marked_words(line: str) -> Iterator[str]:
    """A line's words, each with its mark. A hashtag that has none is a name."""
    pieces, text, marks = MARK.split(line), "", {}
    for before, tag in zip(pieces[::2], pieces[1::2], strict=False):
        text += before
        marks[len(text)] = tag
    words = tokenize(text + pieces[-1]).words
    _, ends = character_offsets(words)
    for word, end in zip(words.strings(), ends.tolist(), strict=True):
        tag = marks.get(end, "PROPN" if HASHTAG_SHAPE.fullmatch(word) else None)
        yield f"{word}{{{tag}}}" if tag else word
