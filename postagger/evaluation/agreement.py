"""Finding the tagset in which a test corpus and all who tag it can be compared."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.files import Readers
from postagger.kernels.arrays import Indices
from postagger.kernels.column import Column, combinations
from postagger.taggers import Tagger
from postagger.text import tagsets
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import NO_ROWS, Text

NO_TAG = 0  # the number of "_"
_EXAMPLES = 8


class Inventory(NamedTuple):
    """The tags of a corpus or tagger."""

    name: str
    tagset: str  # its own
    readings: dict[str, list[str]]  # for each tagset it can be put in: each of its labels there
    words: int  # of the corpus, or that the tagger was trained on
    readers: Readers  # of its files
    counts: Indices = NO_ROWS  # (labels,) for a corpus
    text: Text | None = None  # a corpus, whose tags' ids are its labels

    @classmethod
    def of_tagger(cls, name: str, tagger: Tagger) -> Inventory:
        readings = {tagset: tagger.label_tags(tagset) for tagset in tagger.tagsets}
        return cls(name, tagger.tagset, readings, tagger.file.fields["words"], tagger.file.readers)

    @classmethod
    def of_corpus(
        cls, name: str, text: Text, readers: Readers, universal_by_penn: bool
    ) -> Inventory:
        """If the text has XPOS beside its UPOS tags, it can be read in either."""
        columns = [text.columns[x] for x in ("tag", "xpos") if x in text.columns]
        labels, examples = combinations(columns)
        tags, *others = (
            [x.strip() or UNTAGGED for x in c.take(examples).strings()] for c in columns
        )
        counts = np.bincount(labels) * np.not_equal(tags, UNTAGGED)
        if not counts.any():
            raise InputError(
                f"No word of {name} has a tag. Name a tagged file, or another --tagset."
            )
        own, readings = tagsets.recognise(tags), tagsets.readings(tags, counts)
        if others and set(xpos := others[0]) != {UNTAGGED} and "upos" in readings and own != "both":
            readings |= {"xpos": xpos, "both": list(map(tagsets.join_pair, tags, xpos))}
            if universal_by_penn and (table := tagsets.mapping(xpos, "xpos", "universal")):
                readings["universal"] = [table[tag] for tag in xpos]
        text = text.with_columns(tag=Column.named(tags, labels))
        return cls(name, own, readings, int(counts.sum()), readers, counts, text)

    def examples(self, tagset: str | None = None) -> str:
        tags = self.readings.get(tagset or self.tagset) or self.readings[self.tagset]
        if self.text is not None:
            tags = [tags[label] for label in np.argsort(-self.counts, kind="stable")]
        return _few(tag for tag in tags if tag != UNTAGGED)


class Agreement:
    """The tagset to score in, and one number for each tag, whatever its letter case."""

    def __init__(self, gold: Inventory, others: Sequence[Inventory], wanted: str | None) -> None:
        self._gold, self.tagset = gold, _choose(gold, others, wanted)
        self.notes = [note for x in (gold, *others) if (note := self._change(x, bool(wanted)))]
        self._tags, self._numbers = [UNTAGGED], {UNTAGGED: NO_TAG}
        # A treebank may have both Nb and NB. Case counts where a tagger tells two such apart.
        self._cased = {
            upper
            for other in others or [gold]
            for upper, count in Counter(map(str.upper, set(other.readings[self.tagset]))).items()
            if count > 1 and self.tagset not in tagsets.CLOSED
        }
        self.gold = self.text_of(gold)  # first, so that reports spell tags as the corpus does

    def text_of(self, corpus: Inventory) -> Text:
        """The corpus with its tags in this tagset and these numbers."""
        assert corpus.text is not None
        tags = Column.named(corpus.readings[self.tagset], corpus.text.columns["tag"].ids)
        return corpus.text.with_columns(tag=self.numbered(tags))

    def numbered(self, tags: Column) -> Column:
        """The same tags with the ids that they have in every other column numbered here."""
        numbers = []
        for tag in tags.names():
            key = tag if tag.upper() in self._cased else tag.upper()
            if key not in self._numbers:
                self._numbers[key] = len(self._tags)
                self._tags.append(tag)
            numbers.append(self._numbers[key])
        return Column.named(self._tags, np.array(numbers, np.int32).take(tags.ids))

    def lacking(self, other: Inventory) -> list[str]:
        """A note on the gold tags that the other lacks, if there are any."""
        gold, given = self._gold.readings[self.tagset], other.readings[self.tagset]
        share = tagsets.share_outside(given, gold, self._gold.counts)
        known = {UNTAGGED, *map(str.upper, given)}
        note = (
            f"{share:.2%} of the words have a gold tag that {other.name} never gives, and so "
            f"count as wrong: {_few(tag for tag in gold if tag.upper() not in known)}"
        )
        return [note] if share else []

    def _change(self, party: Inventory, is_asked_for: bool) -> str | None:
        own, used = (list(map(str.upper, party.readings[x])) for x in (party.tagset, self.tagset))
        if own != used and self.tagset == "universal":
            return (
                f"The tags of {party.name} were mapped onto the 12 universal tags. "
                "Corpora's conventions differ, so some of the errors may be the mapping's."
            )
        if own != used and not is_asked_for and party.text is None:
            return f"For {party.name}, {self.tagset} tags were used and not {party.tagset}."
        return None


def _choose(gold: Inventory, others: Sequence[Inventory], wanted: str | None) -> str:
    owns = [party.tagset for party in (*others[:1], gold, *others)]
    candidates = [tagsets.canonical(wanted)] if wanted else [*owns, "upos", "universal"]
    if not wanted:  # it loses distinctions, so it is tried last unless the first tagger uses it
        candidates[1:] = sorted(candidates[1:], key="universal".__eq__)
    for tagset in candidates:
        if tagset in gold.readings and all(_fits(gold, other, tagset) for other in others):
            return tagset
    if wanted and candidates[0] not in gold.readings:
        raise InputError(
            f"The tags of {gold.name} ({gold.examples()}) cannot be read in the tagset {wanted}. "
            f"Leave out --tagset, or choose {gold.tagset}."
        )
    tagset = candidates[0] if wanted else gold.tagset
    other = next(other for other in others if not _fits(gold, other, tagset))
    raise InputError(
        f"The tagsets differ: {gold.name} has {gold.examples(tagset)} but {other.name} has "
        f"{other.examples(tagset)} so a score would mean nothing. Choose another --tagset, or "
        "train on these tags with --train or --folds."
    )


def _fits(gold: Inventory, other: Inventory, tagset: str) -> bool:
    if tagset not in other.readings:
        return False
    ours, theirs = gold.readings[tagset], other.readings[tagset]
    return tagset in tagsets.CLOSED or tagsets.are_one_tagset(
        ours, gold.counts, theirs, other.words
    )


def _few(tags: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(tags))
    return " ".join(distinct[:_EXAMPLES]) + " ..." * (len(distinct) > _EXAMPLES)
