"""Reading the corpora of an evaluation, and putting them and its taggers in one tagset."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.corpus import Corpus, Sentences, tagged_batches
from postagger.evaluation.agreement import Agreement, Inventory
from postagger.evaluation.flat import FlatCorpus
from postagger.taggers import Tagger

GivenCorpus = Sentences | PathLike | list[str]
Reader = Callable[[PathLike | list[str], str | None], Corpus]


@dataclass(frozen=True)
class Opened:
    """A corpus as it was given, and in memory."""

    source: Sentences
    flat: FlatCorpus
    inventory: Inventory

    @classmethod
    def of(cls, source: GivenCorpus, role: str, read: Reader, tagset: str | None) -> "Opened":
        """`role` reads like "the test corpus", and names sentences that came from no file."""
        sentences = cast(
            Sentences, read(cast(PathLike, source), tagset) if _is_paths(source) else source
        )
        name = sentences.name if isinstance(sentences, Corpus) else role
        flat = FlatCorpus.of(tagged_batches(sentences), name)
        return cls(sentences, flat, Inventory.of_corpus(flat))

    def numbered(self, agreement: Agreement) -> FlatCorpus:
        """The corpus with the agreement's tags and numbers."""
        return agreement.numbered(self.flat, self.inventory.readings[agreement.tagset])

    @property
    def is_piped(self) -> bool:
        files = self.source.files if isinstance(self.source, Corpus) else []
        return not all(Path(file).is_file() for file in files)


def _is_paths(source: GivenCorpus) -> bool:
    first = source[0] if isinstance(source, list | tuple) and source else source
    return isinstance(first, str | os.PathLike)


@dataclass(frozen=True)
class Inputs:
    test: Opened
    training: Opened | None
    predictions: dict[str, Opened]
    agreement: Agreement


def open_inputs(
    taggers: Mapping[str, Tagger],
    test: GivenCorpus,
    training: GivenCorpus | None,
    predictions: Mapping[str, GivenCorpus],
    tagset: str | None,
    read: Reader,
) -> Inputs:
    """CoNLL-U has two columns of tags. With no tagset named, use the one that all can meet in."""
    sources = [("the test corpus", test)]
    sources += [] if training is None else [("the training corpus", training)]
    sources += predictions.items()
    models = [Inventory.of_tagger(*named) for named in taggers.items()]

    opened: dict[int, Opened] = {}
    outcomes: list[Inputs | InputError] = []
    for column in _columns(models, tagset):
        try:
            for place, (role, source) in enumerate(sources):
                if place not in opened or (_is_paths(source) and not opened[place].is_piped):
                    opened[place] = Opened.of(source, role, read, column)
            gold, *others = opened.values()
            parties = models + [other.inventory for other in others]
            agreement = Agreement(gold.inventory, parties, tagset)
        except InputError as error:
            outcomes.append(error)
            if column is None and len(opened) < len(sources):
                raise  # a file is faulty, whichever column is read
            continue
        learnt = others.pop(0) if training is not None else None
        inputs = Inputs(gold, learnt, dict(zip(predictions, others, strict=True)), agreement)
        has_xpos = any(party.tagset == "xpos" for party in (gold.inventory, *parties))
        if agreement.tagset != "universal" or not has_xpos:
            return inputs
        outcomes.append(inputs)
    for outcome in outcomes:
        if isinstance(outcome, Inputs):
            return outcome
    raise cast(InputError, outcomes[0])


def _columns(models: list[Inventory], tagset: str | None) -> list[str | None]:
    """The tagsets to read files in, the likeliest first. None is UPOS, or a file's only tags."""
    first = tagset or (models[0].tagset if models else "upos")
    # The 12 tags come out a few percent apart by way of UPOS and of Penn, so go the models' way.
    has_only_upos = any("upos" in x.readings and "xpos" not in x.readings for x in models)
    if first == "universal" and has_only_upos:
        return [None]
    if tagset:
        return [tagset]
    return [None, "xpos"] if first == "upos" else [first, None]
