"""The tokens of spaCy's Docs and the words of a `Text`, each made from the other."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from spacy import attrs
from spacy.tokens import Doc
from spacy.vocab import Vocab

from postagger.basics.lending import Lender
from postagger.formats.render import joined
from postagger.kernels.arrays import Array, Bytes, Indices, appended, ranges, starts_of
from postagger.kernels.column import Column
from postagger.kernels.jit import kernel
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans
from postagger.taggers import Tagger
from postagger.text.text import DOCUMENT_BREAK, Text
from postagger.tokenize.choice import SharedRules, kind_of

_READ = [attrs.ORTH, attrs.SPACY, attrs.SENT_START]
_OPENS, _UNSET, _CONTINUES = 1, 0, -1  # the values of SENT_START
_GAPS = Spans.of(["", " ", DOCUMENT_BREAK])  # after a token, by length
_MOST_STRINGS, _MOST_BYTES = 120_000, 4 << 20  # that are remembered
_SPACE = ord(" ")
_FEW_ROWS = 100  # for fewer, finding the distinct strings costs more than it saves


class Alignment(NamedTuple):
    """The words that each token stands for: none for whitespace, two for Portuguese *ao*."""

    orths: Array  # (tokens,) the hashes of their text
    word_starts: Indices  # (tokens + 1,) into a text's words
    doc_starts: Indices  # (docs + 1,) into tokens


class DocTokens(NamedTuple):
    """What Docs are made from."""

    alignment: Alignment
    spaces: list[bool]  # (tokens,) whether one space follows
    sentence_marks: Indices  # (tokens,) values of SENT_START


def hashes(strings: Column | Spans, add: Callable[[str], int]) -> Array:
    """Each row's key in spaCy's vocabulary, to which `add` adds it."""
    rows = strings.spans() if isinstance(strings, Column) else strings
    if len(rows.starts) < _FEW_ROWS:
        return np.fromiter(map(add, rows.strings()), np.uint64)
    column = strings.compact() if isinstance(strings, Column) else Column.of(rows)
    return np.fromiter(map(add, column.names()), np.uint64).take(column.ids)


def doc_tokens(text: Text, vocab: Vocab) -> DocTokens:
    """Tokens that spell out each document exactly, with its whitespace as spaCy would have it."""
    assert text.places is not None
    source, starts, ends = text.places
    source_starts = text.documents.source_starts
    source_ends = np.append(source_starts[1:] - len(DOCUMENT_BREAK), len(source))
    rows, doc_starts = _lay_out(source, starts, ends, source_starts, source_ends)
    starts, ends, spaces, first_words = rows.T.copy()
    word_starts = np.append(first_words, text.word_count)
    # A Doc's first token opens its first sentence, even if it is whitespace.
    opens = np.zeros(text.word_count + 1, bool)
    opens[text.sentence_starts] = True
    opens[word_starts[doc_starts]] = False
    marks = np.where(opens[first_words] & (word_starts[1:] > first_words), _OPENS, _CONTINUES)
    marks[doc_starts[doc_starts < len(marks)]] = _OPENS
    orths = hashes(Spans(source, starts, ends), vocab.strings.add)
    return DocTokens(Alignment(orths, word_starts, doc_starts), (spaces > 0).tolist(), marks)


@kernel
def _lay_out(
    source: Bytes, starts: Indices, ends: Indices, source_starts: Indices, source_ends: Indices
) -> tuple[Indices, Indices]:
    """Each token's start, end, space and first word; and where each document's tokens start."""
    rows = np.empty((2 * len(starts) + len(source_starts), 4), np.int64)
    doc_starts = np.empty(len(source_starts) + 1, np.int64)
    doc_starts[0] = token = word = 0
    for document in range(len(source_starts)):
        place, limit = source_starts[document], source_ends[document]
        while place < limit:
            first_word, end = word, place
            while word < len(starts) and starts[word] < max(end, place + 1):  # *a* and *o* overlap
                end, word = max(end, ends[word]), word + 1
            if word == first_word:  # whitespace
                end = min(starts[word], limit) if word < len(starts) else limit
            space = word > first_word and end < limit and source[end] == _SPACE
            rows[token, 0], rows[token, 1] = place, end
            rows[token, 2], rows[token, 3] = space, first_word
            place, token = end + space, token + 1
        doc_starts[document + 1] = token
    return rows[:token], doc_starts


class _KnownStrings:
    """Strings by their hashes, which are the same in every vocabulary.

    Asking spaCy for the text of each token or Doc would take longer than tagging it.
    """

    def __init__(self) -> None:
        self._hashes, self._strings, self._is_space = Numbering(), Numbering(), np.empty(0, bool)

    def look_up(self, orths: Indices, vocab: Vocab) -> tuple[Spans, Array]:
        """The strings, and whether each is whitespace."""
        known = len(self._hashes)
        ids = self._hashes.add(Spans.of_numbers(orths, np.arange(len(orths) + 1)))
        if (count := len(self._hashes)) > known:
            keys = self._hashes.spans().data[8 * known : 8 * count].view(np.uint64)
            new = list(map(vocab.strings.__getitem__, keys.tolist()))
            self._strings.add(Spans.of(new))
            self._is_space = appended(self._is_space, known, np.array(list(map(str.isspace, new))))
        data, starts, ends = self._strings.spans()
        strings = Spans(data[: self._strings.size_in_bytes], starts.take(ids), ends.take(ids))
        return strings, self._is_space.take(ids)

    def is_overfull(self) -> bool:
        return len(self._hashes) > _MOST_STRINGS or self._strings.size_in_bytes > _MOST_BYTES


_known_strings = Lender(_KnownStrings, _KnownStrings.is_overfull)


def read_docs(docs: list[Doc], tagger: Tagger) -> tuple[Text, Alignment]:
    """The Docs' own tokens, and their own sentence boundaries wherever those are set."""
    doc_starts = starts_of(list(map(len, docs)))
    orths, spaces, marks = np.concatenate([doc.to_array(_READ) for doc in docs]).view(np.int64).T
    with _known_strings.loan() as known:
        strings, is_space = known.look_up(orths, docs[0].vocab)
    visible = (~is_space).nonzero()[0]
    spaces[doc_starts[1:][doc_starts[1:] > doc_starts[:-1]] - 1] = len(DOCUMENT_BREAK)
    source, starts, ends = joined(strings, _GAPS.take(spaces))
    tokens = Spans(source, starts[visible], (ends - spaces)[visible])

    ours = _split(source, tagger)
    assert ours.places is not None
    opens = np.zeros(len(visible) + 1, bool)
    opens[tokens.starts.searchsorted(ours.places.starts[ours.sentence_starts[:-1]])] = True
    opens[:-1] &= marks[visible] == _UNSET
    opens[visible.searchsorted(np.concatenate([(marks == _OPENS).nonzero()[0], doc_starts]))] = True
    text, sizes = Text(tokens, opens.nonzero()[0]), np.zeros(len(orths), np.int64)
    if len(ours.markup) or ours.words is not ours.places:
        text, sizes[visible] = _with_our_words(text, ours)
    else:
        sizes[visible] = 1
    return text, Alignment(orths.view(np.uint64), starts_of(sizes), doc_starts)


def _split(source: Bytes, tagger: Tagger) -> Text:
    if kind_of(tagger.file) == "spacy":  # slow; the English rules find sentences well enough
        return SharedRules("en").split(source, "text")
    return tagger.split(Text.unsplit(source))


def _with_our_words(theirs: Text, ours: Text) -> tuple[Text, Indices]:
    """Where a token is one of ours too, read it as we do: as markup, or as several words.

    Also gives each token's number of words.
    """
    assert ours.places is not None
    firsts = ours.places.starts.searchsorted(theirs.words.starts)
    sizes = ours.places.starts.searchsorted(theirs.words.starts, "right") - firsts
    differs = (sizes == 0) | (ours.places.ends.take(firsts, mode="clip") != theirs.words.ends)
    firsts[differs], sizes[differs] = ours.word_count + differs.nonzero()[0], 1
    chosen, word_starts = ranges(firsts, sizes)
    words = Spans.concatenate([ours.words, theirs.words]).take(chosen)
    markup = np.isin(chosen, ours.markup).nonzero()[0]
    return Text(words, word_starts[theirs.sentence_starts], markup=markup), sizes
