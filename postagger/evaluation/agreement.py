"""Finding the tagset in which a test corpus and all who tag it can be compared."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.evaluation.flat import FlatCorpus
from postagger.kernels.arrays import Ids, Indices
from postagger.taggers import Tagger
from postagger.text import tagsets

NO_TAG = 0  # the number of "_"
_CLOSED = {"upos": tagsets.UPOS, "universal": tagsets.UNIVERSAL}
_MOST_STRAYS = 0.02  # a few mistyped tags do not put a corpus in another tagset
# Brown's own tags and Penn's agree in name on most words, so the bar must be high.
_MOST_UNSEEN = 0.1
_EXAMPLES = 8


class Inventory(NamedTuple):
    """The tags of a corpus or tagger."""

    name: str
    tagset: str  # its own
    readings: dict[str, list[str]]  # for each tagset it can be put in: each of its labels there
    words: int  # of the corpus, or that the tagger was trained on
    counts: Indices | None = None  # (labels,) for a corpus

    @classmethod
    def of_tagger(cls, name: str, tagger: Tagger) -> "Inventory":
        readings = {tagset: tagger.label_tags(tagset) for tagset in tagger.tagsets}
        return cls(name, tagger.tagset, readings, tagger.file.fields["words"])

    @classmethod
    def of_corpus(cls, corpus: FlatCorpus) -> "Inventory":
        tags = [tag.strip() or tagsets.UNTAGGED for tag in corpus.tags]
        counts = np.bincount(corpus.tag_ids, minlength=len(tags))
        counts[[tag == tagsets.UNTAGGED for tag in tags]] = 0
        if not counts.any():
            raise InputError(
                f"No word of {corpus.name} has a tag. Name a tagged file, or another --tagset."
            )
        own, readings = tagsets.recognise(tags), {}
        for target in ("upos", "xpos", "universal", "both"):
            table = tagsets.mapping(tags, own, target)
            if table and set(table.values()) != {tagsets.UNTAGGED}:
                readings[target] = [table[tag] for tag in tags]
        if own != "both":
            readings["xpos"] = tags  # any tags may be a treebank's own
        for target, known in _CLOSED.items():
            if own == "xpos" and _share_outside(known, tags, counts) <= _MOST_STRAYS:
                readings[target] = tags
            if target in readings:
                readings[target] = [tag.upper() for tag in readings[target]]
        return cls(corpus.name, own, readings, int(counts.sum()), counts)

    def examples(self, tagset: str | None = None) -> str:
        tags = self.readings.get(tagset or self.tagset) or self.readings[self.tagset]
        if self.counts is not None:
            tags = [tags[label] for label in np.argsort(-self.counts, kind="stable")]
        distinct = [tag for tag in dict.fromkeys(tags) if tag != tagsets.UNTAGGED]
        return " ".join(distinct[:_EXAMPLES]) + " ..." * (len(distinct) > _EXAMPLES)


class Agreement:
    """The tagset to score in, and one number for each tag, whatever its letter case."""

    def __init__(self, gold: Inventory, others: Sequence[Inventory], wanted: str | None) -> None:
        self.tagset = _choose(gold, others, wanted)
        self.notes = _notes(gold, others, self.tagset, asked_for=bool(wanted))
        self.tags = [tagsets.UNTAGGED]
        self._numbers = {tagsets.UNTAGGED: NO_TAG}
        # A treebank may have both Nb and NB. Case counts where a tagger tells two such apart.
        self._cased = {
            upper
            for other in others or [gold]
            for upper, spellings in Counter(
                map(str.upper, set(other.readings[self.tagset]))
            ).items()
            if spellings > 1 and self.tagset not in _CLOSED
        }
        self.numbers(gold.readings[self.tagset])  # so that reports spell tags as the corpus does

    def numbered(self, corpus: FlatCorpus, tags: Iterable[str] | None = None) -> FlatCorpus:
        """The corpus with these numbers. `tags` is how its own read in this tagset."""
        numbers = self.numbers(corpus.tags if tags is None else tags)
        return replace(corpus, tags=self.tags, tag_ids=numbers.take(corpus.tag_ids))

    def numbers(self, tags: Iterable[str]) -> Ids:
        """Each tag's place in `self.tags`, which grows to hold it."""
        found = []
        for tag in tags:
            key = tag if tag.upper() in self._cased else tag.upper()
            if key not in self._numbers:
                self._numbers[key] = len(self.tags)
                self.tags.append(tag)
            found.append(self._numbers[key])
        return np.array(found, np.int32)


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
    if tagset in _CLOSED:
        return True
    ours, theirs = (
        {tag.upper() for tag in party.readings[tagset]} - {tagsets.UNTAGGED}
        for party in (gold, other)
    )
    if ours | theirs <= tagsets.PENN:
        return True
    if "universal" in gold.readings and gold.tagset != other.tagset and gold.tagset in _CLOSED:
        return ours <= theirs  # UPOS and the older 12 share most names, but not their meanings
    # A small training corpus has missed some tags; by Good and Turing, on at most this share.
    slack = min(len(theirs) / other.words, 0.5)
    unseen = _share_outside(theirs, gold.readings[tagset], gold.counts)
    return theirs <= ours or unseen <= _MOST_UNSEEN + slack


def _share_outside(known: Iterable[str], tags: list[str], counts: Indices | None) -> float:
    upper = {tag.upper() for tag in known} | {tagsets.UNTAGGED}
    return float(np.average([tag.upper() not in upper for tag in tags], weights=counts))


def _notes(gold: Inventory, others: Sequence[Inventory], tagset: str, asked_for: bool) -> list[str]:
    notes = []
    for party in (gold, *others):
        own, used = (
            [tag.upper() for tag in party.readings[name]] for name in (party.tagset, tagset)
        )
        if own != used and tagset == "universal":
            notes.append(
                f"The tags of {party.name} were mapped onto the 12 universal tags. "
                "Corpora's conventions differ, so some of the errors may be the mapping's."
            )
        elif own != used and not asked_for:
            notes.append(f"For {party.name}, {tagset} tags were used and not {party.tagset}.")
    return notes


def lacking(gold: Inventory, other: Inventory, tagset: str, who: str) -> str | None:
    """A note on the gold tags that the other lacks, if there are any."""
    share = _share_outside(other.readings[tagset], gold.readings[tagset], gold.counts)
    known = {tag.upper() for tag in other.readings[tagset]} | {tagsets.UNTAGGED}
    missing = [tag for tag in dict.fromkeys(gold.readings[tagset]) if tag.upper() not in known]
    note = (
        f"{share:.2%} of the words have a gold tag that {who} never gives, and so count "
        f"as wrong: {' '.join(missing[:_EXAMPLES])}{' ...' * (len(missing) > _EXAMPLES)}"
    )
    return note if share else None
