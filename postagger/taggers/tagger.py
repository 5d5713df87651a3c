"""The tagger that users hold, whatever model is inside it."""

import hashlib
import operator
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

import numpy as np

from postagger.basics.collector import collector_paused
from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.basics.modelfile import ModelFile
from postagger.decoding.decoder import Decoded, Decoder
from postagger.decoding.model import Model
from postagger.decoding.pins import Lexicon
from postagger.kernels.arrays import Bytes, Ids, objects, split_rows
from postagger.kernels.spans import Spans
from postagger.taggers.annotator import Annotator
from postagger.taggers.kinds import KINDS
from postagger.taggers.labels import Labels, LexiconEntries
from postagger.taggers.morphology.analyser import Analyser
from postagger.taggers.morphology.part import PART
from postagger.taggers.vocabulary import Vocabulary
from postagger.text.given import Texts, as_text
from postagger.text.text import Text, word_list, word_lists
from postagger.text.tokens import Token
from postagger.tokenize.choice import AT_WHITESPACE, Tokenizer, open_tokenizer
from postagger.tokenize.own import OwnTokenizer, split_by

MOST_NBEST, MOST_NBEST_TAGS = 100_000, 50_000_000  # n, and n times the sentence's length
_SENTENCES_AT_ONCE = 2048  # small arrays are reused; large ones cost page faults
_WARM_WORDS = 30_000  # well inside the cache

Words = Iterable[str]


class Tagger:
    """A part-of-speech tagger. It is immutable, pickles, and may be shared between threads.

    Get one from `postagger.load` or `postagger.train`.
    """

    def __init__(self, file: ModelFile, tagset: str | None = None) -> None:
        file.require_kind(*KINDS, wanted="a tagger")
        self._file = file
        with file.checking():
            self._labels = Labels.read(file)
            labels = len(self._labels.names)
            self._language = str(file.fields["language"])
            self._vocabulary = Vocabulary.read(file, labels)
            self._model: Model = KINDS[file.kind].code("model")(file, self._vocabulary, labels)
            self._analyser = Analyser(file, self._labels.classes) if PART in file.parts else None
            self._decoder = self._new_decoder()
        self._answer_in(tagset)

    @property
    def kind(self) -> str:
        return self._file.kind

    @property
    def language(self) -> str:
        return self._language

    @property
    def tagset(self) -> str:
        """The tagset that this tagger answers in."""
        return self._tagset

    @property
    def tagsets(self) -> tuple[str, ...]:
        """Every tagset that `with_tagset` accepts."""
        return tuple(self._labels.readings)

    @property
    def tags(self) -> list[str]:
        return list(self._reading.tags)

    @property
    def columns(self) -> tuple[str, ...]:
        """What `annotate` can give for each word, besides its `tag`."""
        return self._annotator.names

    @property
    def file(self) -> ModelFile:
        """The model as data."""
        return self._file

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the model, its lexicon and the tagset: equal ones tag alike."""
        return hashlib.sha256(self.to_bytes() + self.tagset.encode()).hexdigest()

    def tag(self, words: Words) -> list[tuple[str, str]]:
        """A (word, tag) for each word of one sentence."""
        sentence = word_list(words)
        tags = self._reading.names.take(self._decoder.best_labels(Spans.of(sentence))).tolist()
        return list(zip(sentence, tags))  # noqa: B905 (the keyword is slow)

    def tag_sents(self, sentences: Iterable[Words]) -> list[list[tuple[str, str]]]:
        """`tag` for each sentence, and much faster than calling it for each."""
        with collector_paused():
            rows = word_lists(sentences)
            return list(map(list, map(zip, rows, self.predict(rows))))

    def predict(self, sentences: Iterable[Words]) -> list[list[str]]:
        """The tags of each sentence."""
        # Text.of checks each sentence; a pass of its own would fetch them all from memory twice.
        rows, result = sentences if type(sentences) is list else word_lists(sentences), []
        with collector_paused():
            for first in range(0, len(rows), _SENTENCES_AT_ONCE):
                batch = Text.of(rows[first : first + _SENTENCES_AT_ONCE])
                result += split_rows(self._flat_tags(batch), batch.sentence_starts)
        return result

    def annotate(
        self,
        texts: Texts,
        *,
        columns: Iterable[str] | None = None,
        confidence: bool = False,
        tokenizer: OwnTokenizer | None = None,
    ) -> Text:
        """Split and tag a string, or each string of a list or pandas column, in one pass.

        It also takes a `Text`, and sentences that are already lists of words.

        columns: which of the tagger's `columns` to give; by default all.
        confidence: whether to give each tag's probability.
        tokenizer: your own, which takes a string and gives its words, or sentences of words.
        """
        wanted = self.columns if columns is None else self.check_columns(columns)
        text = as_text(texts)
        if not text.is_split:
            text = self.split(text) if tokenizer is None else split_by(tokenizer, self.split(text))
        tag_of_label = self._reading.tag_of_label if confidence else None
        return self._annotator.annotate(text, wanted, self._decoder, tag_of_label)

    def tag_text(self, text: str, tokenizer: OwnTokenizer | None = None) -> list[list[Token]]:
        """The sentences of `annotate`, for one string.

        Lemmas and features cost nothing until a token is asked for one.
        """
        if not isinstance(text, str):
            raise TypeError(
                f"tag_text takes a string, not {type(text).__name__}. For words, use tag."
            )
        tagged = self.annotate(text, columns=(), tokenizer=tokenizer)

        def analyse(name: str) -> list[str] | None:
            if name not in self.columns:
                return None
            return self.annotate(tagged, columns=[name]).columns[name].strings()

        return tagged.as_tokens(analyse)

    def check_columns(self, columns: Iterable[str]) -> tuple[str, ...]:
        """The names, from a list or a string with commas, if this tagger gives them all."""
        return self._annotator.checked(columns)

    def split(self, text: Text, mode: str = "text") -> Text:
        """Find the words and sentences of an unsplit text, as this model expects them."""
        assert text.places is not None
        return text.with_words(self._tokenizer_for(mode).split(text.places.data, mode))

    def cut_point(self, data: Bytes, mode: str) -> int:
        """A late offset at which a stream can be cut without changing `split`; 0 if it has none."""
        return self._tokenizer_for(mode).cut_point(data, mode)

    def probabilities(self, words: Words) -> list[dict[str, float]]:
        """For each word, every tag's probability given the whole sentence."""
        starts, labels, shares = self._decoder.marginals(Text.of_one(word_list(words)))
        found = zip(self._reading.names.take(labels).tolist(), shares.tolist(), strict=True)
        blank, result = dict.fromkeys(self._reading.tags, 0.0), []
        for start, end in pairwise(starts.tolist()):
            result.append(row := blank.copy())
            for tag, share in islice(found, end - start):
                share += row[tag]
                row[tag] = share if share < 1 else 1.0
        return result

    def nbest(self, words: Words, n: int) -> list[tuple[list[str], float]]:
        """Up to n likeliest labellings, best first, each with its `log_probability`."""
        sentence = Text.of_one(word_list(words))
        length = len(sentence.words.starts)
        most = min(MOST_NBEST, MOST_NBEST_TAGS // max(length, 1))
        if not 1 <= operator.index(n) <= most:
            raise InputError(f"n must be from 1 to {most:,} for this sentence, not {n}.")
        if not length:
            return [([], self.log_probability([], []))]
        tags, scores = self._decoder.nbest(sentence, self._reading.tag_of_label, int(n))
        return list(zip(objects(self._reading.tags)[tags].tolist(), scores.tolist(), strict=True))

    def log_probability(self, words: Words, tags: Iterable[str]) -> float:
        """log P(words, tags) for `simple` and `hmm`; log P(tags | words) for `crf`."""
        sentence = Text.of_one(word_list(words))
        allowed = self._labels.pins(word_list(tags), self.tagset)
        if (length := len(sentence.words.starts)) != len(allowed.entries):
            raise InputError(f"{length} words but {len(allowed.entries)} tags: give one for each.")
        return self._decoder.log_probability(sentence, allowed)

    def with_lexicon(self, lexicon: LexiconEntries) -> Tagger:
        """A tagger that gives these words only these tags, and lets their neighbours adapt.

        In place of a word's list of tags, a dict from its tags to lemmas pins the lemmas too.
        """
        if not hasattr(lexicon, "items"):
            raise TypeError(
                f"Expected a dict from words to their tags, not a {type(lexicon).__name__}. "
                "For a file, use postagger.corpus.read_lexicon."
            )
        allowed, lemmas = self._labels.lexicon(lexicon, self.tagset)
        fields = dict(self._file.fields)
        fields["lexicon"] = fields.get("lexicon", {}) | allowed
        if lemmas:
            self.check_columns(["lemma"])
            fields["lexicon_lemmas"] = lemmas + fields.get("lexicon_lemmas", [])
        tagger = self._copy()
        tagger._file = replace(self._file, fields=fields)
        tagger._decoder = tagger._new_decoder()
        tagger._answer_in(self.tagset)
        return tagger

    def with_tagset(self, tagset: str | None) -> Tagger:
        """The same tagger, answering in another of its `tagsets`."""
        tagger = self._copy()
        tagger._answer_in(tagset)
        return tagger

    def decode(self, batch: Text, confidence: bool = False) -> Decoded:
        """Tag a batch with no Python object for each word. `label_tags` names the labels."""
        return self._decoder.decode(batch, self._reading.tag_of_label if confidence else None)

    def warm_up(self) -> None:
        """Analyse the training words now. A word costs ten times less in bulk than alone."""
        words = Spans.cut(self._vocabulary.joined).take(slice(_WARM_WORDS))
        self.decode(Text(words, np.arange(len(words.starts) + 1)))

    def label_tags(self, tagset: str | None = None) -> list[str]:
        """The tag that each of `decode`'s labels reads as, in this tagger's tagset or another."""
        return list(self._labels.readings[self._labels.choose(tagset or self.tagset)].names)

    def training_tag_counts(self, words: Spans) -> Ids:
        """How many different tags each word had in training: 0 is unknown, 2 or more ambiguous."""
        return self._vocabulary.tag_counts(words, self._reading.tag_of_label)

    def save(self, path: PathLike) -> None:
        """Write the model, with its lexicon if it has one."""
        self._file.save(path)

    def to_bytes(self) -> bytes:
        return self._file.to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes, tagset: str | None = None) -> Tagger:
        return cls(ModelFile.from_bytes(data), tagset)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tagger.from_bytes, (self.to_bytes(), self.tagset)

    def __repr__(self) -> str:
        return f"<Tagger {self.kind}: {self.language}, {len(self.tags)} {self.tagset} tags>"

    def _copy(self) -> Tagger:
        tagger = object.__new__(Tagger)
        vars(tagger).update(vars(self))
        vars(tagger).pop("fingerprint", None)
        return tagger

    def _answer_in(self, tagset: str | None) -> None:
        self._tagset = self._labels.choose(tagset)
        self._reading = self._labels.readings[self._tagset]
        with self._file.checking():
            self._annotator = Annotator(self._file, self._labels, self._tagset, self._analyser)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return open_tokenizer(self._file)

    def _tokenizer_for(self, mode: str) -> Tokenizer:
        return AT_WHITESPACE if mode == "tokens" else self._tokenizer

    def _flat_tags(self, batch: Text) -> list[str]:
        tags: list[str] = self._reading.names.take(self._decoder.decode(batch, None)[0]).tolist()
        return tags

    def _new_decoder(self) -> Decoder:
        allowed = self._file.fields.get("lexicon", {})
        return Decoder(self._model, Lexicon(allowed, len(self._labels.names)))
