"""From a corpus to a tagger, by way of the model file that would be saved."""

import logging
import re
import reprlib
from dataclasses import replace
from typing import Any

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.corpus import Corpus, Sentences, tagged_batches
from postagger.corpus.catalogue import described
from postagger.taggers.coded import CodedCorpus
from postagger.taggers.kinds import KINDS
from postagger.taggers.loading import as_tagger
from postagger.taggers.morphology.learning import counted_morphology
from postagger.taggers.morphology.part import PART
from postagger.taggers.tagger import Tagger
from postagger.text import tagsets
from postagger.text.repeats import sentence_ids
from postagger.text.text import Text
from postagger.tokenize.choice import choose_tokenizer

_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}([-_][a-z0-9]+)*", re.IGNORECASE)


def train(
    corpus: Sentences,
    tagger: str = "crf",
    *,
    tagset: str | None = None,
    language: str | None = None,
    tokenizer: str | None = None,
    source: str = "",
    credit: str = "",
    morphology: bool = True,
    prior: str | None = None,
    order: int | None = None,
    lexicalise: int | None = None,
    dev: Sentences | None = None,
    init: Tagger | PathLike | None = None,
    epochs: int | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Tagger:
    """Train a `simple`, `hmm` or `crf` tagger on any iterable of (words, tags).

    A kind passes over the options of the others. For every kind:
        tagset: the tagset to learn. By default it is recognised from the tags.
        language: a code such as "pt". It chooses the tokenizer where none is learnt.
        tokenizer: "learnt", "english", "spacy" or "neutral". By default the corpus decides.
        source, credit: what `postagger info` says of the training data. A corpus that was read
            by its name has its own, and a language.
        morphology: whether to learn lemmas and features, if the corpus has them.
    For `simple`:
        prior: "counts" (the default), or "uniform" to rank by P(word | tag) alone.
    For `hmm`:
        order: 1, or 2 (the default).
        lexicalise: how many words get states of their own. With 0, a state is just a tag.
    For `crf`:
        dev: a corpus that is scored after each epoch, to keep the best and to calibrate it.
        init: a `crf` tagger, or a model's name or file, to continue from.
        epochs, seed, progress: passes over the corpus; the random seed; whether to draw a bar.
    """
    if tagger not in KINDS:
        raise InputError(
            f"There is no tagger {reprlib.repr(tagger)}. Choose from {', '.join(KINDS)}."
        )
    if language and not _LANGUAGE_CODE.fullmatch(language):
        raise InputError(
            f"{language!r} is no language code. Use one such as en or pt, or xx for any."
        )
    init = None if init is None else as_tagger(init)
    if init is not None and (tagger != init.kind or "init" not in KINDS[tagger].options):
        raise InputError("Only a crf can continue from a model, and only from a crf model.")
    coded, tagset = coded_in(corpus, tagset, "training corpus")
    if not morphology:
        coded = replace(coded, analyses={})
    known_language, known_source, known_credit = described(
        corpus.entries if isinstance(corpus, Corpus) else []
    )
    texts = tagged_batches(corpus) if isinstance(corpus, Corpus | Text) else ()
    splitting = choose_tokenizer(
        texts,
        coded.word_column(),
        tokenizer,
        language or known_language,
        init.file if init else None,
    )
    fields: dict[str, Any] = {
        "labels": coded.tags,
        "tagset": tagset,
        "language": splitting.language,
        "sentences": len(coded.sentence_starts) - 1,
        "words": len(coded.word_ids),
        "source": source or known_source,
        "credit": " ".join(filter(None, [known_credit, credit])),
    }
    kind = KINDS[tagger]
    given = {"prior": prior, "order": order, "lexicalise": lexicalise, "epochs": epochs}
    options: dict[str, Any] = given | {"init": init and init.file}
    if dev is not None and "dev" in kind.options:
        options["dev"] = without_repeats(coded_in(dev, tagset, "dev corpus")[0], coded)
    own = {name: options[name] for name in kind.options if options.get(name) is not None}
    file = kind.code("trainer")(coded, fields, seed=seed, progress=progress, **own)
    if coded.analyses and PART not in file.parts:  # a kind need not see to lemmas and features
        file = file.with_part(PART, counted_morphology(coded))
    file = splitting.added_to(
        file, quick="epochs" not in kind.options, seed=seed, progress=progress
    )
    return Tagger(replace(file, readers=coded.readers | (init.file if init else coded).readers))


def coded_in(corpus: Sentences, tagset: str | None, role: str) -> tuple[CodedCorpus, str]:
    """The checked corpus, mapped onto the tagset if one is named, and its tagset."""
    coded = corpus if isinstance(corpus, CodedCorpus) else CodedCorpus.of(corpus)
    coded.check(role, corpus)
    counts = np.bincount(coded.tag_ids, minlength=len(coded.tags)).tolist()
    sightings = dict(zip(coded.tags, counts, strict=True))
    tagset, table = tagsets.for_training(sightings, tagset, role)
    if any(old != new for old, new in table.items()):
        tags, tag_of_tag = np.unique([table[tag] for tag in coded.tags], return_inverse=True)
        coded = replace(
            coded, tags=tags.tolist(), tag_ids=tag_of_tag.astype(np.int32)[coded.tag_ids]
        )
        coded.check(role, corpus)
    return coded, tagset


def without_repeats(dev: CodedCorpus, training: CodedCorpus) -> CodedCorpus:
    """A model knows its training sentences by heart, so they say nothing of how good it is."""
    dev_ids, training_ids = sentence_ids(dev.batch(), training.batch())
    is_repeated = np.isin(dev_ids, training_ids)
    if not is_repeated.any():
        return dev
    if is_repeated.all():
        raise InputError(
            "Every sentence of the dev corpus is also in the training corpus, so its score would "
            "mean nothing. Keep the dev sentences out of training, or give no dev corpus."
        )
    logging.getLogger("postagger").warning(
        "Left out of the dev set: %s of its %s sentences, which the training corpus has too.",
        f"{is_repeated.sum():,}",
        f"{len(is_repeated):,}",
    )
    return dev.take(np.flatnonzero(~is_repeated))
