"""A model's labels, and how they read in each tagset that it can answer in."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from postagger.basics import tagsets
from postagger.basics.arrays import Array, Ids, objects
from postagger.basics.errors import InputError
from postagger.basics.typography import normalise
from postagger.lattice.sparse import MOST_CANDIDATES


class Reading(NamedTuple):
    """The labels in one tagset."""

    tags: list[str]  # distinct and sorted
    tag_of_label: Ids  # (labels,) into tags
    names: Array  # (labels,) of str
    labels_of_tag: dict[str, Ids]

    @classmethod
    def of(cls, names: list[str]) -> "Reading":
        tags, tag_of_label = np.unique(objects(names), return_inverse=True)
        labels = np.argsort(tag_of_label, kind="stable").astype(np.int32)
        groups = np.split(labels, np.cumsum(np.bincount(tag_of_label))[:-1])
        labels_of_tag = dict(zip(tags, groups, strict=True))
        return cls(tags.tolist(), tag_of_label.astype(np.int32), objects(names), labels_of_tag)


class Labels:
    def __init__(self, names: list[str], tagset: str) -> None:
        self.names, self.tagset = names, tagsets.canonical(tagset)
        self.readings: dict[str, Reading] = {}
        for target in ("upos", "xpos", "universal", "both"):
            table = tagsets.mapping(names, tagset, target)
            if table and set(table.values()) != {tagsets.UNTAGGED}:
                self.readings[target] = Reading.of([table[name] for name in names])
        if self.tagset not in self.readings:
            raise ValueError("it has no tags")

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

    def of_tag(self, tag: str, tagset: str) -> Ids:
        """The labels that read as this tag; failing that, as this tag in another letter case."""
        reading = self.readings[tagset]
        if tag not in reading.labels_of_tag:
            alike = [known for known in reading.tags if known.upper() == str(tag).upper()]
            if len(alike) != 1:
                raise InputError(
                    f"The model has no {tagset} tag {tag!r}. It has {_examples(reading.tags)}."
                )
            tag = alike[0]
        return reading.labels_of_tag[tag]

    def lexicon(self, entries: Mapping[str, Iterable[str]], tagset: str) -> dict[str, list[int]]:
        """Each normalised word's allowed labels."""
        lexicon: dict[str, list[int]] = {}
        for word, tags in entries.items():
            try:
                allowed = {
                    label
                    for tag in ([tags] if isinstance(tags, str) else tags)
                    for label in self.of_tag(tag, tagset).tolist()
                }
                allowed.update(lexicon.get(normalise(word), ()))
                if not 0 < len(allowed) <= MOST_CANDIDATES:
                    raise InputError(f"Allow 1 to {MOST_CANDIDATES} tags, not {len(allowed)}.")
            except InputError as error:
                raise InputError(f"The lexicon's word {word!r}: {error}") from None
            lexicon[normalise(word)] = sorted(allowed)
        return lexicon


def _examples(tags: list[str], most: int = 18) -> str:
    return " ".join(tags[:most]) + (f" and {len(tags) - most} more" if len(tags) > most else "")
