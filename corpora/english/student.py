"""Train a student on the treebank, the teacher's labels and the grammar's sentences."""

import logging
import random
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from course import Course, softened
from labelled import Labelled, WordList

import postagger
from postagger.basics.modelfile import ModelFile
from postagger.network.hidden import Shape
from postagger.network.trainer import Examples, Settings
from postagger.taggers.coded import CodedCorpus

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
# How often each folder of the teacher's labels, and the treebank, is read in an epoch.
REPEATS = {"open": 1, "written": 4, "written-reworded": 1, "treebank-reworded": 2}
GOLD_REPEATS = 4
MADE_WORDS = 800_000  # of the grammar's, in each epoch


def distil(
    gold: CodedCorpus, dev: CodedCorpus, work: Path, settings: Settings, seed: int, credits: dict
) -> ModelFile:
    random.seed(seed)
    known = WordList(gold.tags)
    course = Course(gold, known, {name: known.folder(work / name) for name in REPEATS})
    always = [course.treebank] * GOLD_REPEATS
    for name, repeats in REPEATS.items():
        always += [softened(course.taught[name])] * repeats

    def draw_epoch(rng: np.random.Generator) -> Examples:
        return course.vary(Labelled.joined([*always, course.made.sample(MADE_WORDS, rng)]), rng)

    texts = (course.treebank, *course.taught.values(), course.made)
    taught_size = sum(len(text.entries) for text in course.taught.values())
    fields = {
        "sentences": sum(len(text.sentence_starts) - 1 for text in texts),
        "words": sum(len(text.entries) for text in texts),
        "source": f"{credits['source']}, {taught_size:,} model-labelled words of open, "
        f"model-written and reworded text, and {len(course.made.entries):,} made by rule",
        "credit": credits["credit"],
    }
    return course.teach(draw_epoch, settings, dev, fields, seed=seed)


@click.command(help=__doc__)
@click.argument("train")
@click.argument("dev")
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("output")
@click.option("--epochs", default=SETTINGS.epochs)
@click.option("--seed", default=0)
@click.option("--source", required=True)
@click.option("--credit", required=True)
def main(
    train: str, dev: str, work: Path, output: str, epochs: int, seed: int, **credits: str
) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    gold, held_out = (CodedCorpus.of(postagger.read_corpus(path, "both")) for path in (train, dev))
    distil(gold, held_out, work, replace(SETTINGS, epochs=epochs), seed, credits).save(output)


if __name__ == "__main__":
    main()
