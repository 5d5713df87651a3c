"""Train the `english` model on the treebank, the teacher's labels and the grammar's sentences."""

import logging
import random
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import numpy as np
from grammar import Grammar
from labelled import Labelled, WordList
from variations import Variations, dictionary_of
from words import Usage

import postagger
from postagger.basics.modelfile import ModelFile
from postagger.decoding.spelling import Spellings
from postagger.kernels.spans import SEPARATOR
from postagger.network.hidden import Shape
from postagger.network.model import tempered
from postagger.network.trainer import Examples, Settings, fit
from postagger.taggers.coded import CodedCorpus
from postagger.taggers.crf.training import best_epoch
from postagger.taggers.morphology.learning import Syllabus
from postagger.taggers.morphology.part import PART

SETTINGS = Settings(
    epochs=7,
    shape=Shape(units=256, reach=2),
    dimensions=64,
    most_features=160_000,
    batch_words=1024,
    rate=0.0022,
    fading=2.5,
    feature_dropout=0.03,
    rarity=2.0,
    vector_dropout=0.03,
    unit_dropout=0.0,
)
# The teacher's shares are flattened by this, so that its second and third choices teach too.
TEMPERATURE = 1.5
SHARPENING = 1.3  # undoes that in the student; the dev file then calibrates it finely
# How often each folder of the teacher's labels, and the treebank, is read in an epoch.
REPEATS = {"open": 1, "written": 4, "written-reworded": 1, "treebank-reworded": 2}
GOLD_REPEATS = 4
NATURAL = ("open", "written")  # reworded text is too odd to take phrases or lemmas from
MADE_WORDS = 800_000  # by the grammar, in each epoch
MADE_EPOCHS = 5  # so many epochs' worth are made, and each epoch draws from them
SURE_SHARE, LONGEST_CUT = 0.6, 35  # of the sentences that the grammar cuts phrases from
FEWEST_FOR_A_LEMMA = 2
EMBEDDING_GAIN, SCORE_OFFSET = 4, 8


def syllabus_of(gold: CodedCorpus, known: WordList, counts: np.ndarray, usage: Usage) -> Syllabus:
    """The treebank's lemmas and the lexicon's. Base forms in the teacher's text help to guess."""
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


def adaptable(file: ModelFile) -> ModelFile:
    """The same tagger, in numbers that `--init` can train further without forgetting.

    A long run leaves small embeddings, which its steps would swamp, and low scores, among which
    a new label's 0 would win.
    """
    rescaled = {
        "embedding_scales": file.arrays["embedding_scales"] * np.float32(EMBEDDING_GAIN),
        "output_bias": file.arrays["output_bias"] + np.float32(SCORE_OFFSET),
    }
    return replace(file, arrays={**file.arrays, **rescaled})


def softened(text: Labelled) -> Labelled:
    shares = text.shares ** (1 / TEMPERATURE)
    return text._replace(shares=shares / shares.sum(axis=1, keepdims=True))


def distil(
    gold: CodedCorpus, dev: CodedCorpus, work: Path, settings: Settings, credits: dict
) -> ModelFile:
    random.seed(0)
    known = WordList(gold.tags)
    taught = {name: known.folder(work / name) for name in REPEATS}
    taught_words = known.words
    treebank = known.treebank(gold)

    def natural() -> Labelled:
        return Labelled.joined([treebank, *(taught[name] for name in NATURAL)])

    counts = np.bincount(natural().entries, minlength=len(known.words))
    usage = Usage({word: n for word, n in zip(known.words, counts.tolist(), strict=True) if n})
    syllabus = syllabus_of(gold, known, counts, usage)
    corrected = known.add(usage.corrected(taught_words))
    taught = {name: known.replaced(text, corrected) for name, text in taught.items()}

    sure = known.sure_sentences(natural(), SURE_SHARE, LONGEST_CUT)
    made = known.certain(Grammar(sure, usage).sentences(MADE_EPOCHS * MADE_WORDS))
    always = [treebank] * GOLD_REPEATS
    for name, repeats in REPEATS.items():
        always += [softened(taught[name])] * repeats
    vary, made_sentences = Variations(known, syllabus), len(made.sentence_starts) - 1

    def draw_epoch(rng: np.random.Generator) -> Examples:
        some = made.take(rng.choice(made_sentences, made_sentences // MADE_EPOCHS, replace=False))
        return vary(Labelled.joined([*always, some]), rng)

    spellings = Spellings.of(SEPARATOR.join(vary.spellings))
    snapshots = fit(
        spellings, draw_epoch, len(gold.tags), settings, choices=syllabus.choices(), progress=True
    )
    texts = (treebank, *taught.values(), made)
    taught_size = sum(len(text.entries) for text in taught.values())
    fields = {
        "labels": gold.tags,
        "tagset": "both",
        "language": "en",
        "sentences": sum(len(text.sentence_starts) - 1 for text in texts),
        "words": sum(len(text.entries) for text in texts),
        "source": f"{credits['source']}, {taught_size:,} model-labelled words of open, "
        f"model-written and reworded text, and {len(made.entries):,} made by rule",
        "credit": credits["credit"],
        "options": settings.shape._asdict() | {"epochs": settings.epochs, "seed": 0},
    }
    blank = ModelFile("crf", fields, gold.emissions.arrays(), parts={PART: syllabus.for_network()})
    sharp = (partial(tempered, snapshot(), 1 / SHARPENING) for snapshot in snapshots)
    return adaptable(best_epoch(blank, sharp, dev, "both"))


@click.command(help=__doc__)
@click.argument("train")
@click.argument("dev")
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("output")
@click.option("--epochs", default=SETTINGS.epochs)
@click.option("--source", required=True)
@click.option("--credit", required=True)
def main(train: str, dev: str, work: Path, output: str, epochs: int, **credits: str) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    gold, held_out = (CodedCorpus.of(postagger.read_corpus(path, "both")) for path in (train, dev))
    distil(gold, held_out, work, replace(SETTINGS, epochs=epochs), credits).save(output)


if __name__ == "__main__":
    main()
