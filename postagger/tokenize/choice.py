"""Which tokenizer a model has: choosing one for a corpus, and opening it from the model's file."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple, Protocol

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.modelfile import ModelFile
from postagger.kernels.arrays import Bytes
from postagger.kernels.column import Column
from postagger.kernels.numbering import ABSENT, Numbering
from postagger.kernels.spans import Spans
from postagger.text.text import Text
from postagger.tokenize.other_languages import spacy_code
from postagger.tokenize.spacing import Written, may_show_spacing, read_spacing
from postagger.tokenize.tokenizer import borrowed_tokenizer, is_english
lazy from postagger.tokenize.learnt.tokenizer import LearntTokenizer
lazy from postagger.tokenize.learnt.training import learn_tokenizer

PART = "tokenizer"
ANY_LANGUAGE = "xx"
TOKENIZERS = {
    "learnt": "learnt from the spacing of its training data",
    "english": "English rules",
    "spacy": "spaCy's, for the language {language}",
    "neutral": "language-neutral rules",
}
_ENGLISH_WORDS = ("the", "The", "and", "to", "you", "that", "with", "this", "from", "have")
_ENGLISH_CLITICS = ("n't", "'s")
_ENGLISH_SHARE = 0.04  # of a corpus's words; in English they are about twice that or more
_LEAST_AGREEMENT, _ENOUGH_TO_DIFFER = 0.97, 10_000  # words
_SAMPLED_BATCHES = 2
_log = logging.getLogger("postagger")


class Tokenizer(Protocol):
    """Threads may share one. The modes are `text`, `lines` and `tokens`."""

    def split(self, data: Bytes, mode: str) -> Text:
        """The sentences of UTF-8 text. Nothing depends on what is beyond a blank line."""

    def cut_point(self, data: Bytes, mode: str) -> int:
        """A late offset at which the start of a stream can be cut; 0 if more of it is needed.

        The two sides, split apart, give exactly the words and sentences of the whole.
        """


class SharedRules(NamedTuple):
    """The English rules, or spaCy's for another language, lent to each thread."""

    language: str

    def split(self, data: Bytes, mode: str) -> Text:
        with borrowed_tokenizer(self.language) as tokenizer:
            return tokenizer.split(data, mode)

    def cut_point(self, data: Bytes, mode: str) -> int:
        with borrowed_tokenizer(self.language, "cut") as tokenizer:
            return tokenizer.cut_point(data, mode)


AT_WHITESPACE = SharedRules("en")  # for the mode `tokens`, which is the same in any language


def kind_of(model: ModelFile) -> str:
    """A model with no tokenizer of its own, such as any of format 1, follows its language."""
    if PART not in model.parts:
        return "english" if is_english(str(model.fields["language"])) else "spacy"
    with model.checking():
        if (kind := model.parts[PART].kind) not in TOKENIZERS:
            raise ValueError(f"its tokenizer is of the kind {kind!r}")
    return kind


def describe_tokenizer(model: ModelFile) -> str:
    kind = kind_of(model)
    description = TOKENIZERS[kind].format(language=model.fields["language"])
    if kind == "learnt":
        parts = model.parts[PART].parts
        if "boundaries" not in parts:
            description = f"{TOKENIZERS['neutral']}, as its corpus was too small"
        description += "; splits multiword tokens" * ("multiwords" in parts)
    return description


def open_tokenizer(model: ModelFile) -> Tokenizer:
    kind = kind_of(model)
    if kind in ("english", "spacy"):
        return SharedRules("en" if kind == "english" else str(model.fields["language"]))

    return LearntTokenizer(model.parts[PART])


class Settled(NamedTuple):
    """A tokenizer that is settled, though it may yet have to be learnt."""

    language: str
    tokenizer: ModelFile | Written

    def added_to(self, model: ModelFile, *, quick: bool, seed: int, progress: bool) -> ModelFile:
        """`quick` suits a tagger that itself trains in a moment."""
        part = self.tokenizer
        if isinstance(part, Written):
            part = learn_tokenizer(part, quick=quick, seed=seed, progress=progress)
        model = replace(model, parts={name: x for name, x in model.parts.items() if name != PART})
        return model if kind_of(model) == part.kind else model.with_part(PART, part)


def choose_tokenizer(
    corpus: Iterable[Text],
    words: Column,
    kind: str | None,
    language: str | None,
    init: ModelFile | None,
) -> Settled:
    """The kind that was asked for, or else the best that the corpus and its language allow.

    `words` is the corpus's, normalised. Its texts are read only if their spacing matters.
    """
    if kind is not None and kind not in TOKENIZERS:
        raise InputError(f"There is no tokenizer {kind!r}. Choose from {', '.join(TOKENIZERS)}.")
    if init is not None and language in (None, init.fields["language"]):
        language = str(init.fields["language"])
        if kind is None:
            return Settled(language, init.parts.get(PART) or _rules(kind_of(init)))
    if kind == "english" or (kind in (None, "spacy") and is_english(language or "")):
        return Settled(language or "en", _rules("english"))
    seems_english = language is None and _share(words, _ENGLISH_WORDS) > _ENGLISH_SHARE
    if kind in (None, "learnt"):
        choice = _by_spacing(corpus, "en" if seems_english else language, must_learn=bool(kind))
        if choice:
            return choice
    if kind is None and seems_english and _share(words, _ENGLISH_CLITICS):
        return Settled("en", _rules("english"))  # the words themselves show how it was split
    if kind == "learnt":
        raise InputError(
            "A tokenizer is learnt from CoNLL-U with `# text =` lines or SpaceAfter=No, and this "
            "corpus has neither. Add them, or leave out --tokenizer."
        )
    if kind == "spacy":
        spacy_code(language or ANY_LANGUAGE)  # refuses a language that it lacks
    kind = kind or ("spacy" if language and _spacy_has(language) else "neutral")
    return Settled(language or ANY_LANGUAGE, _rules(kind))


def _by_spacing(corpus: Iterable[Text], language: str | None, must_learn: bool) -> Settled | None:
    batches = filter(may_show_spacing, corpus)
    if not (opening := list(islice(batches, _SAMPLED_BATCHES))):
        return None
    if language == "en" and not must_learn:
        sample, _ = read_spacing(opening)
        if len(sample.tags) and _english_rules_fit(sample):
            return Settled(language, _rules("english"))
    written, unspelt = read_spacing(chain(opening, batches))
    if unspelt:
        _log.warning(
            "The tokenizer left out %s sentence%s whose `# text` does not spell the words. "
            "The tagger leaves out none.",
            f"{unspelt:,}",
            "s" * (unspelt > 1),
        )
    if written.shows_spacing or (must_learn and len(written.touching)):
        return Settled(language or ANY_LANGUAGE, written)
    return None


def _rules(kind: str) -> ModelFile:
    return ModelFile(kind, {}, {})


def _spacy_has(language: str) -> bool:
    try:
        return bool(spacy_code(language))
    except InputError:
        return False


def _share(words: Column, some: Sequence[str]) -> float:
    wanted = Numbering()
    wanted.add(Spans.of(some))
    return float(np.mean((wanted.find(words.values) != ABSENT)[words.ids]))


def _english_rules_fit(written: Written) -> bool:
    """They beat what a treebank can teach, unless it is large and has other conventions."""
    if len(written.tags) < _ENOUGH_TO_DIFFER:
        return True
    found = SharedRules("en").split(written.prose().data, "text").words
    shared = Counter(found.strings()) & Counter(written.words.strings())
    return shared.total() >= _LEAST_AGREEMENT * len(written.tags)
