"""Train the first student further, taught by a panel of students and by the teacher."""

import logging
import random
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import student
from course import Course, softened
from labelled import Labelled, WordList
from panel import Panel
from queues import read_queue
from splicing import Splicer

import postagger
from postagger.basics.modelfile import ModelFile
from postagger.kernels.spans import Spans
from postagger.network.choices import NO_ANSWER
from postagger.network.trainer import Examples, Settings
from postagger.taggers.coded import CodedCorpus

# It keeps the features that it has, and so its size.
SETTINGS = replace(
    student.SETTINGS,
    epochs=7,
    most_features=0,
    rate=0.001,
    embedding_rate=0.03,
    fading=0.0,
    feature_dropout=0.02,
    vector_dropout=0.0,
)
HARD = ("doubtful", "treebank-reworded-anew")  # folders of the teacher's labels
PANELS_SAY = 0.4  # against the teacher's, where both have labelled a sentence
# In each epoch, besides all the hard sentences.
GOLD_REPEATS, WRITTEN_REPEATS = 4, 4
OPEN_WORDS, SPLICED_WORDS, MADE_WORDS = 2_000_000, 2_500_000, 700_000
WRITTEN_REPEATS_TO_SPLICE = 10


def revise(
    gold: CodedCorpus, dev: CodedCorpus, work: Path, panel: Panel, settings: Settings, seed: int
) -> ModelFile:
    random.seed(seed)
    known = WordList(gold.tags)
    written, hard = known.folder(work / "written"), [known.folder(work / name) for name in HARD]
    spellings = Spans.of([word.text for word in known.words])
    lines = [line for _, _, line in read_queue(work / "open.tsv")]
    texts = {
        "written": written,
        "hard": panel.reviewed(Labelled.joined(hard), spellings, PANELS_SAY),
        "open": panel.read(lines, known),
    }
    course = Course(gold, known, texts)

    written, hard, whole = course.taught.values()
    asked = {line for _, _, line in read_queue(work / "doubtful.tsv")}
    plain = softened(whole.take(np.flatnonzero([line not in asked for line in lines])))
    always = [course.treebank] * GOLD_REPEATS + [softened(written)] * WRITTEN_REPEATS
    always.append(softened(hard))
    to_splice = Labelled.joined([whole, *[written] * WRITTEN_REPEATS_TO_SPLICE])
    splicer = Splicer(known, course.treebank, to_splice, panel)

    def draw_epoch(rng: np.random.Generator) -> Examples:
        drawn = plain.sample(OPEN_WORDS, rng), course.made.sample(MADE_WORDS, rng)
        spliced = softened(splicer.doubtful(SPLICED_WORDS, rng))
        examples = course.vary(Labelled.joined([spliced, *always, *drawn]), rng)
        # A spliced word's features may not fit its new sentence.
        examples.answers[: examples.sentence_starts[len(spliced.sentence_starts) - 1]] = NO_ANSWER
        return examples

    start = panel.first.file
    fields = {name: start.fields[name] for name in ("sentences", "words", "credit")}
    fields["source"] = (
        f"{start.fields['source']}; then {len(hard.entries):,} model-labelled words of "
        "doubtful and reworded text, and sentences spliced from these texts"
    )
    return course.teach(draw_epoch, settings, dev, fields, start=start, seed=seed)


@click.command(help=__doc__)
@click.argument("train")
@click.argument("dev")
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("output")
@click.option("--student", "students", multiple=True, required=True, type=Path)
@click.option("--epochs", default=SETTINGS.epochs)
@click.option("--seed", default=0)
def main(
    train: str,
    dev: str,
    work: Path,
    output: str,
    students: tuple[Path, ...],
    epochs: int,
    seed: int,
) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    gold, held_out = (CodedCorpus.of(postagger.read_corpus(path, "both")) for path in (train, dev))
    settings = replace(SETTINGS, epochs=epochs)
    revise(gold, held_out, work, Panel(students), settings, seed).save(output)


if __name__ == "__main__":
    main()
