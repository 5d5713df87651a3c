"""Scores from raw text, by the definitions of the CoNLL 2018 shared task that UD's scorer follows.

Everything is placed by its characters, not counting whitespace. Words match if they have the same
place; inside a multiword token, whose words have no place of their own, if they are spelt alike.
"""

from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.evaluation.agreement import NO_TAG
from postagger.evaluation.morphology import analyses
from postagger.evaluation.statistics import ratio
from postagger.kernels.arrays import Array, Ids, Indices, objects, rows_of, starts_of
from postagger.kernels.column import Column
from postagger.kernels.jit import kernel
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import Text
from postagger.tokenize.spacing import squeezed, surface_tokens


class MatchScore(NamedTuple):
    precision: float | None
    recall: float | None
    f1: float | None

    @classmethod
    def of(cls, matched: int, gold: int, found: int) -> MatchScore:
        return cls(ratio(matched, found), ratio(matched, gold), ratio(2 * matched, gold + found))


class RawScores(NamedTuple):
    """The last two are None unless both sides have them."""

    tokens: MatchScore
    words: MatchScore
    sentences: MatchScore
    tags: MatchScore
    features: MatchScore | None = None
    lemmas: MatchScore | None = None


class WordPlaces(NamedTuple):
    """In characters. The words of a multiword token share its place."""

    starts: Indices
    ends: Indices
    is_shared: Array


class Segmentation(NamedTuple):
    """How someone split a text."""

    characters: str
    token_bounds: Indices  # (tokens + 1,) into characters
    sentence_bounds: Indices  # (sentences + 1,) into characters
    words: WordPlaces
    word_ids: Ids
    spellings: Array  # of the vocabulary, in lower case and without whitespace

    @classmethod
    def of(cls, text: Text) -> Segmentation:
        words, (tokens, word_starts) = Column.of(text.words), surface_tokens(text)
        letters, owners = tokens.renamed(squeezed).strings(), rows_of(word_starts)
        bounds = starts_of(np.fromiter(map(len, letters), np.int64, len(letters)))
        is_shared = np.zeros(text.word_count, np.bool_)
        is_shared[text.multiwords.words()] = True
        return cls(
            "".join(letters),
            bounds,
            bounds[word_starts.searchsorted(text.sentence_starts)],
            WordPlaces(bounds[owners], bounds[owners + 1], is_shared),
            words.ids,
            objects([squeezed(word).lower() for word in words.names()]),
        )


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
        if squeezed(text) != spelt.characters[bounds[sentence] : bounds[sentence + 1]]:
            raise InputError(
                f"{file}:{line}: the sentence's `# text` does not spell its words. "
                "Mend it, or leave out --raw."
            )
        parts += ["\n\n" if sentence in paragraphs or file != last_file else " ", text]
        last_file = file
    return "".join(parts[1:])


def score(gold_text: Text, found_text: Text, gold_name: str, found_name: str) -> RawScores:
    """Their `tag` columns must share one numbering. Gold words with no tag count for no tag."""
    gold, found = Segmentation.of(gold_text), Segmentation.of(found_text)
    _check_same_text(gold, found, gold_name, found_name)
    gold_words, found_words = _matching_words(gold, found)
    gold_tags = gold_text.columns["tag"].ids
    due, given = gold_tags[gold_words], found_text.columns["tag"].ids[found_words]
    gold_analyses, found_analyses = analyses(gold_text), analyses(found_text)

    def of_words(matched: int) -> MatchScore:
        return MatchScore.of(matched, gold_text.word_count, found_text.word_count)

    def of_column(name: str) -> MatchScore | None:
        if name not in gold_analyses or name not in found_analyses:
            return None
        ours, theirs = gold_analyses[name].take(gold_words), found_analyses[name].take(found_words)
        is_right = np.equal(*Column.concatenate([ours, theirs]).ids.reshape(2, -1))
        if name == "lemma":  # any will do where the treebank gives none
            is_right |= ours.equals(UNTAGGED)
        return of_words(int(is_right.sum()))

    return RawScores(
        _same_spans(gold.token_bounds, found.token_bounds),
        of_words(len(gold_words)),
        _same_spans(gold.sentence_bounds, found.sentence_bounds),
        MatchScore.of(
            int(np.sum((due == given) & (due != NO_TAG))),
            int(np.sum(gold_tags != NO_TAG)),
            found_text.word_count - int(np.sum(due == NO_TAG)),
        ),
        of_column("feats"),
        of_column("lemma"),
    )


def _same_spans(*sides: Indices) -> MatchScore:
    """From the gold bounds and the found ones. An empty span does not count."""
    gold, found = (bounds[:-1] << 32 | bounds[1:] for bounds in map(np.unique, sides))
    return MatchScore.of(len(np.intersect1d(gold, found)), len(gold), len(found))


def _check_same_text(
    gold: Segmentation, found: Segmentation, gold_name: str, found_name: str
) -> None:
    if gold.characters != found.characters:
        agreeing = takewhile(bool, map(str.__eq__, gold.characters, found.characters))
        place = sum(agreeing)
        sentence = gold.sentence_bounds[:-1].searchsorted(place, side="right")
        given, due = (side.characters[max(place - 10, 0) : place + 20] for side in (found, gold))
        raise InputError(
            f"Sentence {sentence}: spaces aside, {found_name} has {given!r} where "
            f"{gold_name} has {due!r}. The words may be split in any way, but must spell "
            "the same text."
        )


def _matching_words(gold: Segmentation, found: Segmentation) -> tuple[Indices, Indices]:
    """Gold words, and the found words that are the same."""
    partners = np.full(len(gold.word_ids), -1, np.int64)
    stretches = np.empty((gold.words.is_shared.sum() + found.words.is_shared.sum(), 4), np.int64)
    count = _align(gold.words, found.words, partners, stretches)
    common_words = cache(_common_words)
    for first, end, their_first, their_end in stretches[:count].tolist():
        ours = tuple(gold.spellings[gold.word_ids[first:end]])
        theirs = tuple(found.spellings[found.word_ids[their_first:their_end]])
        for word, partner in common_words(ours, theirs):
            partners[first + word] = their_first + partner
    return np.flatnonzero(partners >= 0), partners[partners >= 0]


@kernel
def _align(gold: WordPlaces, found: WordPlaces, partners: Indices, stretches: Indices) -> int:
    """Pair words of one place, and list the stretches of both sides around multiword tokens."""
    ours, theirs, count = 0, 0, 0
    while ours < len(gold.starts) and theirs < len(found.starts):
        lead = found.starts[theirs] - gold.starts[ours]
        if not (gold.is_shared[ours] or found.is_shared[theirs]):
            is_same = lead == 0 and gold.ends[ours] == found.ends[theirs]
            partners[ours] = theirs if is_same else -1
            ours, theirs = ours + int(lead >= 0), theirs + int(lead < 0 or is_same)
            continue
        if gold.is_shared[ours]:  # a plain word that began before the token is passed over
            reach, theirs = gold.ends[ours], theirs + int(lead < 0 and not found.is_shared[theirs])
        else:
            reach, ours = found.ends[theirs], ours + int(lead > 0)
        stretches[count, 0], stretches[count, 2] = ours, theirs
        while _is_within(gold, ours, reach) or _is_within(found, theirs, reach):
            is_gold_next = ours < len(gold.starts) and (
                theirs == len(found.starts) or gold.starts[ours] <= found.starts[theirs]
            )
            side, word = (gold, ours) if is_gold_next else (found, theirs)
            reach = max(reach, side.ends[word] * side.is_shared[word])
            ours, theirs = ours + int(is_gold_next), theirs + int(not is_gold_next)
        stretches[count, 1], stretches[count, 3] = ours, theirs
        count += 1
    return count


@kernel(no_cpython_wrapper=True)
def _is_within(words: WordPlaces, word: int, reach: int) -> bool:
    """A multiword token need only begin before `reach`, which it then extends."""
    if word == len(words.starts):
        return False
    return bool(words.starts[word] < reach if words.is_shared[word] else words.ends[word] <= reach)


def _common_words(ours: Sequence[str], theirs: Sequence[str]) -> list[tuple[int, int]]:
    """The places of a longest common subsequence. Of several, UD's scorer takes this one."""
    longest = np.zeros((len(ours) + 1, len(theirs) + 1), np.int32)  # in what is left of each
    for i in reversed(range(len(ours))):
        paired = longest[i + 1, 1:] + np.array([ours[i] == word for word in theirs], np.int32)
        longest[i, -2::-1] = np.maximum.accumulate(np.maximum(paired, longest[i + 1, :-1])[::-1])
    pairs, i, j = [], 0, 0
    while longest[i, j]:
        if ours[i] == theirs[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif longest[i + 1, j] == longest[i, j]:
            i += 1
        else:
            j += 1
    return pairs
