"""Text to atoms, atoms to tokens and sentences, tokens to words."""

from collections.abc import Iterator

import numpy as np

from postagger.basics.modelfile import ModelFile
from postagger.kernels.arrays import Array, Bytes, Indices, split_rows, take_rows
from postagger.kernels.spans import Spans
from postagger.text.text import NO_ROWS, Text
from postagger.tokenize.chunks import after_last_break, find_chunks, tails
from postagger.tokenize.learnt import neutral
from postagger.tokenize.learnt.atoms import ADDRESS, UNSPACED, Atomiser, Atoms
from postagger.tokenize.learnt.boundaries import Boundaries, idle_wraps
from postagger.tokenize.learnt.multiwords import Expander
from postagger.tokenize.learnt.neutral import SENTENCE
from postagger.tokenize.sentences import BREAK, LONGEST_SENTENCE, TIGHT

NEUTRAL_SCRIPTS = ("CJK",)  # with no corpus to go by, an ideograph is a token
_PROBE, _MARGIN = 512, 32  # atoms


class LearntTokenizer:
    """Where its file lacks a part, it follows the neutral rules, and splits no token into words.

    The network remembers all of a paragraph. So that a stream with no blank lines can be cut, a
    long paragraph is read in blocks, each ending at a sentence that a look at its last atoms finds.
    """

    def __init__(self, file: ModelFile) -> None:
        boundaries, multiwords = map(file.parts.get, ("boundaries", "multiwords"))
        with file.checking():
            scripts = boundaries.fields["unspaced_scripts"] if boundaries else NEUTRAL_SCRIPTS
            self._atomiser = Atomiser(scripts)
            self._verdicts = Boundaries(boundaries).verdicts if boundaries else neutral.verdicts
            self._expander = Expander(multiwords) if multiwords else None

    def split(self, data: Bytes, mode: str = "text") -> Text:
        found = self._atomiser.atoms(data, mode)
        if not len(found.ids):
            return Text(found.places, np.zeros(1, np.int64), places=found.places)
        atoms = found.part(0, len(found.ids))
        atoms.gaps[list(self._block_starts(atoms))] = BREAK
        verdicts = self._verdicts(atoms)
        firsts = np.flatnonzero(verdicts)
        opens = verdicts == SENTENCE if mode == "text" else atoms.gaps == BREAK
        sentence_firsts = np.flatnonzero(opens[firsts])
        paragraphs = np.flatnonzero(found.gaps[firsts[sentence_firsts]] == BREAK)
        ends = atoms.places.ends[np.append(firsts[1:], len(verdicts)) - 1]
        places = Spans(data, atoms.places.starts[firsts], ends)
        tokens = Text(
            _unwrapped(places, firsts, atoms),
            np.append(sentence_firsts, len(firsts)),
            places=places,
            paragraph_firsts=paragraphs if mode == "text" else NO_ROWS,
        )
        if self._expander is None:
            return tokens
        return self._expander.expand(tokens, stay_whole=atoms.kinds[firsts] == ADDRESS)

    def cut_point(self, data: Bytes, mode: str) -> int:
        for skipped in tails(data):
            chunks = find_chunks(data[skipped:])
            if cut := after_last_break(chunks, mode):
                return skipped + cut
        ends = chunks.spans.ends
        if len(ends) < 2 or ends[-2] <= LONGEST_SENTENCE:
            return 0 if len(ends) else len(data)
        atoms = self._atomiser.atoms(data[: ends[-2]], mode)  # the last chunk may be unfinished
        atoms = atoms.part(0, len(atoms.ids))
        can_cut = _can_cut(atoms)
        cuts = [atom for atom in self._block_starts(atoms) if can_cut[atom]]
        return int(atoms.places.starts[cuts[-1]]) if cuts else 0

    def _block_starts(self, atoms: Atoms) -> Iterator[int]:
        """A block is over half the longest, so no two are ever read as one when the rest is cut."""
        starts = np.append(np.flatnonzero(atoms.gaps == BREAK), len(atoms.gaps))
        for paragraph in np.flatnonzero(np.diff(starts) > LONGEST_SENTENCE):
            first = int(starts[paragraph])
            while starts[paragraph + 1] - first > LONGEST_SENTENCE:
                first = self._block_end(atoms, first + LONGEST_SENTENCE)
                yield first

    def _block_end(self, atoms: Atoms, limit: int) -> int:
        """The last sure start of a sentence before the limit; failing that, the next best place."""
        for size in (_PROBE, LONGEST_SENTENCE // 2):
            probe = atoms.part(limit - size, limit)
            verdicts, can_cut = self._verdicts(probe), _can_cut(probe)
            is_start = (verdicts == SENTENCE) & can_cut
            is_sure = is_start & (neutral.verdicts(probe) == SENTENCE)
            merit = (verdicts + can_cut * (verdicts > 0) + is_sure)[_MARGIN:-_MARGIN]
            if is_start[_MARGIN:-_MARGIN].any():
                break
        return limit - _MARGIN - 1 - int(merit[::-1].argmax())


def _can_cut(atoms: Atoms) -> Array:
    """Before which atoms a cut leaves the atoms on both sides as they are."""
    can: Array = (atoms.gaps != TIGHT) | (atoms.kinds == UNSPACED)
    return can


def _unwrapped(tokens: Spans, firsts: Indices, atoms: Atoms) -> Spans:
    """The tokens with one space for any whitespace inside them, and none for an idle line break."""
    data, starts, ends = atoms.places
    is_inner = atoms.gaps != TIGHT
    is_inner[firsts] = False
    inner = np.flatnonzero(is_inner)
    odd = inner[(starts[inner] - ends[inner - 1] > 1) | (data[starts[inner] - 1] != ord(" "))]
    if not len(odd):
        return tokens
    changed = np.unique(firsts.searchsorted(odd) - 1)
    rows, row_starts = take_rows(np.append(firsts, len(starts)), changed)
    glue = np.where((is_inner & ~idle_wraps(atoms))[rows], " ", "").tolist()
    pieces = list(map(str.__add__, glue, atoms.places.take(rows).strings()))
    respelt = Spans.of(list(map("".join, split_rows(pieces, row_starts))))
    sources = np.arange(len(firsts))
    sources[changed] = len(firsts) + np.arange(len(changed))
    return Spans.concatenate([tokens, respelt]).take(sources)
