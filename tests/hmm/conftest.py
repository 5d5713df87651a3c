import numpy as np
import pytest

from postagger.hmm import HMM, Categorical


@pytest.fixture
def random_model():
    def make(seed, states=3, symbols=4, end=False, emissions=None):
        random = np.random.default_rng(seed)
        emissions = emissions or Categorical(random.dirichlet(np.ones(symbols), states))
        states = emissions.states
        moves = random.dirichlet(np.ones(states + end), states)
        return HMM.of_moves(random.dirichlet(np.ones(states)), moves, emissions)

    return make


@pytest.fixture
def assert_rises():
    def check(history):
        assert np.isfinite(history).all()
        assert np.diff(history).min() >= -1e-9 * abs(history[-1])

    return check
