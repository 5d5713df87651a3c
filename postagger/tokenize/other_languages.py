"""Other languages, through spaCy's tokenizer and sentencizer."""

import re
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from postagger.basics.arrays import Bytes, starts_of
from postagger.basics.batch import Spans, to_utf8
from postagger.basics.errors import InputError, MissingExtraError
from postagger.tokenize.sentences import BREAK, STARTS, TIGHT, Tokens

if TYPE_CHECKING:
    from spacy.language import Language

_MOST_STRINGS = 300_000  # spaCy remembers every word that it has seen
_SURROGATE = re.compile("[\ud800-\udfff]")
# spaCy's default for Korean gives morphemes; its rules give the words of the treebanks.
_CONFIGS = {"ko": {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}}


class SpacySplitter:
    def __init__(self, language: str) -> None:
        self._language = language
        self._nlp = _blank(language)

    def split(self, chunks: Spans, gaps: Bytes) -> Tokens:
        """spaCy sees each paragraph with single spaces, so line wraps change nothing."""
        if len(self._nlp.vocab.strings) > _MOST_STRINGS:
            self._nlp = _blank(self._language)
        strings, sentencizer = chunks.strings(), self._nlp.get_pipe("sentencizer")
        firsts = [0, *(np.flatnonzero(gaps[1:] == BREAK) + 1).tolist(), len(strings)]
        texts = [
            _SURROGATE.sub("\ufffd", " ".join(strings[first:last]))  # also three bytes
            for first, last in pairwise(firsts)
        ]
        rows = [np.empty((0, 3), np.int64)]
        place = 0
        for text in filter(None, texts):
            doc = sentencizer(self._nlp.tokenizer(text))
            row = doc.to_array(["IDX", "LENGTH", "SENT_START"]).astype(np.int64)
            row[:, 0] += place
            row[0, 2] = 0  # this may be the middle of a stream
            rows.append(row)
            place += len(text) + 1
        offsets, lengths, first_in_sentence = np.concatenate(rows).T
        byte_of = np.flatnonzero(to_utf8(" ".join(texts) + " ") & 0xC0 != 0x80)
        chunk_starts = starts_of(chunks.ends - chunks.starts + 1)[:-1]
        starts, ends = byte_of[offsets], byte_of[offsets + lengths]
        first_chunks = np.searchsorted(chunk_starts, starts, "right") - 1
        last_chunks = np.searchsorted(chunk_starts, ends, "left") - 1
        shifts = chunks.starts - chunk_starts
        return Tokens(
            Spans(chunks.data, starts + shifts[first_chunks], ends + shifts[last_chunks]),
            np.where(first_in_sentence == 1, STARTS, 0).astype(np.int32),
            np.where(starts == chunk_starts[first_chunks], gaps[first_chunks], np.uint8(TIGHT)),
        )


def _blank(language: str) -> "Language":
    import spacy

    try:
        if not language.replace("-", "").isalpha():
            raise ImportError(language)
        code = spacy.util.get_lang_class(language).lang
    except (ImportError, AttributeError):
        raise InputError(
            f"spaCy has no tokenizer for the language {language!r}. Use a code such as pt or de, "
            "or xx for any language."
        ) from None
    try:
        nlp = spacy.blank(language, config=_CONFIGS.get(str(code), {}))
    except ImportError as error:
        raise MissingExtraError(
            f"spaCy's tokenizer for {language!r} needs another package. "
            f"{' '.join(str(error).split())}"
        ) from error
    nlp.add_pipe("sentencizer")
    return nlp
