"""A word with its analysis, and the analyses that rules give."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from marks import HASHTAG_SHAPE

from postagger.taggers.morphology.dictionary import NOT_GIVEN

HERE = Path(__file__).parent
EMOTICON, HASHTAG, ADDRESS = "SYM|NFP", "PROPN|NNP", "PROPN|ADD"
EMOJI = "[\u2600-\u27bf\U0001f300-\U0001faff]"
_BY_SHAPE = {
    EMOTICON: re.compile(f"{EMOJI}+"),
    HASHTAG: HASHTAG_SHAPE,
    ADDRESS: re.compile(r"@\w+"),
}
_HASHED_WORDS = ("NOUN", "VERB", "ADJ")  # a hashtag may stand in its sentence as one of these
# Their features depend on the rest of the sentence, which a rule does not know.
_AGREEING = ("VBD", "VBP", "VBN", "VBG", "PRP")


class Word(NamedTuple):
    text: str
    label: str  # UPOS|XPOS
    feats: str = NOT_GIVEN
    lemma: str = NOT_GIVEN

    @property
    def upos(self) -> str:
        return self.label.partition("|")[0]

    @property
    def xpos(self) -> str:
        return self.label.partition("|")[2]

    def spelt(self, text: str) -> Word:
        return Word(text, self.label, self.feats)


Phrase = list[Word]


class Usage:
    """How labelled text uses each word, from which a rule's short tag is completed."""

    def __init__(self, counts: Mapping[Word, int]) -> None:
        self.labels: dict[str, Counter[str]] = defaultdict(Counter)  # of a lower-cased word
        self._feats: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for (text, label, feats, _), count in counts.items():
            for key in (text.lower(), ""):  # the empty word stands for all
                self.labels[key][label] += count
                self._feats[key, label][feats] += count
        self.word = cache(self._word)
        for section in ("after thou", "fixed"):
            for usual, other in self.respellings(section):
                self.labels[other.text.lower()] = Counter({usual.label: 1})

    def _word(self, text: str, tag: str) -> Word:
        """`tag` is a Penn tag, UPOS+XPOS, or a UPOS tag or ANY for the word's usual such label."""
        own, every = ([x for x, _ in self.labels[key].most_common()] for key in (text.lower(), ""))
        labels = [x for x in every if x.endswith(f"|{tag}") or x == tag.replace("+", "|")]
        labels = labels or [x for x in own + every if tag in ("ANY", x.partition("|")[0])]
        label = f"VERB|{tag}" if tag.startswith("VB") else labels[0]
        if label.endswith(_AGREEING):
            return Word(text, label)
        if label.endswith("|VB"):
            return Word(text, label, "VerbForm=Inf")
        feats = self._feats[text.lower(), label] or self._feats["", label]
        return Word(text, label, feats.most_common(1)[0][0])

    def respellings(self, section: str) -> Iterator[tuple[Word, Word]]:
        """A section of lexicon.txt: each usual word, and another spelling with its lemma."""
        lines = (HERE / "lexicon.txt").read_text("utf-8").split(f"## {section}\n")[1]
        for line in lines.partition("\n\n")[0].splitlines():
            text, tag, lemma, *others = line.split()
            usual = self.word(text, tag)
            for other in others:
                yield usual, Word(other, usual.label, lemma=other if lemma == "=" else lemma)

    def lexicon(self) -> Iterator[Word]:
        """Every word to which lexicon.txt or irregular.txt gives a lemma."""
        for section in re.findall(r"(?m)^## (.+)", (HERE / "lexicon.txt").read_text("utf-8")):
            for usual, other in self.respellings(section):
                yield other if section == "archaic" else other._replace(feats=usual.feats)
        for block in (HERE / "irregular.txt").read_text("utf-8").split("\n\n")[1:]:
            tags, _, entries = block.partition(":")
            for lemma, *forms in map(str.split, entries.split(",")):
                for form, tag in zip(forms, tags.split(), strict=True):
                    yield Word(form, self.word(form, tag).label, lemma=lemma)

    def corrected(self, words: list[Word]) -> list[Word]:
        """With the labels that a spelling settles, where the teacher has only guessed."""
        fixed = {other.text: other.label for _, other in self.respellings("fixed")}

        def correct(word: Word) -> Word:
            shapes = (label for label, shape in _BY_SHAPE.items() if shape.fullmatch(word.text))
            label = fixed.get(word.text) or fixed.get(word.text.lower()) or next(shapes, word.label)
            stands = word.upos in _HASHED_WORDS and HASHTAG_SHAPE.fullmatch(word.text)
            return word if stands or label == word.label else Word(word.text, label)

        return list(map(correct, words))
