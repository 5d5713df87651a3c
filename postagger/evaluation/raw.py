"""Scores from raw text, by the definitions of the CoNLL 2018 shared task that UD's scorer follows.

Everything is placed by its characters, not counting whitespace. Words match if they have the same
place; inside a multiword token, whose words have no place of their own, if they are spelt alike.
"""

import os
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.corpus import Corpus, Sentences, TaggedBatch
from postagger.evaluation.agreement import NO_TAG, Agreement
from postagger.evaluation.flat import FlatCorpus
from postagger.evaluation.statistics import ratio
from postagger.formats.conllu import Multiword
from postagger.kernels.arrays import Array, Indices, objects, starts_of
from postagger.taggers import Tagger
from postagger.tokenize import tokenize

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

    corpus: FlatCorpus
    spellings: Array  # of the vocabulary, without whitespace
    characters: str
    word_spans: Indices  # a word of a multiword token has the token's
    multiword_spans: Indices
    sentence_bounds: Indices  # (sentences + 1,) into characters

    @classmethod
    def of_corpus(cls, source: Sentences, flat: FlatCorpus) -> "Segmentation":
        parts = source.parts() if isinstance(source, Corpus) else ()
        return cls._of(flat, (found for part in parts for found in part.notes().multiwords))

    @classmethod
    def of_tagger(cls, tagger: Tagger, text: str, agreement: Agreement) -> "Segmentation":
        batch = tokenize(text, tagger.language)
        tagged = TaggedBatch(batch, tagger.decode(batch).labels, tagger.label_tags())
        return cls._of(agreement.numbered(FlatCorpus.of([tagged], "the tokenizer's output")), ())

    @classmethod
    def _of(cls, corpus: FlatCorpus, multiwords: Iterable[Sequence[Multiword]]) -> "Segmentation":
        spellings = objects(list(map(_squeezed, corpus.vocabulary.spans().strings())))
        tokens = spellings.take(corpus.word_ids).tolist()
        firsts, others, done = [], list[int](), 0  # of the words of each multiword token
        starts = corpus.sentence_starts.tolist()
        for sentence, found in enumerate(multiwords):
            for start, end, text in found:
                first = starts[sentence] + start
                if max(done, starts[sentence]) <= first < starts[sentence + 1]:
                    done = max(min(starts[sentence] + end, starts[sentence + 1]), first + 1)
                    tokens[first:done] = [_squeezed(text)] + [""] * (done - first - 1)
                    firsts.append(first)
                    others += range(first + 1, done)
        bounds = starts_of(np.fromiter(map(len, tokens), np.int64, len(tokens)))
        spans = _spans(bounds)
        spans[others] = 0
        spans, sentence_bounds = np.maximum.accumulate(spans), bounds[corpus.sentence_starts]
        return cls(corpus, spellings, "".join(tokens), spans, spans[firsts], sentence_bounds)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _spans(bounds: Indices) -> Indices:
    return bounds[:-1] << _END_BITS | bounds[1:]


def read_gold(source: Sentences, flat: FlatCorpus) -> tuple[Segmentation, str]:
    """A treebank's text has a space between sentences, and a blank line between paragraphs."""
    if not isinstance(source, Corpus):
        raise InputError(
            "Raw text comes from a CoNLL-U file. Give its path, or read_corpus's result."
        )
    parts = [(part.piece.file, part.lines.tolist(), part.notes()) for part in source.parts()]
    gold = Segmentation._of(flat, (found for *_, notes in parts for found in notes.multiwords))
    bounds, sentence = gold.sentence_bounds.tolist(), 0
    written, last_file = [], None
    for file, lines, notes in parts:
        for line, text, is_new in zip(lines, notes.texts, notes.start_paragraphs, strict=True):
            if text is None:
                raise InputError(
                    f"{file}:{line}: --raw needs each sentence's own text, which CoNLL-U gives in "
                    "a `# text =` line. Add it, or leave out --raw."
                )
            if _squeezed(text) != gold.characters[bounds[sentence] : bounds[sentence + 1]]:
                raise InputError(
                    f"{file}:{line}: the sentence's `# text` does not spell its words. "
                    "Mend it, or leave out --raw."
                )
            written += ["\n\n" if is_new or file != last_file else " ", text]
            sentence, last_file = sentence + 1, file
    return gold, "".join(written[1:])


def score(gold: Segmentation, found: Segmentation) -> RawScores:
    _check_same_text(gold, found)
    gold_words, found_words = _matching_words(gold, found)
    due, given = gold.corpus.tag_ids[gold_words], found.corpus.tag_ids[found_words]
    ours, theirs = (_spans(np.unique(side.sentence_bounds)) for side in (gold, found))
    return RawScores(
        Match.of(len(due), len(gold.word_spans), len(found.word_spans)),
        Match.of(len(np.intersect1d(ours, theirs)), len(ours), len(theirs)),
        Match.of(
            int(np.sum((due == given) & (due != NO_TAG))),
            int(np.sum(gold.corpus.tag_ids != NO_TAG)),
            len(found.word_spans) - int(np.sum(due == NO_TAG)),
        ),
    )


def _check_same_text(gold: Segmentation, found: Segmentation) -> None:
    if gold.characters != found.characters:
        place = len(os.path.commonprefix([gold.characters, found.characters]))  # noqa: RUF071
        sentence = gold.sentence_bounds[:-1].searchsorted(place, side="right")
        given, due = (side.characters[max(place - 10, 0) : place + 20] for side in (found, gold))
        raise InputError(
            f"Sentence {sentence}: spaces aside, {found.corpus.name} has {given!r} where "
            f"{gold.corpus.name} has {due!r}. The words may be split in any way, but must spell "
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
        ours = tuple(gold.corpus.word_ids[our_first:our_end].tolist())
        theirs = tuple(found.corpus.word_ids[their_first:their_end].tolist())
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
