"""Counting sentences, documents and characters through the pieces of a stream."""

from typing import NamedTuple

import numpy as np

from postagger.text.text import Origin, Text


class Position(NamedTuple):
    """How much came before a piece."""

    sentences: int = 0  # in the whole input
    documents: int = 0  # in its file
    characters: int = 0  # in the last of those

    def in_next_file(self) -> Position:
        return Position(self.sentences)

    def place(self, text: Text, file: str | None, measures_words: bool) -> tuple[Text, Position]:
        """The piece with its origin, and the position after it.

        Words that came already split are counted in characters only with `measures_words`.
        """
        goes_on = text.documents.continued and self.documents > 0
        origin = Origin(file, self.documents - goes_on, self.sentences, self.characters * goes_on)
        count = len(text.documents.firsts)
        is_measured = count and (measures_words or text.places is not None)
        characters = origin.character * (count == 1) + _last_length(text) if is_measured else 0
        after = Position(self.sentences + len(text), origin.document + count, characters)
        return text.replace(origin=origin), after


def _last_length(text: Text) -> int:
    """Of the last document, in characters, as `Text.offsets` counts them."""
    if text.places is not None:
        data = text.places.data[text.documents.source_starts[-1] :]
        return int(np.count_nonzero(data.view(np.int8) >= -0x40))  # not continuation bytes
    words = text.words.take(slice(text.sentence_starts[text.documents.firsts[-1]], None))
    return len(words.joined()) + (len(words.starts) > 0)
