"""What a search found: as tokens, as counts, and as a table with the words around each match."""

from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, Protocol

import numpy as np
lazy from pandas import DataFrame

from postagger.basics.collector import collector_paused
from postagger.basics.errors import InputError
from postagger.kernels.arrays import Array, Indices, ranges, split_rows, starts_of
from postagger.kernels.column import Column
from postagger.kernels.spans import SEPARATOR, Spans, to_utf8
from postagger.text import glossary, tagsets
from postagger.text.frames import NamedColumns, as_frame
from postagger.text.tokens import ANALYSES, Token, as_tokens
from postagger.text.typography import normalise
from postagger.text.widths import widths_before
lazy from postagger.patterns.pattern import Pattern

CONTEXT = 40  # characters on each side
_OF_ONE_WORD = {"word", "tag", "confidence", *ANALYSES}


class Searchable(Protocol):
    """The part of a `Text` that a search reads."""

    words: Spans
    sentence_starts: Indices
    columns: Mapping[str, Column]
    origin: Any

    @property
    def document_starts(self) -> Indices: ...
    def offsets(self) -> tuple[Indices, Indices]: ...
    def table(self) -> NamedColumns: ...


class Match(list[Token]):
    """The tokens of one match. Its place is given as in the token table."""

    document: int
    sentence: int

    @property
    def text(self) -> str:
        """The words, with a space between each two."""
        return " ".join(token.text for token in self)

    @property
    def start(self) -> int:
        return self[0].start

    @property
    def end(self) -> int:
        return self[-1].end

    def __str__(self) -> str:
        return self.text


class Matches(Sequence[Match]):
    """The matches of a pattern in a text, in order."""

    def __init__(self, text: Searchable, pattern: Pattern) -> None:
        self._text = text
        columns: Any = text.columns  # a reader may have deferred them, so they are not copied
        if "word" in pattern.attributes:
            columns = ChainMap({"word": Column.of(text.words)}, columns)
        # (matches,) each, into the text's words
        self.starts, self.ends = pattern.find(
            columns, text.sentence_starts, tagsets.UPOS, _as_typed
        )

    def counts(self, by: str = "word") -> Counter[str]:
        """How often each match occurs, commonest first. `by` may also be lemma, upos or xpos."""
        values, ids = Column.of(self.phrases(by))
        counts = Counter(dict(zip(values.strings(), np.bincount(ids).tolist(), strict=True)))
        return Counter(dict(counts.most_common()))

    def to_pandas(self, context: int = CONTEXT) -> DataFrame:
        """A row for each match, with as many whole words on each side as fit in `context`."""
        return as_frame(self.table(context))

    def phrases(self, attribute: str) -> Spans:
        """Each match's words, lemmas or tags, with a space between each two."""
        if attribute != "word" and attribute not in self._text.columns:
            choices = ", ".join(("word", *self._text.columns))
            raise InputError(f"These words have no {attribute!r}. Count by one of {choices}.")
        rows, starts = self._rows
        if attribute == "word":
            spaced = _spaced(self._text.words.take(rows))
        else:
            spaced = _spaced(self._text.columns[attribute].take(rows).spans())
        return _runs(spaced, starts[:-1], starts[1:])

    def in_context(self, context: int) -> tuple[Spans, Spans, Spans]:
        """The words before each match in its sentence, its own, and those after it."""
        if context < 0:
            raise InputError(f"The context is a number of characters, so it cannot be {context}.")
        spaced, sentence_starts = _spaced(self._text.words), self._text.sentence_starts
        before = widths_before(spaced.data, np.append(spaced.starts, len(spaced.data)))
        next_sentences = sentence_starts.searchsorted(self.starts, "right")
        firsts = before.searchsorted(before[self.starts] - context - 1)
        lasts = before.searchsorted(before[self.ends] + context + 1, "right") - 1
        return (
            _runs(spaced, np.maximum(firsts, sentence_starts[next_sentences - 1]), self.starts),
            _runs(spaced, self.starts, self.ends),
            _runs(spaced, self.ends, np.minimum(lasts, sentence_starts[next_sentences])),
        )

    def places(self) -> tuple[Indices, Indices]:
        """Each match's document, and its start in that."""
        text = self._text
        documents = text.sentence_starts[text.document_starts].searchsorted(self.starts, "right")
        return documents - 1 + text.origin.document, text.offsets()[0][self.starts]

    def table(self, context: int = CONTEXT) -> NamedColumns:
        own = np.arange(len(self), dtype=np.int32)
        phrases = dict(zip(("left", "match", "right"), self.in_context(context), strict=True))
        table: dict[str, Column | Array] = {}
        for name, cells in self._token_table.items():
            if name in phrases:
                raise InputError(f"The table of matches has its own column {name!r}. Rename yours.")
            if name == "word":
                table |= {side: Column(words, own) for side, words in phrases.items()}
            elif name not in _OF_ONE_WORD:
                table[name] = cells.take(self.ends - 1 if name == "end" else self.starts)
            elif name not in ("confidence", "feats"):
                table[name] = Column(self.phrases(name), own)
        return table

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[Match]:
        return iter(self._matches)

    def __getitem__(self, index: Any) -> Any:
        return self._matches[index]

    def __repr__(self) -> str:
        return f"<Matches: {len(self):,}>"

    @cached_property
    def _token_table(self) -> Any:
        return self._text.table()

    @cached_property
    def _rows(self) -> tuple[Indices, Indices]:
        """The words of all the matches, and where each match starts among them."""
        return ranges(self.starts, self.ends - self.starts)

    @cached_property
    def _matches(self) -> list[Match]:
        (rows, starts), table = self._rows, self._token_table
        columns = {name: column.take(rows) for name, column in self._text.columns.items()}
        tags = columns["tag"].strings() if "tag" in columns else repeat(tagsets.UNTAGGED)
        words = self._text.words.take(rows).strings()
        places = (table[name][self.starts].tolist() for name in ("document", "sentence"))
        with collector_paused():
            tokens = as_tokens(words, table["start"][rows], table["end"][rows], tags, columns)
            matches = list(map(Match, split_rows(tokens, starts)))
            for match, document, sentence in zip(matches, *places, strict=True):
                match.document, match.sentence = document, sentence
        return matches


def search(text: Searchable, source: str) -> Matches:
    pattern = Pattern(source)
    matches = Matches(text, pattern)
    pattern.check_tags(possible_tags(listed_tags(text, pattern)))
    return matches


def listed_tags(text: Searchable, pattern: Pattern) -> dict[str, set[str]]:
    """A model's columns list every tag that it has; a corpus's, those in this part of it."""
    names = (name for name in ("upos", "xpos", "tag") if name in text.columns)
    listed = {name: set(text.columns[name].names()) for name in names}
    if "feats" in pattern.attributes and "feats" in text.columns:
        listed["feats"] = set("|".join(text.columns["feats"].names()).split("|"))
    return listed


def possible_tags(listed: Mapping[str, set[str]]) -> dict[str, set[str]]:
    """The listed tags, and the others of any standard tagset that they are from."""
    return {name: tags.union(_standard(name, tags)) for name, tags in listed.items()}


def _standard(column: str, tags: set[str]) -> Iterable[str]:
    if column == "feats":
        return (tagsets.UNTAGGED, *(name for name in glossary.names()["features"] if "=" in name))
    if column == "upos":
        return tagsets.UPOS
    others = (tagsets.UNIVERSAL, tagsets.PENN)
    standards = others if column == "xpos" else (tagsets.UPOS, *others)
    return next((tagset for tagset in standards if tags - {tagsets.UNTAGGED} <= tagset), ())


def _as_typed(words: Spans) -> tuple[Indices, Spans]:
    """Those that are typeset, as *n’t* is, and how each is typed. A dash stays one character."""
    spaced = _spaced(words)
    rows = np.unique(spaced.ends.searchsorted(np.flatnonzero(spaced.data >= 0xC0), "right"))
    typed = (min(normalise(word), word, key=len) for word in words.take(rows).strings())
    return rows, Spans.of(list(typed))


def _spaced(strings: Spans) -> Spans:
    """The strings in a buffer of their own, each followed by a space."""
    starts = starts_of(strings.ends - strings.starts + 1)
    data = to_utf8(strings.joined() + SEPARATOR)
    data[starts[1:] - 1] = ord(" ")
    return Spans(data, starts[:-1], starts[1:])


def _runs(spaced: Spans, firsts: Indices, lasts: Indices) -> Spans:
    """The `_spaced` strings from each first up to each last, without the final space."""
    starts = spaced.starts[np.minimum(firsts, len(spaced.starts) - 1)]
    return Spans(spaced.data, starts, np.where(firsts < lasts, spaced.ends[lasts - 1] - 1, starts))
