"""Make the `english` model by averaging the weights of revisions of one student.

They stay close enough to it for that, and the noise of their steps cancels.
"""

import click
import numpy as np

import postagger
from postagger.basics.modelfile import ModelFile
from postagger.kernels.keys import KeyIndex
from postagger.network.model import CrfModel, quantise
from postagger.network.network import Weights
from postagger.taggers.coded import CodedCorpus
from postagger.taggers.crf.training import best_epoch


def averaged(files: list[ModelFile], treebank: CodedCorpus, dev: CodedCorpus) -> ModelFile:
    """Rounded for the range of the treebank's words, and calibrated on `dev`."""
    networks = [CrfModel(file, len(file.fields["labels"])).network() for file in files]
    parts = zip(*(network.weights for network in networks), strict=True)
    mean = networks[0]._replace(
        embeddings=np.mean([network.embeddings for network in networks], axis=0),
        weights=Weights(*(np.mean(part, axis=0) for part in parts)),
    )
    sample = mean.vectors(KeyIndex(mean.keys).find(treebank.emissions.spellings.keys))
    return best_epoch(files[0], [lambda: quantise(mean, sample)], dev, "both")


@click.command(help=__doc__)
@click.argument("train")
@click.argument("dev")
@click.argument("output")
@click.argument("revisions", nargs=-1, required=True)
def main(train: str, dev: str, output: str, revisions: tuple[str, ...]) -> None:
    gold, held_out = (CodedCorpus.of(postagger.read_corpus(path, "both")) for path in (train, dev))
    averaged(list(map(ModelFile.read, revisions)), gold, held_out).save(output)


if __name__ == "__main__":
    main()
