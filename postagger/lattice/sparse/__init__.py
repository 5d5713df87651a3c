"""Inference over a few candidate states a word, for first- and second-order chains."""

from postagger.lattice.sparse.paths import best_paths
from postagger.lattice.sparse.shapes import MOST_CANDIDATES, Chain, Lattice
from postagger.lattice.sparse.sums import log_totals, marginals, nbest

__all__ = ["MOST_CANDIDATES", "Chain", "Lattice", "best_paths", "log_totals", "marginals", "nbest"]
