"""The CRF tagger's model, which is the network."""

from postagger.basics.modelfile import ModelFile
from postagger.network.model import CrfModel
from postagger.taggers.vocabulary import Vocabulary


def open_crf(file: ModelFile, vocabulary: Vocabulary, labels: int) -> CrfModel:
    return CrfModel(file, labels)
