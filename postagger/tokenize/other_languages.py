"""Other languages, through spaCy's tokenizer and sentencizer."""

import re
from functools import cached_property
from itertools import pairwise

import numpy as np
lazy import spacy
lazy from spacy.language import Language
lazy from spacy.util import get_lang_class

from postagger.basics.errors import InputError, MissingExtraError
from postagger.kernels.arrays import Bytes, starts_of
from postagger.kernels.spans import Spans, to_utf8
from postagger.tokenize.sentences import BREAK, STARTS, TIGHT, FlaggedTokens

_MOST_STRINGS = 300_000  # spaCy remembers every word that it has seen
_SURROGATE = re.compile("[\ud800-\udfff]")
# spaCy's default for Korean gives morphemes; its rules give the words of the treebanks.
_CONFIGS = {"ko": {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}}


class SpacySplitter:
    def __init__(self, language: str) -> None:
        self._language = spacy_code(language)

    @cached_property
    def _nlp(self) -> Language:
        """Made late, so that text already split needs none of a language's other packages."""
        try:
            nlp = spacy.blank(self._language, config=_CONFIGS.get(self._language, {}))
        except ImportError as error:
            raise MissingExtraError(
                f"spaCy's tokenizer for {self._language!r} needs another package. "
                f"{' '.join(str(error).split())}"
            ) from error
        if rules := getattr(nlp.tokenizer, "rules", None):
            # A token such as "EE. UU." could hold a line break, which most formats cannot write.
            nlp.tokenizer.rules = {form: rule for form, rule in rules.items() if " " not in form}
        nlp.add_pipe("sentencizer")
        return nlp

    def split(self, chunks: Spans, gaps: Bytes) -> FlaggedTokens:
        """spaCy sees each paragraph with single spaces, so line wraps change nothing."""
        if len(self._nlp.vocab.strings) > _MOST_STRINGS:
            del self._nlp
        strings, sentencizer = chunks.strings(), self._nlp.get_pipe("sentencizer")
        firsts = [0, *(np.flatnonzero(gaps[1:] == BREAK) + 1).tolist(), len(strings)]
        texts = [
            _SURROGATE.sub("\ufffd", " ".join(strings[first:last]))  # also three bytes
            for first, last in pairwise(firsts)
        ]
        rows = [np.empty((0, 5), np.int64)]
        place = 0
        for text in filter(None, texts):
            doc = sentencizer(self._nlp.tokenizer(text))
            row = doc.to_array(["IDX", "LENGTH", "SENT_START", "IS_PUNCT", "SPACY"]).astype(
                np.int64
            )
            row[:, 0] += place
            row[0, 2] = 0  # this may be the middle of a stream
            rows.append(row)
            place += len(text) + 1
        offsets, lengths, first_in_sentence, punctuation, spaces = np.concatenate(rows).T
        # The sentencizer leaves an opening quote, bracket or ¿ in the sentence before.
        late = np.flatnonzero(first_in_sentence[2:] == 1) + 2
        late = late[(punctuation[late - 1] > spaces[late - 1]) & (spaces[late - 2] == 1)]
        first_in_sentence[late], first_in_sentence[late - 1] = 0, 1
        byte_of = np.flatnonzero(to_utf8(" ".join(texts) + " ") & 0xC0 != 0x80)
        chunk_starts = starts_of(chunks.ends - chunks.starts + 1)[:-1]
        starts, ends = byte_of[offsets], byte_of[offsets + lengths]
        first_chunks = np.searchsorted(chunk_starts, starts, "right") - 1
        last_chunks = np.searchsorted(chunk_starts, ends, "left") - 1
        spaced = starts == chunk_starts[first_chunks]
        shifts = chunks.starts - chunk_starts
        return FlaggedTokens(
            Spans(chunks.data, starts + shifts[first_chunks], ends + shifts[last_chunks]),
            np.where(first_in_sentence == 1, STARTS, 0),
            np.where(spaced, gaps[first_chunks], np.uint8(TIGHT)),
        )


def spacy_code(language: str) -> str:
    try:
        if not language.replace("-", "").isalpha():  # spaCy would import it as a module
            raise ImportError(language)
        return str(get_lang_class(language).lang)
    except ImportError, AttributeError:
        raise InputError(
            f"spaCy has no tokenizer for the language {language!r}. Use a code such as pt or de, "
            "or xx for any language."
        ) from None
