"""From a corpus to a tagger, by way of the model file that would be saved."""

import logging
import re
import reprlib
from dataclasses import replace
from typing import Any

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.basics.modelfile import ModelFile
from postagger.corpus import Sentences
from postagger.taggers.counts import Counts
from postagger.taggers.markov import model as markov
from postagger.taggers.tagger import KINDS, Tagger, as_tagger
from postagger.text import tagsets

_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}([-_][a-z0-9]+)*", re.IGNORECASE)
_MOST_STRAYS = 0.02  # of the words of a corpus that is still taken to be in a tagset


def train(
    corpus: Sentences | Counts,
    tagger: str = "crf",
    *,
    tagset: str | None = None,
    language: str | None = None,
    source: str = "",
    credit: str = "",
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
        language: chooses the tokenizer for raw text; "en" by default.
        source, credit: what `postagger info` says of the training data.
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
    if init is not None and (tagger, init.kind) != ("crf", "crf"):
        raise InputError("Only a crf can continue from a model, and only from a crf model.")
    counts, tagset = counts_in(corpus, tagset, "training corpus")
    fields: dict[str, Any] = {
        "labels": counts.tags,
        "tagset": tagset,
        "language": language or (init.language if init else "en"),
        "sentences": len(counts.sentence_starts) - 1,
        "words": len(counts.word_ids),
        "source": source,
        "credit": credit,
    }
    if tagger == "crf":
        from postagger.taggers.crf.training import train_crf

        held_out = None if dev is None else counts_in(dev, tagset, "dev corpus")[0]
        return train_crf(
            counts, fields, dev=held_out, init=init, epochs=epochs, seed=seed, progress=progress
        )
    if tagger == "simple":
        options, arrays = markov.count_simple(prior or "counts")
    else:
        options, arrays = markov.count_hmm(
            counts,
            2 if order is None else order,
            markov.LEXICALISED if lexicalise is None else lexicalise,
        )
    return Tagger(
        ModelFile(tagger, fields | {"options": options}, counts.emissions.arrays() | arrays)
    )


def counts_in(corpus: Sentences | Counts, tagset: str | None, role: str) -> tuple[Counts, str]:
    """The corpus's checked counts, mapped onto the tagset if one is named, and their tagset."""
    counts = corpus if isinstance(corpus, Counts) else Counts.of(corpus)
    counts.check(role, corpus)
    found = tagsets.recognise(counts.tags)
    if found == "xpos" and tagset in (None, "upos") and _is_nearly_upos(counts, role):
        found = "upos"
    wanted = tagsets.canonical(tagset or found)
    fits_universal = {tag.upper() for tag in counts.tags} <= tagsets.UNIVERSAL
    # Any tags may be a treebank's own, and UPOS shares most of its names with the older 12.
    if (wanted == "xpos" and found != "both") or (wanted == "universal" and fits_universal):
        return counts, wanted
    table = tagsets.mapping(counts.tags, found, wanted)
    if table is None:
        raise InputError(
            f"The {role} has {found} tags ({' '.join(counts.tags[:8])}), which cannot be read as "
            f"{wanted}. Leave out the tagset, or choose {found}."
        )
    if wanted == found != "both":
        table = _one_case(counts)
    if all(old == new for old, new in table.items()):
        return counts, wanted
    tags, tag_of_tag = np.unique([table[tag] for tag in counts.tags], return_inverse=True)
    mapped = replace(
        counts, tags=tags.tolist(), tag_ids=tag_of_tag.astype(np.int32)[counts.tag_ids]
    )
    mapped.check(role, corpus)
    return mapped, wanted


def _is_nearly_upos(counts: Counts, role: str) -> bool:
    """A slip or a tag of the user's own must not turn UPOS into another tagset."""
    sightings = np.bincount(counts.tag_ids)
    is_stray = np.array([tag.upper() not in tagsets.UPOS for tag in counts.tags])
    if sightings[is_stray].sum() > _MOST_STRAYS * len(counts.tag_ids):
        return False
    strays = " ".join(repr(counts.tags[tag]) for tag in np.flatnonzero(is_stray)[:8])
    logging.getLogger("postagger").warning("The %s is in UPOS, except for %s.", role, strays)
    return True


def _one_case(counts: Counts) -> dict[str, str]:
    """Each tag in its commonest letter case."""
    commonest_last = np.argsort(np.bincount(counts.tag_ids), kind="stable")
    spellings = {counts.tags[tag].upper(): counts.tags[tag] for tag in commonest_last}
    return {tag: spellings[tag.upper()] for tag in counts.tags}
