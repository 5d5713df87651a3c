"""Scores from raw text, by the definitions of the CoNLL 2018 shared task that UD's scorer follows.

Everything is placed by its characters, not counting whitespace. Words match if they have the same
place; inside a multiword token, whose words have no place of their own, if they are spelt alike.
"""

import os
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.evaluation.agreement import NO_TAG
from postagger.evaluation.statistics import ratio
from postagger.kernels.arrays import Array, Ids, Indices, objects, starts_of
from postagger.kernels.column import Column
from postagger.text.text import Text

# A span of characters is one number, which sorts by its start and then by its end.
_END_BITS = 32
_END = (1 << _END_BITS) - 1


class Match(NamedTuple):
    precision: float | None
    recall: float | None
    f1: float | None

    @classmethod
    def of(cls, matched: int, gold: int, found: int) -> "Match":
        return cls(ratio(matched, found), ratio(matched, gold), ratio(2 * matched, gold + found))


class RawScores(NamedTuple):
    words: Match
    sentences: Match
    tags: Match


class Segmentation(NamedTuple):
    """How someone split a text, and tagged it."""

    word_ids: Ids
    spellings: Array  # of the vocabulary, without whitespace
    characters: str
    word_spans: Indices  # a word of a multiword token has the token's
    multiword_spans: Indices
    sentence_bounds: Indices  # (sentences + 1,) into characters

    @classmethod
    def of(cls, text: Text) -> "Segmentation":
        words = Column.of(text.words)
        spellings = objects(list(map(_squeezed, words.names())))
        tokens = spellings.take(words.ids).tolist()
        firsts, ends, forms = text.multiwords
        others: list[int] = []
        for first, end, form in zip(firsts.tolist(), ends.tolist(), forms.strings(), strict=True):
            tokens[first:end] = [_squeezed(form)] + [""] * (end - first - 1)
            others += range(first + 1, end)
        bounds = starts_of(np.fromiter(map(len, tokens), np.int64, len(tokens)))
        spans = _spans(bounds)
        spans[others] = 0
        spans, sentence_bounds = np.maximum.accumulate(spans), bounds[text.sentence_starts]
        return cls(words.ids, spellings, "".join(tokens), spans, spans[firsts], sentence_bounds)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _spans(bounds: Indices) -> Indices:
    return bounds[:-1] << _END_BITS | bounds[1:]


def written(gold: Text) -> str:
    """A treebank's text has a space between sentences, and a blank line between paragraphs."""
    if "line" not in gold.sentence_fields:
        raise InputError(
            "Raw text comes from a CoNLL-U file. Give its path, or read_corpus's result."
        )
    spelt = Segmentation.of(gold)
    bounds, paragraphs = spelt.sentence_bounds.tolist(), set(gold.paragraph_firsts.tolist())
    fields = (gold.sentence_fields.get(x, [None] * len(gold)) for x in ("file", "line", "text"))
    parts, last_file = [], None
    for sentence, (file, line, text) in enumerate(zip(*fields, strict=True)):
        if text is None:
            raise InputError(
                f"{file}:{line}: --raw needs each sentence's own text, which CoNLL-U gives in "
                "a `# text =` line. Add it, or leave out --raw."
            )
        if _squeezed(text) != spelt.characters[bounds[sentence] : bounds[sentence + 1]]:
            raise InputError(
                f"{file}:{line}: the sentence's `# text` does not spell its words. "
                "Mend it, or leave out --raw."
            )
        parts += ["\n\n" if sentence in paragraphs or file != last_file else " ", text]
        last_file = file
    return "".join(parts[1:])


def score(gold_text: Text, found_text: Text, gold_name: str, found_name: str) -> RawScores:
    gold, found = Segmentation.of(gold_text), Segmentation.of(found_text)
    _check_same_text(gold, found, gold_name, found_name)
    gold_words, found_words = _matching_words(gold, found)
    gold_tags = gold_text.columns["tag"].ids
    due, given = gold_tags[gold_words], found_text.columns["tag"].ids[found_words]
    ours, theirs = (_spans(np.unique(side.sentence_bounds)) for side in (gold, found))
    return RawScores(
        Match.of(len(due), len(gold.word_spans), len(found.word_spans)),
        Match.of(len(np.intersect1d(ours, theirs)), len(ours), len(theirs)),
        Match.of(
            int(np.sum((due == given) & (due != NO_TAG))),
            int(np.sum(gold_tags != NO_TAG)),
            len(found.word_spans) - int(np.sum(due == NO_TAG)),
        ),
    )


def _check_same_text(
    gold: Segmentation, found: Segmentation, gold_name: str, found_name: str
) -> None:
    if gold.characters != found.characters:
        place = len(os.path.commonprefix([gold.characters, found.characters]))  # noqa: RUF071
        sentence = gold.sentence_bounds[:-1].searchsorted(place, side="right")
        given, due = (side.characters[max(place - 10, 0) : place + 20] for side in (found, gold))
        raise InputError(
            f"Sentence {sentence}: spaces aside, {found_name} has {given!r} where "
            f"{gold_name} has {due!r}. The words may be split in any way, but must spell "
            "the same text."
        )


def _matching_words(gold: Segmentation, found: Segmentation) -> tuple[Indices, Indices]:
    """Gold words, and the found words that are the same."""
    regions = _merged(np.concatenate([[0], gold.multiword_spans, found.multiword_spans]))
    due, given = (_places(side.word_spans, regions) for side in (gold, found))
    gold_firsts = np.flatnonzero(np.diff(due, prepend=-1))
    found_firsts = given.searchsorted(due[gold_firsts])
    is_shared = given.take(found_firsts, mode="clip") == due[gold_firsts]
    gold_firsts, found_firsts = gold_firsts[is_shared], found_firsts[is_shared]
    is_region = np.isin(due[gold_firsts], regions)

    @cache
    def alike(ours: tuple[int, ...], theirs: tuple[int, ...]) -> list[tuple[int, int]]:
        a, b = (
            [side.spellings[word].lower() for word in words]
            for side, words in ((gold, ours), (found, theirs))
        )
        blocks = SequenceMatcher(None, a, b).get_matching_blocks()
        return [(i + step, j + step) for i, j, size in blocks for step in range(size)]

    pairs = []
    ends = (side.searchsorted(due[gold_firsts[is_region]], side="right") for side in (due, given))
    columns = (x.tolist() for x in (gold_firsts[is_region], found_firsts[is_region], *ends))
    for our_first, their_first, our_end, their_end in zip(*columns, strict=True):
        ours = tuple(gold.word_ids[our_first:our_end].tolist())
        theirs = tuple(found.word_ids[their_first:their_end].tolist())
        pairs += [(our_first + i, their_first + j) for i, j in alike(ours, theirs)]
    gold_words, found_words = np.array(pairs, np.int64).reshape(-1, 2).T
    return (
        np.append(gold_firsts[~is_region], gold_words),
        np.append(found_firsts[~is_region], found_words),
    )


def _merged(spans: Indices) -> Indices:
    """The spans in order, with those that overlap made one."""
    spans = np.sort(spans)
    starts, reach = spans >> _END_BITS, np.maximum.accumulate(spans & _END)
    firsts = np.flatnonzero(starts >= np.append(0, reach[:-1]))
    merged: Indices = starts[firsts] << _END_BITS | reach[np.append(firsts[1:], len(spans)) - 1]
    return merged


def _places(spans: Indices, regions: Indices) -> Indices:
    """For each word, the region of multiword tokens that it lies in, or else its own span."""
    around = regions[regions.searchsorted(spans | _END, side="right") - 1]
    return np.where(spans & _END <= around & _END, around, spans)
