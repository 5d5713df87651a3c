"""The simple, HMM and CRF taggers, and their trainers."""

# Names load on first use: --help reads the table of kinds, and tagging needs no trainer.
lazy from postagger.decoding.decoder import Decoded
lazy from postagger.taggers.counts import Counts
lazy from postagger.taggers.description import describe
lazy from postagger.taggers.loading import BUNDLED, as_tagger, load, model_path
lazy from postagger.taggers.tagger import Tagger
lazy from postagger.taggers.training import train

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
