"""Lattices in which every state is a candidate at every step: for training and general HMMs."""

from postagger.lattice.dense.inference import (
    Expectations,
    expectations,
    filtered,
    forward_backward,
    last_log_alpha,
    log_alpha,
    log_beta,
    log_likelihoods,
)
from postagger.lattice.dense.lattice import Chain, Lattice, Scores, log_of
from postagger.lattice.dense.viterbi import BestPaths, best_paths

__all__ = [
    "BestPaths",
    "Chain",
    "Expectations",
    "Lattice",
    "Scores",
    "best_paths",
    "expectations",
    "filtered",
    "forward_backward",
    "last_log_alpha",
    "log_alpha",
    "log_beta",
    "log_likelihoods",
    "log_of",
]
