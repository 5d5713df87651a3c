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
from postagger.lattice.dense.lattice import DenseChain, DenseLattice, Scores, log_of
from postagger.lattice.dense.viterbi import BestPaths, best_paths

__all__ = [
    "BestPaths",
    "DenseChain",
    "DenseLattice",
    "Expectations",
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
