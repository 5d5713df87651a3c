"""Lattices in which every state is a candidate at every step: for training and general HMMs."""

from postagger.lattice.dense.inference import Expectations, forward_backward
from postagger.lattice.dense.lattice import Chain, Lattice, Scores

__all__ = ["Chain", "Expectations", "Lattice", "Scores", "forward_backward"]
