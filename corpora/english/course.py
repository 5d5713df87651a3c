"""What a student learns from: the treebank, model-labelled texts and the grammar's sentences."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from grammar import Grammar
from labelled import Labelled, WordList
from variations import Variations, dictionary_of
from words import Usage

from postagger.basics.modelfile import ModelFile
from postagger.decoding.spelling import Spellings
from postagger.kernels.spans import SEPARATOR
from postagger.network.model import tempered
from postagger.network.network import Network
from postagger.network.trainer import Examples, Settings, fit
from postagger.taggers.coded import CodedCorpus
from postagger.taggers.crf.continuing import EarlierModel
from postagger.taggers.crf.training import best_epoch
from postagger.taggers.morphology.learning import Syllabus
from postagger.taggers.morphology.part import PART

# A teacher's shares are flattened by this, so that its second and third choices teach too.
TEMPERATURE = 1.5
SHARPENING = 1.3  # undoes that in the student; the dev file then calibrates it finely
NATURAL = ("open", "written")  # other text is too odd to take phrases or lemmas from
MADE_WORDS = 4_000_000  # by the grammar; each epoch draws from them
SURE_SHARE, LONGEST_CUT = 0.6, 35  # of the sentences that the grammar cuts phrases from
FEWEST_FOR_A_LEMMA = 2
EMBEDDING_GAIN, SCORE_OFFSET = 4, 8


class Course:
    def __init__(self, gold: CodedCorpus, known: WordList, taught: Mapping[str, Labelled]) -> None:
        """`known` has numbered the words of the `taught` texts, and no others."""
        taught_words, self._gold = known.words, gold
        self.treebank = known.treebank(gold)

        def natural(texts: Mapping[str, Labelled]) -> Labelled:
            return Labelled.joined([self.treebank, *(texts[name] for name in NATURAL)])

        counts = np.bincount(natural(taught).entries, minlength=len(known.words))
        usage = Usage({word: n for word, n in zip(known.words, counts.tolist(), strict=True) if n})
        self._syllabus = _syllabus_of(gold, known, counts, usage)
        corrected = known.add(usage.corrected(taught_words))
        self.taught = {name: known.replaced(text, corrected) for name, text in taught.items()}

        sure = known.sure_sentences(natural(self.taught), SURE_SHARE, LONGEST_CUT)
        self.made = known.certain(Grammar(sure, usage).sentences(MADE_WORDS))
        self.vary = Variations(known, self._syllabus)

    def teach(
        self,
        draw_epoch: Callable[[np.random.Generator], Examples],
        settings: Settings,
        dev: CodedCorpus,
        fields: dict,
        *,
        start: ModelFile | None = None,
        seed: int = 0,
    ) -> ModelFile:
        """Train a new student, or go on with one that an earlier course made."""
        gold, syllabus = self._gold, self._syllabus
        snapshots = fit(
            Spellings.of(SEPARATOR.join(self.vary.spellings)),
            draw_epoch,
            len(gold.tags),
            settings,
            choices=syllabus.choices(),
            start=start and self._as_trained(start),
            seed=seed,
            progress=True,
        )
        options = settings.shape._asdict() | {"epochs": settings.epochs, "seed": seed}
        fields = fields | {"labels": gold.tags, "tagset": "both", "language": "en"}
        parts = {PART: syllabus.for_network()}
        blank = ModelFile(
            "crf", fields | {"options": options}, gold.emissions.arrays(), parts=parts
        )
        sharp = (partial(tempered, snapshot(), 1 / SHARPENING) for snapshot in snapshots)
        return _rescaled(best_epoch(blank, sharp, dev, "both"), EMBEDDING_GAIN, SCORE_OFFSET)

    def _as_trained(self, student: ModelFile) -> Network:
        plain = _rescaled(student, 1 / EMBEDDING_GAIN, -SCORE_OFFSET)
        flat = EarlierModel(replace(plain, arrays=tempered(plain.arrays, SHARPENING)))
        return flat.network(len(self._gold.tags), self._syllabus.attribute_keys)


def softened(text: Labelled) -> Labelled:
    shares = text.shares ** (1 / TEMPERATURE)
    return text._replace(shares=shares / shares.sum(axis=1, keepdims=True))


def _syllabus_of(gold: CodedCorpus, known: WordList, counts: np.ndarray, usage: Usage) -> Syllabus:
    """The treebank's lemmas and the lexicon's. Base forms in the taught text help to guess."""
    own = gold.dictionary()[0]
    analysed = set(zip(own.words.strings(), own.labels.tolist(), strict=True))
    extra = [x for x in usage.lexicon() if (x.text, known.label_of[x.label]) not in analysed]
    dictionary = own + dictionary_of(extra, known.label_of)[0]
    in_treebank = set(dictionary.lemmas.names())
    others = [
        word
        for word, count in zip(known.words, counts, strict=True)
        if count >= FEWEST_FOR_A_LEMMA
        and word.upos in ("NOUN", "VERB", "ADJ")
        and word.text.isalpha()
        and word.text.islower()
        and (word.upos == "VERB" or word.text not in in_treebank)
    ]
    more_lemmas = Syllabus(dictionary).uninflected(dictionary_of(others, known.label_of)[0])
    return Syllabus(dictionary, more_lemmas)


def _rescaled(file: ModelFile, gain: float, offset: float) -> ModelFile:
    """The same tagger in other numbers, so that `--init` can train it further without forgetting.

    A long run leaves small embeddings, which its steps would swamp, and low scores, among which
    a new label's 0 would win.
    """
    rescaled = {
        "embedding_scales": file.arrays["embedding_scales"] * np.float32(gain),
        "output_bias": file.arrays["output_bias"] + np.float32(offset),
    }
    return replace(file, arrays={**file.arrays, **rescaled})
