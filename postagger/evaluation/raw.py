"""Scores from raw text, by the definitions of the CoNLL 2018 shared task that UD's scorer follows.

Everything is placed by its characters, not counting whitespace. Words match if they have the same
place; inside a multiword token, whose words have no place of their own, if they are spelt alike.
"""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from postagger.basics.arrays import Ids
from postagger.basics.errors import InputError
from postagger.corpus import Corpus, Record, Sentences
from postagger.corpus.formats.conllu import Multiword
from postagger.evaluation.agreement import NO_TAG, Agreement
from postagger.evaluation.flat import FlatCorpus
from postagger.evaluation.statistics import ratio
from postagger.taggers import Tagger

Span = tuple[int, int]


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

    name: str
    characters: str
    words: list[str]
    word_spans: list[Span]  # a word of a multiword token has the token's
    multiword_spans: list[Span]
    sentence_spans: list[Span]
    tag_ids: Ids

    @classmethod
    def of_corpus(cls, source: Sentences, flat: FlatCorpus) -> "Segmentation":
        if isinstance(source, Corpus):
            sentences = [(record.words, record.multiwords) for record in source.records()]
            return cls._of(flat.name, sentences, flat.tag_ids)
        return cls._of(flat.name, [(words, ()) for words, _ in flat.sentences()], flat.tag_ids)

    @classmethod
    def of_tagger(cls, tagger: Tagger, text: str, agreement: Agreement) -> "Segmentation":
        found = tagger.tag_text(text)
        tag_ids = agreement.numbers(token.tag for tokens in found for token in tokens)
        sentences = [([token.text for token in tokens], ()) for tokens in found]
        return cls._of("the tokenizer's output", sentences, tag_ids)

    @classmethod
    def _of(
        cls, name: str, sentences: Iterable[tuple[Sequence[str], Sequence[Multiword]]], tag_ids: Ids
    ) -> "Segmentation":
        written, all_words, word_spans, multiword_spans, lengths = [], [], [], [], []
        place = 0
        for words, multiwords in sentences:
            first = place
            for token, size, is_multiword in _tokens(words, multiwords):
                span = (place, place + len(token))
                written.append(token)
                word_spans += [span] * size
                multiword_spans += [span] * is_multiword
                place = span[1]
            all_words += [_squeezed(word).lower() for word in words]
            lengths += [place - first] * bool(words)
        ends = list(pairwise(accumulate(lengths, initial=0)))
        return cls(name, "".join(written), all_words, word_spans, multiword_spans, ends, tag_ids)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _tokens(
    words: Sequence[str], multiwords: Sequence[Multiword]
) -> Iterator[tuple[str, int, bool]]:
    """Each token as it is written, with its number of words and whether it is a multiword."""
    starting = {multiword.start: multiword for multiword in multiwords}
    at = 0
    while at < len(words):
        _, end, text = starting.get(at, (at, at + 1, words[at]))
        size = min(max(end, at + 1), len(words)) - at
        yield _squeezed(text), size, at in starting
        at += size


def text_of(corpus: Sentences) -> str:
    """A treebank's text: a space between sentences, and a blank line between paragraphs."""
    if not isinstance(corpus, Corpus):
        raise InputError(
            "Raw text comes from a CoNLL-U file. Give its path, or read_corpus's result."
        )
    parts, file = [], None
    for record in corpus.records():
        parts += ["\n\n" if record.starts_paragraph or record.file != file else " ", _text(record)]
        file = record.file
    return "".join(parts[1:])


def _text(record: Record) -> str:
    place = f"{record.file}:{record.line}"
    if record.text is None:
        raise InputError(
            f"{place}: --raw needs each sentence's own text, which CoNLL-U gives in a "
            "`# text =` line. Add it, or leave out --raw."
        )
    tokens = "".join(token for token, _, _ in _tokens(record.words, record.multiwords))
    if tokens != _squeezed(record.text):
        raise InputError(
            f"{place}: the sentence's `# text` does not spell its words. "
            "Mend it, or leave out --raw."
        )
    return record.text


def score(gold: Segmentation, found: Segmentation) -> RawScores:
    _check_same_text(gold, found)
    pairs = np.array(_matching_words(gold, found), np.int64).reshape(-1, 2)
    due, given = gold.tag_ids[pairs[:, 0]], found.tag_ids[pairs[:, 1]]
    sentences = set(gold.sentence_spans) & set(found.sentence_spans)
    return RawScores(
        Match.of(len(pairs), len(gold.words), len(found.words)),
        Match.of(len(sentences), len(gold.sentence_spans), len(found.sentence_spans)),
        Match.of(
            int(np.sum((due == given) & (due != NO_TAG))),
            int(np.sum(gold.tag_ids != NO_TAG)),
            len(found.words) - int(np.sum(due == NO_TAG)),
        ),
    )


def _check_same_text(gold: Segmentation, found: Segmentation) -> None:
    if gold.characters != found.characters:
        place = len(os.path.commonprefix([gold.characters, found.characters]))  # noqa: RUF071
        sentence = bisect_right([start for start, _ in gold.sentence_spans], place)
        given, due = (side.characters[max(place - 10, 0) : place + 20] for side in (found, gold))
        raise InputError(
            f"Sentence {sentence}: spaces aside, {found.name} has {given!r} where {gold.name} has "
            f"{due!r}. The words may be split in any way, but must spell the same text."
        )


def _matching_words(gold: Segmentation, found: Segmentation) -> list[tuple[int, int]]:
    """Pairs of a gold word and the found word that is the same."""
    regions: list[Span] = []
    for start, end in sorted(gold.multiword_spans + found.multiword_spans):
        if regions and start < regions[-1][1]:
            regions[-1] = (regions[-1][0], max(end, regions[-1][1]))
        else:
            regions.append((start, end))
    due, given = (_words_by_place(side.word_spans, regions) for side in (gold, found))
    pairs: list[tuple[int, int]] = []
    for place in due.keys() & given.keys():
        ours, theirs = due[place], given[place]
        spellings = [gold.words[word] for word in ours], [found.words[word] for word in theirs]
        if spellings[0] == spellings[1]:
            pairs += zip(ours, theirs, strict=True)
            continue
        for a, b, size in SequenceMatcher(None, *spellings).get_matching_blocks():
            pairs += zip(ours[a : a + size], theirs[b : b + size], strict=True)
    return pairs


def _words_by_place(spans: list[Span], regions: list[Span]) -> dict[Span, list[int]]:
    """Words by the region of multiword tokens that they lie in, or else by their own span."""
    starts = [start for start, _ in regions]
    words = defaultdict(list)
    for word, span in enumerate(spans):
        region = bisect_right(starts, span[0]) - 1
        words[regions[region] if region >= 0 and span[1] <= regions[region][1] else span].append(
            word
        )
    return words
