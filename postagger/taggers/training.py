"""From a corpus to a tagger, by way of the model file that would be saved."""

from dataclasses import replace
from typing import Any

import numpy as np

from postagger.basics import tagsets
from postagger.basics.errors import InputError
from postagger.basics.modelfile import ModelFile
from postagger.corpus import Sentences
from postagger.taggers import markov
from postagger.taggers.counts import Counts
from postagger.taggers.tagger import KINDS, Tagger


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
    init: Tagger | None = None,
    epochs: int | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Tagger:
    """Train a `simple`, `hmm` or `crf` tagger on any iterable of (words, tags).

    For every kind:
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
        init: a `crf` tagger to continue from.
        epochs, seed, progress: passes over the corpus; the random seed; whether to draw a bar.
    """
    if tagger not in KINDS:
        raise InputError(f"There is no tagger {tagger!r}. Choose from {', '.join(KINDS)}.")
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
        from postagger.taggers.crf_training import train_crf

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
    if wanted == found:
        return counts, wanted
    tags, tag_of_tag = np.unique([table[tag] for tag in counts.tags], return_inverse=True)
    mapped = replace(
        counts, tags=tags.tolist(), tag_ids=tag_of_tag.astype(np.int32)[counts.tag_ids]
    )
    mapped.check(role, corpus)
    return mapped, wanted
