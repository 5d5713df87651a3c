"""How often each match occurs, in all the text or in each group of its documents."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from postagger.basics.errors import InputError
from postagger.formats.delimited import find_column
from postagger.formats.render import field_text, joined, picked
from postagger.kernels.arrays import Floats, Indices
from postagger.kernels.column import Column, combinations
from postagger.kernels.spans import Spans
from postagger.search.concordance import shown, spaces
from postagger.text.frames import NamedColumns
from postagger.text.matches import Matches
from postagger.text.text import Text
from postagger.text.widths import widths

_RATE = "per million"
_WIDEST = 60  # a longer cell pushes the rest of its row aside


@dataclass
class MatchCounts:
    """Counts that add. With no `by`, the one group is the empty string."""

    by: str | None = None  # `file`, or a kept column
    words: Counter[str] = field(default_factory=Counter)  # in each group, punctuation among them
    matches: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @classmethod
    def of(
        cls, text: Text, file: str, matches: Matches, attribute: str, by: str | None
    ) -> MatchCounts:
        counts, groups = cls(by), _groups(text, file, by)
        first_words = text.sentence_starts[text.document_starts]
        sizes = np.bincount(groups.ids, np.diff(first_words), len(groups.names())).astype(np.int64)
        counts.words.update(dict(zip(groups.names(), sizes.tolist(), strict=True)))
        documents = first_words.searchsorted(matches.starts, "right") - 1
        pair = groups.take(documents), Column.of(matches.phrases(attribute))
        numbers, examples = combinations(pair)
        names, phrases = (column.take(examples).strings() for column in pair)
        for name, phrase, count in zip(names, phrases, np.bincount(numbers).tolist(), strict=True):
            counts.matches[name][phrase] = count
        return counts

    def add(self, other: MatchCounts) -> None:
        self.words.update(other.words)
        for group, phrases in other.matches.items():
            self.matches[group].update(phrases)

    def groups(self) -> list[str]:
        """Files in the order of reading; other groups sorted, with numbers as numbers."""
        return list(self.words) if self.by == "file" else sorted(self.words, key=_in_order)

    def rate(self, count: int, group: str) -> float:
        return round(count * 1e6 / max(self.words[group], 1), 2)

    def table(self, top: int | None = None) -> NamedColumns:
        """A group with no matches has one row, with a count of 0."""
        rows = [
            (group, phrase, count)
            for group in self.groups()
            for phrase, count in self.matches[group].most_common(top) or [("", 0)] * bool(self.by)
        ]
        table: NamedColumns = {
            "match": Column.of(Spans.of([phrase for _, phrase, _ in rows])),
            "count": np.array([count for _, _, count in rows], np.int64),
            "per_million": np.array([self.rate(count, group) for group, _, count in rows], float),
            "words": np.array([self.words[group] for group, _, _ in rows], np.int64),
        }
        if self.by in table:
            raise InputError(f"The table of counts has its own column {self.by!r}. Rename yours.")
        return (
            {self.by: Column.of(Spans.of([row[0] for row in rows])), **table} if self.by else table
        )

    def report(self, top: int | None = None) -> bytes:
        """The commonest matches, and then the total of each group."""
        groups = self.groups()
        commonest = [self.matches[group].most_common(top) for group in groups]
        of_rows = np.arange(len(groups)).repeat(list(map(len, commonest)))
        phrases = Spans.of([shown(phrase) for phrase, _ in chain(*commonest)])
        counts = np.array([count for _, count in chain(*commonest)], np.int64)
        totals = np.array([self.matches[group].total() for group in groups], np.int64)
        words = np.array([self.words[group] for group in groups], np.int64)
        listed = {"match": phrases, "count": counts, _RATE: _rates(counts, words[of_rows])}
        summed = {"matches": totals, "words": words, _RATE: _rates(totals, words)}
        by = [(shown(self.by), Spans.of(list(map(shown, groups))))] if self.by else []
        by_row = [(name, cells.take(of_rows)) for name, cells in by]
        return b"\n".join(map(_aligned, ([*by_row, *listed.items()], [*by, *summed.items()])))


def _groups(text: Text, file: str, by: str | None) -> Column:
    """The group of each document."""
    if by is None or by == "file":
        return Column.filled(file if by else "", len(text.documents.firsts))
    fields = text.documents.fields
    cells = list(fields.values())[find_column(list(fields), by, file)]
    return Column.of(Spans.of(list(map(field_text, cells.tolist()))))


def _in_order(group: str) -> tuple[int, float, str]:
    try:
        return 0, np.nan_to_num(float(group)), group
    except ValueError:
        return 1, 0, group


def _rates(counts: Indices, words: Indices) -> Floats:
    return np.asarray(counts * 1e6 / np.maximum(words, 1))


def _aligned(columns: Sequence[tuple[str, Any]]) -> bytes:
    """Under their names: strings to the left, and numbers to the right."""
    parts: list[Spans | str] = []
    for name, cells in columns:
        if not (is_text := isinstance(cells, Spans)):
            distinct, ids = np.unique(cells, return_inverse=True)
            cells = picked(list(map(str, distinct.round(1).tolist())), ids)
        cells = Spans.concatenate([Spans.of([name]), cells])
        taken = widths(cells)
        room = spaces(np.maximum(min(int(taken.max()), _WIDEST) - taken, 0))
        parts += [cells, room, "  "] if is_text else [room, cells, "  "]
    return joined(*parts[:-1], "\n").data.tobytes()
