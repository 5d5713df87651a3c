"""Text to chunks, chunks to tokens, tokens to sentences; and where a stream of text can be cut."""

from functools import cache, partial

import numpy as np

from postagger.basics.lending import Lender, Loan
from postagger.kernels.arrays import Bytes, Indices
from postagger.kernels.spans import Spans, to_utf8
from postagger.text.text import NO_ROWS, Multiwords, Text
from postagger.tokenize.chunks import after_last_break, find_chunks, gaps_of, tails
from postagger.tokenize.english.multiwords import find_multiwords
from postagger.tokenize.english.splitter import EnglishSplitter
from postagger.tokenize.other_languages import SpacySplitter
from postagger.tokenize.sentences import (
    BREAK,
    MARKUP,
    STARTS,
    FlaggedTokens,
    Sentences,
    find_sentences,
)

_MARGIN = 16  # chunks: no decision looks further ahead


def is_english(language: str) -> bool:
    return language.lower().replace("_", "-").partition("-")[0] in ("en", "eng")


class RuleTokenizer:
    """Splits text into sentences of tokens. It holds a bounded cache: for one thread at a time.

    In the mode `text` sentences are found; in `lines` each line is one; in `tokens` each line is
    one, and only whitespace parts its words.
    """

    def __init__(self, language: str = "en") -> None:
        self._english = is_english(language)
        self._splitter = EnglishSplitter() if self._english else SpacySplitter(language)

    def split(self, data: Bytes, mode: str = "text") -> Text:
        """The sentences of UTF-8 text, with words as spans of `data`."""
        tokens, sentences = self._analyse(data, mode)
        markup = (tokens.traits & MARKUP).nonzero()[0]
        multiwords = find_multiwords(tokens, sentences.starts)
        text = Text(tokens.spans, sentences.starts, markup=markup, multiwords=multiwords)
        if len(sentences.final_abbreviations):
            text = _with_stops_apart(text, sentences.final_abbreviations)
        after_break = tokens.gaps[sentences.starts[:-1]] == BREAK
        paragraphs = after_break.nonzero()[0] if mode == "text" else NO_ROWS
        return text.replace(places=text.words, paragraph_firsts=paragraphs)

    def cut_point(self, data: Bytes, mode: str) -> int:
        """A late offset at which the start of a stream can be cut; 0 if more of it is needed.

        The two sides, split apart, give exactly the tokens and sentences of the whole.
        """
        for skipped in tails(data):
            if cut := self._cut_in_tail(data[skipped:], mode, is_whole=not skipped):
                return skipped + cut
        return 0

    def _cut_in_tail(self, data: Bytes, mode: str, is_whole: bool) -> int:
        found = find_chunks(data)
        chunks = found.spans
        if cut := after_last_break(found, mode):
            return cut
        if is_whole and not len(chunks.starts):
            return len(data)
        if len(chunks.starts) <= 2 * _MARGIN:
            return 0
        # The first chunk of a tail and the last of a stream may be parts of longer ones.
        begin = 0 if is_whole else chunks.starts[1]
        tokens, sentences = self._analyse(data[begin : chunks.ends[-2]], mode)
        firsts = sentences.starts[:-1]
        offsets = begin + tokens.spans.starts[firsts]
        settled = 0
        if not is_whole:  # sentences are the stream's own only after a firm start
            firm = np.flatnonzero(sentences.firm & (offsets >= chunks.starts[_MARGIN]))
            if not len(firm):
                return 0
            settled = firm[0]
        spaced = np.flatnonzero((tokens.gaps[firsts] > 0) & (offsets <= chunks.starts[-_MARGIN]))
        spaced = spaced[spaced >= settled]
        # A decision just before the cut may have looked past it, so try the left side alone.
        for index in range(len(spaced) - 1, 0, -1):
            earlier = np.searchsorted(firsts[spaced], firsts[spaced[index]] - 4 * _MARGIN, "right")
            first, last = spaced[max(earlier - 1, 0)], spaced[index]
            _, alone = self._analyse(data[offsets[first] : offsets[last]], mode)
            if np.array_equal(alone.starts, firsts[first : last + 1] - firsts[first]):
                return int(offsets[last])
        return 0

    def _analyse(self, data: Bytes, mode: str) -> tuple[FlaggedTokens, Sentences]:
        chunks, line_breaks = find_chunks(data)
        gaps = gaps_of(line_breaks[:-1], mode)
        if mode == "tokens":
            tokens = FlaggedTokens(chunks, np.zeros(len(gaps), np.int64), gaps)
        else:
            tokens = self._splitter.split(chunks, gaps)
        if mode == "lines":  # spaCy's sentences do not count
            tokens.traits[:] &= ~STARTS
        return tokens, find_sentences(tokens, english_prose=self._english and mode == "text")


def _with_stops_apart(batch: Text, abbreviations: Indices) -> Text:
    """As in the treebank, a full stop that ends its sentence is a token: U.S.A + ."""
    data, starts, ends = batch.words
    stops = ends[abbreviations] - 1
    whole = (data[stops] == ord(".")) & (stops > starts[abbreviations])  # not cut by markup
    abbreviations, stops = abbreviations[whole], stops[whole]

    def shifted(places: Indices) -> Indices:
        moved: Indices = places + abbreviations.searchsorted(places)
        return moved

    firsts, lasts, forms = batch.multiwords
    return Text(
        Spans(
            data, np.insert(starts, abbreviations + 1, stops), np.insert(ends, abbreviations, stops)
        ),
        shifted(batch.sentence_starts),
        markup=shifted(batch.markup),
        multiwords=Multiwords(shifted(firsts), shifted(lasts), forms),
    )


@cache
def _lender(language: str, purpose: str) -> Lender[RuleTokenizer]:
    return Lender(partial(RuleTokenizer, language))


def borrowed_tokenizer(language: str, purpose: str = "split") -> Loan[RuleTokenizer]:
    """One that this thread has to itself. Each purpose has its own, with the words that it met."""
    return _lender(language, purpose).loan()


def tokenize(text: str, language: str = "en", mode: str = "text") -> Text:
    """The sentences of a string. Threads may call this at once."""
    if not isinstance(text, str):
        raise TypeError(f"Expected the text as a string, got {type(text).__name__}.")
    with borrowed_tokenizer(language) as tokenizer:
        return tokenizer.split(to_utf8(text), mode)
