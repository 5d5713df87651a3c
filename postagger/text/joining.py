"""The pieces of a corpus as one text, and a choice of its sentences."""

from collections.abc import Collection, Iterable

import numpy as np

from postagger.kernels.arrays import Array, Indices, objects, starts_of, take_rows
from postagger.kernels.column import Column
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import NO_ROWS, Documents, Multiwords, Text


def concatenate(
    texts: Iterable[Text], columns: Collection[str], sentence_fields: Collection[str] = ()
) -> Text:
    """With those of these columns and fields that any piece has, and each sentence's `file`.

    Each distinct string is held once, and a piece's source is let go as soon as it is read.
    The column `word`, if it is named, numbers the words.
    """
    distinct = {name: Numbering() for name in ("word", "multiword", *columns)}
    parts: dict[str, list[Array]] = {name: [] for name in distinct}
    fields: dict[str, list[Array]] = {name: [] for name in ("file", *sentence_fields)}
    lengths, paragraphs, documents, starts, ends = ([NO_ROWS] for _ in range(5))
    words, sentences, found, file = 0, 0, {"file", "word"}, None
    for text in texts:
        found |= {*text.columns, *text.sentence_fields}
        parts["word"].append(distinct["word"].add(text.words))
        parts["multiword"].append(distinct["multiword"].add(text.multiwords.forms))
        for name in set(columns) - {"word"}:
            column = text.columns.get(name) or Column.filled(UNTAGGED, text.word_count)
            parts[name].append(distinct[name].add(column.values).take(column.ids))
        for name, cells in fields.items():
            absent = objects([text.origin.file if name == "file" else None]).repeat(len(text))
            cells.append(text.sentence_fields.get(name, absent))
        lengths.append(np.diff(text.sentence_starts))
        paragraphs.append(text.paragraph_firsts + sentences)
        goes_on = text.documents.continued and text.origin.file == file and sentences > 0
        documents.append(text.documents.firsts[int(goes_on) :] + sentences)
        starts.append(text.multiwords.starts + words)
        ends.append(text.multiwords.ends + words)
        words, sentences, file = words + text.word_count, sentences + len(text), text.origin.file

    def whole(name: str) -> Column:
        return Column(distinct[name].spans(), np.concatenate([np.empty(0, np.int32), *parts[name]]))

    def spans(name: str) -> Spans:
        return whole(name).spans()

    def rows(pieces: list[Array]) -> Indices:
        return np.concatenate(pieces or [NO_ROWS])

    return Text(
        spans("word"),
        starts_of(rows(lengths)),
        columns={name: whole(name) for name in columns if name in found},
        multiwords=Multiwords(rows(starts), rows(ends), spans("multiword")),
        paragraph_firsts=rows(paragraphs),
        documents=Documents(rows(documents)),
        sentence_fields={name: rows(cells) for name, cells in fields.items() if name in found},
    )


def take_sentences(text: Text, sentences: Indices) -> Text:
    """The chosen sentences, which are in order, with their columns, multiwords and paragraphs."""
    words, starts = take_rows(text.sentence_starts, sentences)
    firsts, ends, forms = text.multiwords
    kept = np.isin(firsts, words)
    firsts, ends = words.searchsorted([firsts[kept], ends[kept]])
    return Text(
        text.words.take(words),
        starts,
        columns={name: column.take(words) for name, column in text.columns.items()},
        multiwords=Multiwords(firsts, ends, forms.take(kept)),
        paragraph_firsts=np.flatnonzero(np.isin(sentences, text.paragraph_firsts)),
    )
