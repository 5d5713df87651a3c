"""The corpora of an evaluation, each as one text in memory."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike, readers_of
from postagger.corpus import Corpus, Sentences, read_corpus, tagged_batches
from postagger.evaluation.agreement import Inventory
from postagger.text.joining import concatenate
from postagger.text.repeats import word_ids
from postagger.text.text import Text

GivenCorpus = Sentences | PathLike | list[str]


@dataclass(frozen=True)
class CorpusOpener:
    tagset: str | None
    format: str | None
    encoding: str
    models: Sequence[Inventory]
    columns: Collection[str]  # to hold, besides the tags
    raw: bool  # whether to hold what the text is written from, and a tokenizer learnt from

    def __call__(self, given: GivenCorpus, role: str) -> Inventory:
        """`role` reads like "the test corpus", and names sentences that came from no file."""
        # The 12 tags come out a few percent apart by way of UPOS and Penn, so go the models' way.
        has_only_upos = any("upos" in x.readings and "xpos" not in x.readings for x in self.models)
        source: Any = given
        columns = ["word", "tag", *self.columns] + ["space_after"] * self.raw
        first = source[0] if isinstance(source, list | tuple) and source else source
        if isinstance(first, str | os.PathLike):
            tagset = None if self.tagset == "universal" and has_only_upos else self.tagset
            source = read_corpus(source, tagset, format=self.format, encoding=self.encoding)
            columns += ["xpos"] * (not self.tagset)  # the others may have only that in common
        name, files = (source.name, source.files) if isinstance(source, Corpus) else (role, [])
        text = concatenate(tagged_batches(source), columns, ["line", "text"] * self.raw)
        if not text.word_count:
            raise InputError(f"There is no word in {name}: it is empty. Give tagged sentences.")
        return Inventory.of_corpus(
            name, text, readers_of(files), bool(self.models) and not has_only_upos
        )


def check_same_words(predicted: Text, gold: Text, name: str, gold_name: str) -> None:
    """Tools change quotes and normal forms, so those may differ."""
    given, due = word_ids(predicted, gold)
    common = min(len(given), len(due))
    differing = np.flatnonzero(given[:common] != due[:common])
    if not len(differing) and predicted.word_count == gold.word_count:
        return
    word = int(differing[0]) if len(differing) else common
    starts = (gold if word < gold.word_count else predicted).sentence_starts
    sentence = starts.searchsorted(word, side="right")
    found, wanted = (
        next((repr(x[:60]) for x in text.words.take(slice(word, word + 1)).strings()), "ended")
        for text in (predicted, gold)
    )
    raise InputError(
        f"Sentence {sentence}, word {word - starts[sentence - 1] + 1}: {name} has {found} where "
        f"{gold_name} has {wanted}. Tag the gold file's own words, or use --raw if the tool split "
        "the text itself."
    )
