"""Train the `english` model on the teacher's labels and the treebank's, with our own trainer."""

import logging
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from variations import Variations

import postagger
from postagger.basics.modelfile import ModelFile
from postagger.decoding.spelling import Spellings
from postagger.kernels.arrays import starts_of
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import SEPARATOR
from postagger.network.hidden import Shape
from postagger.network.trainer import Examples, Settings, fit
from postagger.taggers import Counts
from postagger.taggers.crf.training import best_epoch
from postagger.text.text import Text

SETTINGS = Settings(
    epochs=8,
    shape=Shape(units=192, reach=2),
    most_features=160_000,
    batch_words=1024,
    rate=0.003,
    fading=1.5,
    feature_dropout=0.05,
    rarity=1.0,
    vector_dropout=0.05,
    unit_dropout=0.0,
)
GOLD_REPEATS = 3  # in each epoch


def joined(parts: list[Examples]) -> Examples:
    ids, starts, labels, shares, _ = zip(*parts, strict=True)
    lengths = np.concatenate([np.diff(some) for some in starts])
    return Examples(np.concatenate(ids), starts_of(lengths), np.vstack(labels), np.vstack(shares))


def teacher_examples(shard: Path, words: Numbering, tags: list[str]) -> Examples:
    with np.load(shard) as saved:
        if saved["tags"].tolist() != tags:
            raise click.ClickException(f"{shard} was labelled with other tags")
        batch = Text.of(line.split(" ") for line in saved["text"].tobytes().decode().split("\n"))
        labels, shares = saved["labels"].astype(np.int32), saved["shares"].astype(np.float32)
    shares /= shares.sum(axis=1, keepdims=True)
    return Examples(words.add(batch.words), batch.sentence_starts, labels, shares)


def distil(
    gold: Counts, dev: Counts, shards: list[Path], settings: Settings, source: str, credit: str
) -> postagger.Tagger:
    words = Numbering()
    taught = joined([teacher_examples(shard, words, gold.tags) for shard in shards])
    few = taught.labels.shape[1]
    treebank = Examples(
        words.add(gold.batch().words),
        gold.sentence_starts,
        np.repeat(gold.tag_ids[:, None], few, axis=1),
        np.full((len(gold.tag_ids), few), 1 / few, np.float32),
    )
    examples = joined([taught, *[treebank] * GOLD_REPEATS])
    vary = Variations(words.spans().strings(), gold.tags, [taught, treebank])
    spellings = Spellings.of(SEPARATOR.join(vary.words))
    snapshots = fit(
        spellings, lambda rng: vary(examples, rng), len(gold.tags), settings, progress=True
    )
    fields = {
        "labels": gold.tags,
        "tagset": "both",
        "language": "en",
        "sentences": len(gold.sentence_starts) + len(taught.sentence_starts) - 2,
        "words": len(gold.word_ids) + len(taught.word_ids),
        "source": f"{source}, and {len(taught.word_ids):,} model-labelled words of open text",
        "credit": credit,
        "options": settings.shape._asdict() | {"epochs": settings.epochs, "seed": 0},
    }
    blank = ModelFile("crf", fields, gold.emissions.arrays())
    return postagger.Tagger(best_epoch(blank, snapshots, dev, "both"))


@click.command(help=__doc__)
@click.argument("train")
@click.argument("dev")
@click.argument("labelled", type=click.Path(exists=True, path_type=Path))
@click.argument("output")
@click.option("--epochs", default=SETTINGS.epochs)
@click.option("--source", required=True)
@click.option("--credit", required=True)
def main(
    train: str, dev: str, labelled: Path, output: str, epochs: int, source: str, credit: str
) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    gold, held_out = (Counts.of(postagger.read_corpus(path, "both")) for path in (train, dev))
    shards = sorted(labelled.glob("*.npz"))
    distil(gold, held_out, shards, replace(SETTINGS, epochs=epochs), source, credit).save(output)


if __name__ == "__main__":
    main()
