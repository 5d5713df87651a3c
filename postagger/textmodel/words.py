"""A text as numbered words, and how each word is written."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from postagger.formats.pieces import READ_SIZE, cut_into_pieces
from postagger.hmm import Sequences
from postagger.kernels.arrays import Array, Ids, Indices, grown, starts_of
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans
from postagger.text.text import Text
from postagger.text.typography import normalise
from postagger.textmodel.rare_words import SpellingModel
from postagger.tokenize.tokenizer import borrowed_tokenizer, is_english

UNKNOWN = 0  # the word that stands for all rare ones; its key is empty, as no token's is
MOST_WORDS = 50_000
OPENING = {'"': "“", "'": "‘"}
CLOSING = {'"': "”", "'": "’"}
# The columns of a spelling's tally.
_SEEN, _INSIDE, _NO_SPACE_BEFORE, _NO_SPACE_AFTER = range(4)


def is_word(key: str) -> bool:
    """As against punctuation."""
    return not key or any(map(str.isalnum, key))


class KnownWords:
    """For each word: its key, its usual spelling, and whether it touches its neighbours."""

    def __init__(self, keys: list[str], spellings: list[str], touches: Array) -> None:
        self.keys, self.spellings = keys, spellings
        self.touches = touches  # (words, 2): no space before, no space after

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def is_word(self) -> Array:
        return np.array(list(map(is_word, self.keys)))

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {key: word for word, key in enumerate(self.keys)}

    def ids(self, keys: Iterable[str]) -> Ids:
        return np.array([self._ids.get(key, UNKNOWN) for key in keys], np.int32)

    def log_spellings(self, keys: list[str], tokens: Ids) -> float:
        """log P(the rare ones among these tokens are the words they are | that they are rare)."""
        counts = np.bincount(tokens, minlength=len(keys)) * (self.ids(keys) == UNKNOWN)
        rare = counts.nonzero()[0]
        return float(counts[rare] @ self._spelling.log_probabilities([keys[each] for each in rare]))

    @cached_property
    def _spelling(self) -> SpellingModel:
        return SpellingModel(self.keys[1:])


class Utf8Stream(NamedTuple):
    name: str  # for messages
    parts: Iterable[bytes]

    @classmethod
    def of(cls, text: str | Utf8Stream) -> Utf8Stream:
        if isinstance(text, Utf8Stream):
            return text
        if not isinstance(text, str):
            raise TypeError(f"Expected the text as a string, got {type(text).__name__}.")
        parts = (text[first : first + READ_SIZE] for first in range(0, len(text), READ_SIZE))
        return cls("The text", (part.encode(errors="replace") for part in parts))


class CodedText(NamedTuple):
    """Sentences of forms. A form is a spelling, and for a quotation mark also its direction."""

    name: str
    forms: Ids  # (tokens,) into keys, spellings and tallies
    starts: Indices  # (sentences + 1,)
    keys: list[str]  # what the model sees: lower case, and plain typography
    spellings: list[str]
    tallies: Indices  # (forms, 4)

    @classmethod
    def of(
        cls, text: str | Utf8Stream, language: str, mode: str, max_words: int | None = None
    ) -> CodedText:
        """In pieces, so that only the forms of a long text are held."""
        name, utf8 = Utf8Stream.of(text)
        reader = _FormReader(joins_clitics=is_english(language))
        forms, lengths = [np.empty(0, np.int32)], [np.empty(0, np.int64)]
        with borrowed_tokenizer(language) as tokenizer:
            pieces = cut_into_pieces(
                utf8, name, lambda held: tokenizer.cut_point(np.frombuffer(held, np.uint8), mode)
            )
            batches = (tokenizer.split(piece.data, mode) for piece in pieces)
            for batch_forms, starts in reader.read(batches, max_words):
                forms.append(batch_forms)
                lengths.append(np.diff(np.unique(starts)).astype(np.int64))
        keys = [
            directions.get(plain, plain.lower())
            for plain in reader.plain
            for directions in (CLOSING, OPENING)
        ]
        spellings = [each for each in reader.numbering.spans().strings() for _ in range(2)]
        starts = starts_of(np.concatenate(lengths))
        return cls(
            name, np.concatenate(forms), starts, keys, spellings, reader.tallies[: len(keys)]
        )

    def sentences(self, vocabulary: KnownWords) -> Sequences:
        return Sequences(vocabulary.ids(self.keys)[self.forms], self.starts)

    def starts_with_capitals(self) -> bool:
        """Do more of the sentences begin in upper case than in lower?"""
        cases = [spelling[:1].isupper() - spelling[:1].islower() for spelling in self.spellings]
        return bool((self.tallies[:, _SEEN] - self.tallies[:, _INSIDE]) @ np.array(cases) >= 0)

    def vocabulary(self, held_out: Ids, capitals: bool) -> KnownWords:
        """The words that occur twice or more outside the held-out forms, commonest first."""
        counts = self.tallies[:, _SEEN] - np.bincount(held_out, minlength=len(self.keys))
        forms_of: dict[str, list[int]] = {}
        for form in np.flatnonzero(self.tallies[:, _SEEN]).tolist():
            forms_of.setdefault(self.keys[form], []).append(form)
        each = counts.tolist()
        totals = {key: sum(each[form] for form in forms) for key, forms in forms_of.items()}
        common = [key for key in totals if totals[key] > 1 and key]
        keys = sorted(common, key=lambda key: -totals[key])[:MOST_WORDS]
        spellings, touches = [""], np.zeros((len(keys) + 1, 2), bool)
        for word, key in enumerate(keys, 1):
            tallies = self.tallies[forms_of[key]]
            usual = int(tallies[:, _INSIDE if capitals else _SEEN].argmax())
            spelling = self.spellings[forms_of[key][usual]]
            only_first = capitals and not tallies[usual, _INSIDE] and spelling.istitle()
            spellings.append(spelling.lower() if only_first else spelling)
            seen, _, before, after = tallies.sum(axis=0)
            touches[word] = 2 * before > seen, 2 * after > seen
        return KnownWords(["", *keys], spellings, touches)


class _FormReader:
    """Numbers spellings. Spelling i has the forms 2i and, as an opening quotation mark, 2i + 1."""

    def __init__(self, joins_clitics: bool) -> None:
        self.numbering, self._joins_clitics = Numbering(), joins_clitics
        self.plain: list[str] = []
        self.tallies: Indices = np.zeros((0, 4), np.int64)
        self._kinds = np.zeros((0, 2), bool)  # is it a word, is it a quotation mark

    def read(self, batches: Iterable[Text], max_words: int | None) -> Iterator[tuple[Ids, Indices]]:
        wanted = np.inf if max_words is None else max_words
        for batch in batches:
            spans, starts, touching = self._tokens(batch)
            spellings = self._numbered(spans)
            words = np.flatnonzero(self._kinds[spellings, 0])
            count = words[int(wanted)] if len(words) > wanted else len(spellings)
            starts = starts.clip(max=count)
            if count:
                yield self._forms(spellings[:count], starts, touching[:count]), starts
            if (wanted := wanted - len(words)) <= 0:
                return

    def _tokens(self, batch: Text) -> tuple[Spans, Indices, Array]:
        """The tokens and sentence starts, and whether each token touches the one before."""
        (data, starts, ends), kept = batch.words, np.ones(len(batch.words.starts), bool)
        spaces = np.cumsum(starts > np.append(-1, ends[:-1]))
        kept[batch.markup] = False
        if self._joins_clitics:  # "ca" and "n't" would be generated apart
            spellings = self._numbered(batch.words)
            word = self._kinds[spellings, 0]
            joined = 1 + np.flatnonzero(word[1:] & word[:-1] & (np.diff(spaces) == 0))
            kept[joined], ends = False, ends.copy()
            heads = np.flatnonzero(kept)
            np.maximum.at(ends, heads[heads.searchsorted(joined) - 1], ends[joined])
        chosen = np.flatnonzero(kept)
        touching = np.diff(spaces[chosen], prepend=-1) == 0
        return (
            Spans(data, starts[chosen], ends[chosen]),
            chosen.searchsorted(batch.sentence_starts),
            touching,
        )

    def _numbered(self, spans: Spans) -> Ids:
        spellings, known = self.numbering.add(spans), len(self.plain)
        new = list(map(normalise, self.numbering.spans(known).strings()))
        self.plain += new
        self._kinds = grown(self._kinds, len(self.plain))
        self.tallies = grown(self.tallies, 2 * len(self.plain))
        self._kinds[known : len(self.plain), 0] = list(map(is_word, new))
        self._kinds[known : len(self.plain), 1] = [plain in OPENING for plain in new]
        self.tallies[2 * known : 2 * len(self.plain)] = 0
        return spellings

    def _forms(self, spellings: Ids, starts: Indices, touching: Array) -> Ids:
        word, quote = self._kinds[spellings].T
        after_word, before_word = np.append(False, word[:-1]), np.append(word[1:], False)
        touched = np.append(touching[1:], False)
        opening = quote & (~touching | (touched & before_word & ~after_word))
        forms: Ids = 2 * spellings + opening
        inside = ~np.append(False, opening[:-1])  # where a capital is the word's own
        inside[starts[starts < len(forms)]] = False
        # A missing space between a word and a mark is put down to the mark.
        facts = (
            np.ones(len(forms), bool),
            inside,
            touching & (after_word | ~word),
            touched & ~word & before_word,
        )
        for column, fact in enumerate(facts):
            self.tallies[: 2 * len(self.plain), column] += np.bincount(
                forms[fact], minlength=2 * len(self.plain)
            )
        return forms
