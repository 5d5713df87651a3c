"""A model's labels, and how they read in each tagset that it can answer in."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.modelfile import ModelFile
from postagger.decoding.pins import MOST_ALLOWED, Pins
from postagger.kernels.arrays import Array, Ids, Indices, objects, starts_of, take_rows
from postagger.taggers.morphology.pinned import ANY_LABEL
from postagger.text import tagsets
from postagger.text.typography import normalise

MOST_TAGS = 5000
# Each word's tags, or its lemma for each tag. None as a tag is any, and as a lemma the model's.
LexiconEntries = Mapping[str, Sequence[str] | Mapping[str | None, str | None]]


class LabelReading(NamedTuple):
    """The labels in one tagset."""

    tags: list[str]  # distinct and sorted
    tag_of_label: Ids  # (labels,) into tags
    names: Array  # (labels,) of str
    numbers: dict[str, int]  # of the tags
    label_starts: Indices  # (tags + 1,) into labels
    labels: Ids  # (labels,) by tag

    @classmethod
    def of(cls, names: list[str]) -> LabelReading:
        numbers = {tag: number for number, tag in enumerate(sorted(set(names)))}
        tag_of_label = np.array([numbers[name] for name in names], np.int32)
        labels = np.argsort(tag_of_label, kind="stable").astype(np.int32)
        starts = starts_of(np.bincount(tag_of_label))
        return cls(list(numbers), tag_of_label, objects(names), numbers, starts, labels)


class Labels:
    def __init__(self, names: list[str], tagset: str) -> None:
        self.names, self.tagset = names, tagsets.canonical(tagset)
        self.readings: dict[str, LabelReading] = {}
        for target in ("upos", "xpos", "universal", "both"):
            table = tagsets.mapping(names, tagset, target)
            if table and set(table.values()) != {tagsets.UNTAGGED}:
                self.readings[target] = LabelReading.of([table[name] for name in names])
        if self.tagset not in self.readings:
            raise ValueError("it has no tags")

    @classmethod
    def read(cls, file: ModelFile) -> Labels:
        names = list(file.fields["labels"])
        if not 0 < len(names) <= MOST_TAGS or {type(name) for name in names} != {str}:
            raise ValueError("its tags are not a list of names")
        return cls(names, file.fields["tagset"])

    @property
    def classes(self) -> Ids:
        """Each label's word class: its tag in the broadest tagset that tells nouns from names."""
        tagset = next(x for x in ("upos", "universal", "xpos") if x in self.readings)
        return self.readings[tagset].tag_of_label

    def choose(self, tagset: str | None) -> str:
        """The checked name of a tagset to answer in; by default UPOS, if the model has it."""
        if tagset is None:
            return "upos" if "upos" in self.readings else self.tagset
        if tagsets.canonical(tagset) not in self.readings:
            raise InputError(
                f"This model cannot answer in {tagset}: its tags are {_examples(self.names)}. "
                f"Choose the tagset {' or '.join(self.readings)}, or another model."
            )
        return tagsets.canonical(tagset)

    def pins(self, tags: Iterable[str], tagset: str) -> Pins:
        """For each tag, the labels that read as it; failing that, as it in another letter case."""
        reading, numbers = self.readings[tagset], []
        for tag in tags:
            if tag not in reading.numbers:
                alike = [known for known in reading.tags if known.upper() == str(tag).upper()]
                if len(alike) != 1:
                    raise InputError(
                        f"The model has no {tagset} tag {tag!r}. It has {_examples(reading.tags)}."
                    )
                tag = alike[0]
            numbers.append(reading.numbers[tag])
        return Pins(np.array(numbers, np.int32), reading.label_starts, reading.labels)

    def lexicon(
        self, entries: LexiconEntries, tagset: str
    ) -> tuple[dict[str, list[int]], list[tuple[str, int, str]]]:
        """Each normalised word's allowed labels, and the lemmas that words have with labels."""

        @cache  # a large lexicon has few different sets of tags
        def labels_of(*tags: str) -> list[int]:
            numbers, starts, labels = self.pins(tags, tagset)
            return sorted(set(labels[take_rows(starts, numbers)[0]].tolist()))

        lexicon: dict[str, list[int]] = {}
        lemmas: list[tuple[str, int, str]] = []
        for word, tags in entries.items():
            try:
                if isinstance(tags, Mapping):
                    for tag, lemma in sorted(tags.items(), key=lambda pin: pin[0] is None):
                        if lemma is not None:
                            labels = [ANY_LABEL] if tag is None else labels_of(tag)
                            lemmas += [(word, label, _checked(lemma)) for label in labels]
                    tags = [tag for tag in tags if tag is not None]
                    if not tags and entries[word]:
                        continue
                allowed = labels_of(tags) if isinstance(tags, str) else labels_of(*tags)
                if (plain := normalise(word)) in lexicon:
                    allowed = sorted({*allowed, *lexicon[plain]})
                if not 0 < len(allowed) <= MOST_ALLOWED:
                    raise InputError(f"Allow 1 to {MOST_ALLOWED} tags, not {len(allowed)}.")
            except InputError as error:
                raise InputError(f"The lexicon's word {word!r}: {error}") from None
            lexicon[plain] = allowed
        return lexicon, lemmas


def _checked(lemma: object) -> str:
    if not isinstance(lemma, str) or not lemma.strip() or {"\t", "\n", "\r"} & set(lemma):
        raise InputError(f"{lemma!r} is no lemma. Give some text on one line, or None.")
    return lemma


def _examples(tags: list[str], most: int = 18) -> str:
    return " ".join(tags[:most]) + (f" and {len(tags) - most} more" if len(tags) > most else "")
