"""Hidden Markov models over any observations: likelihood, decoding, sampling and Baum-Welch."""

from postagger.hmm.emissions.base import Emissions, Scored
from postagger.hmm.emissions.categorical import Categorical
from postagger.hmm.emissions.gaussian import GaussianMixture
from postagger.hmm.emissions.poisson import Poisson
from postagger.hmm.emissions.product import Product
from postagger.hmm.fitting import baum_welch
from postagger.hmm.learning import Fit
from postagger.hmm.model import HMM, describe
from postagger.hmm.sequences import ImpossibleSequenceError, Sequences
from postagger.hmm.starting import starting_model
from postagger.lattice.dense import Scores

__all__ = [
    "HMM",
    "Categorical",
    "Emissions",
    "Fit",
    "GaussianMixture",
    "ImpossibleSequenceError",
    "Poisson",
    "Product",
    "Scored",
    "Scores",
    "Sequences",
    "baum_welch",
    "describe",
    "starting_model",
]
