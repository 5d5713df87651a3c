"""The simple, HMM and CRF taggers, and their trainers."""

from postagger.decoding.decoder import Decoded
from postagger.taggers.counts import Counts
from postagger.taggers.description import describe
from postagger.taggers.loading import BUNDLED, as_tagger, load, model_path
from postagger.taggers.tagger import Tagger
from postagger.taggers.training import train

__all__ = [
    "BUNDLED",
    "Counts",
    "Decoded",
    "Tagger",
    "as_tagger",
    "describe",
    "load",
    "model_path",
    "train",
]
