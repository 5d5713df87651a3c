"""Inference over a few candidate states a word, for first- and second-order chains."""

from postagger.lattice.sparse.paths import best_answers
from postagger.lattice.sparse.shapes import Chain, Lattice
from postagger.lattice.sparse.sums import log_totals, marginals, nbest

__all__ = ["Chain", "Lattice", "best_answers", "log_totals", "marginals", "nbest"]
