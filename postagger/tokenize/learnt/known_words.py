"""Which runs of atoms were tokens in the corpus: the best evidence where spaces give none."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from postagger.decoding.spelling import LOWERED
from postagger.kernels.arrays import Array, Ids, Indices
from postagger.kernels.keys import ABSENT, KeyIndex, numbered
from postagger.tokenize.learnt.atoms import Atoms
from postagger.tokenize.learnt.labeller import mixed

_LONGEST = 6  # atoms
_SHARES = (0.2, 0.6, 0.95)  # of a run's sightings in which it was a token: they part the grades
_GRADES = 8  # for each of those shares, once and more than once
_FOLDS = 10


class KnownRuns(NamedTuple):
    """For each atom, the longest known token that it is such a part of, or 0.

    A token is given by its length, how surely it is one, and its commonest tag.
    """

    alone: Indices
    first: Indices
    inner: Indices
    last: Indices


def without_tag(matches: Indices) -> Indices:
    return matches % (_GRADES * (_LONGEST + 1))


class KnownTokens:
    def __init__(self, keys: Indices, marks: Ids) -> None:
        self.keys, self.marks = keys, marks
        self._index, self._marks = KeyIndex(keys), np.append(marks, 0)  # for ABSENT

    @classmethod
    def count(cls, atoms: Atoms, lengths: Indices, tags: Array) -> KnownTokens:
        """`lengths` and `tags` are of the token that starts at each atom; 0 where none does."""
        return cls._count(np.stack(list(_runs(atoms))), lengths, tags)

    @classmethod
    def held_out_matches(cls, atoms: Atoms, lengths: Indices, tags: Array) -> KnownRuns:
        """Each part of a corpus matched against the rest, which misses words as new text does."""
        runs, parts = np.stack(list(_runs(atoms))), []
        for fold in np.array_split(np.arange(len(lengths)), min(_FOLDS, len(lengths))):
            rest = np.delete(runs, fold, 1), np.delete(lengths, fold), np.delete(tags, fold)
            parts.append(cls._count(*rest)._match(iter(runs[:, fold]), len(fold)))
        return KnownRuns(*np.hstack(parts))

    @classmethod
    def _count(cls, runs: Indices, lengths: Indices, tags: Array) -> KnownTokens:
        firsts = np.flatnonzero((lengths > 0) & (lengths <= _LONGEST))
        keys, ids = numbered(runs[lengths[firsts] - 1, firsts])
        found = KeyIndex(keys).find(runs)
        counts, sightings = np.bincount(ids), np.bincount(found[found != ABSENT])
        grades = 2 * np.digitize(counts / sightings, _SHARES) + (counts > 1)
        sizes = np.zeros(len(keys), np.int64)
        sizes[ids] = lengths[firsts]
        marks = commonest(ids, tags[firsts], len(keys)) * (_LONGEST + 1) + sizes
        return cls(keys, (marks * _GRADES + grades).astype(np.int32))

    def matches(self, atoms: Atoms) -> KnownRuns:
        return self._match(_runs(atoms), len(atoms.ids))

    def _match(self, runs: Iterator[Indices], count: int) -> KnownRuns:
        found = KnownRuns(*np.zeros((4, count), np.int64))
        found.alone[:] = self._marks[self._index.find(next(runs))]
        for length, keys in enumerate(runs, 2):
            known = self._index.find(keys)[: max(count - length + 1, 0)]
            firsts = np.flatnonzero(known != ABSENT)
            found.first[firsts] = found.last[firsts + length - 1] = self._marks[known[firsts]]
            for offset in range(1, length - 1):
                found.inner[firsts + offset] = found.first[firsts]
        return found


def commonest(groups: Array, values: Array, count: int) -> Indices:
    """The commonest value in each of so many groups."""
    pairs, sightings = np.unique(groups.astype(np.int64) << 32 | values, return_counts=True)
    pairs, best = pairs[sightings.argsort(kind="stable")], np.zeros(count, np.int64)
    best[pairs >> 32] = pairs & 0xFFFFFFFF  # the last one to be written stays
    return best


def _runs(atoms: Atoms) -> Iterator[Indices]:
    """For each length from 1, a key for the run of that many atoms that starts at each."""
    keys = atoms.spellings.keys[:, LOWERED][atoms.ids]
    steps = np.concatenate([keys + atoms.gaps, np.zeros(_LONGEST, np.int64)])
    yield keys
    for offset in range(1, _LONGEST):
        keys = mixed(0, keys, steps[offset : offset + len(keys)])
        yield keys
