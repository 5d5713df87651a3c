import pickle
import tracemalloc
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp

from postagger.basics.errors import InputError, ModelError
from postagger.basics.modelfile import ModelFile
from postagger.hmm import HMM, Categorical, Poisson, Sequences, baum_welch, describe, lattices

ONE_WAY = HMM([1, 0], [[0.5, 0.5], [0, 1]], Categorical([[1, 0], [0, 1]]))


def peer_of(model):
    peer = CategoricalHMM(model.states, implementation="scaling")
    peer.startprob_, peer.transmat_ = model.start, model.transitions
    peer.emissionprob_ = model.emissions.probabilities
    return peer


def joint(model, sequence, path, ending=True):
    weight = model.start[path[0]] * model.transitions[path[:-1], path[1:]].prod()
    weight *= model.emissions.probabilities[path, sequence].prod()
    return weight * model.end[path[-1]] if ending and model.end is not None else weight


@pytest.mark.parametrize("end", [False, True])
def test_inference_agrees_with_enumeration(random_model, end):
    model, sequence = random_model(1, end=end), [2, 0, 3, 3, 1]
    paths = np.array(list(product(range(3), repeat=5)))
    weights = np.array([joint(model, sequence, path) for path in paths])
    assert model.log_likelihood(sequence) == pytest.approx(np.log(weights.sum()))
    states, log_probability = model.viterbi(sequence)
    assert_array_equal(states, paths[weights.argmax()])
    assert log_probability == pytest.approx(np.log(weights.max()))
    for step in range(5):
        through = np.bincount(paths[:, step], weights)
        prefixes = np.unique(paths[:, : step + 1], axis=0)
        so_far = [joint(model, sequence[: step + 1], path, ending=False) for path in prefixes]
        alpha = np.bincount(prefixes[:, -1], so_far)
        assert_allclose(np.exp(model.forward(sequence)[step]), alpha)
        assert_allclose(np.exp(model.backward(sequence)[step]), through / alpha)
        assert_allclose(model.filter(sequence)[step], alpha / alpha.sum())
        assert_allclose(model.posteriors(sequence)[step], through / weights.sum())


@pytest.mark.parametrize(
    ("states", "steps"), [(1, 9), (2, 100_000), (3, 1025), (10, 2048), (18, 3000), (1000, 12)]
)
def test_inference_agrees_with_hmmlearn(random_model, states, steps):
    model = random_model(states, states, symbols=30)
    sequence, _ = model.sample(steps)
    peer = peer_of(model)
    log_likelihood, posteriors = peer.score_samples(sequence[:, None])
    assert model.log_likelihood(sequence) == pytest.approx(log_likelihood, rel=1e-11)
    assert_allclose(model.posteriors(sequence), posteriors, atol=1e-10)
    assert_allclose(
        logsumexp(model.forward(sequence) + model.backward(sequence), 1), log_likelihood
    )
    path, log_probability = model.viterbi(sequence)
    assert log_probability == pytest.approx(peer.decode(sequence[:, None])[0], rel=1e-11)
    rescored = np.log(model.start[path[0]]) + np.log(model.transitions[path[:-1], path[1:]]).sum()
    rescored += np.log(model.emissions.probabilities[path, sequence]).sum()
    assert rescored == pytest.approx(log_probability, rel=1e-11)


def test_reference_values(shared):
    rows = (shared / "sequences" / "two_state.csv").read_text().split()[1:]
    visible = [int(row.split(",")[1]) for row in rows]
    emissions = Categorical([[0.16, 0.26, 0.58], [0.25, 0.28, 0.47]])
    model = HMM([0.5, 0.5], [[0.54, 0.46], [0.49, 0.51]], emissions)
    assert model.log_likelihood(visible) == pytest.approx(-508.785107351, abs=1e-8)

    emissions = Categorical([np.array([1, 3, 5]) / 9, np.array([2, 4, 6]) / 12])
    model = HMM([0.5, 0.5], np.full((2, 2), 0.5), emissions)
    states, log_probability = model.viterbi(visible)
    assert (log_probability, sum(states == 0)) == (pytest.approx(-833.437580785, abs=1e-8), 262)

    fitted = baum_welch(model, [visible], iterations=100, tolerance=0, frozen={"start"}).model
    transitions = [[0.53816345, 0.46183655], [0.48664443, 0.51335557]]
    emitted = [[0.16277513, 0.26258073, 0.57464414], [0.2514996, 0.27780971, 0.47069069]]
    assert_allclose(fitted.transitions, transitions, atol=1e-8, rtol=0)
    assert_allclose(fitted.emissions.probabilities, emitted, atol=1e-8, rtol=0)
    states, log_probability = fitted.viterbi(visible)
    assert (log_probability, sum(states == 0)) == (pytest.approx(-796.160892688, abs=1e-8), 320)


@pytest.mark.parametrize("end", [False, True])
def test_small_batches_and_pieces_change_nothing(random_model, monkeypatch, end):
    model, random = random_model(0, end=end), np.random.default_rng(0)
    sequences = [random.integers(4, size=n) for n in (3, 0, 20, 21, 5, 5, 11, 47)]
    times = [random.integers(1, 4, len(each)).cumsum() for each in sequences]
    pairs = list(zip(sequences, times, strict=True))
    logs = [model.log_likelihood(*pair) for pair in pairs]
    paths = [model.viterbi(*pair)[0] for pair in pairs]
    posteriors = [model.posteriors(*pair) for pair in pairs]
    monkeypatch.setattr(lattices, "batch_steps", lambda emissions: 10)
    assert_allclose(model.log_likelihood_many(sequences, times), logs)
    assert_allclose(np.vstack(model.posteriors_many(sequences, times)), np.vstack(posteriors))
    found = [path for path, _ in model.viterbi_many(sequences, times)]
    assert_array_equal(np.concatenate(found), np.concatenate(paths))


def test_pieces_keep_a_state_that_is_far_behind(monkeypatch):
    model = HMM([0.5, 0.5], np.eye(2), Categorical([[0.5, 0.5, 0], [0.001, 0.499, 0.5]]))
    monkeypatch.setattr(lattices, "batch_steps", lambda emissions: 100)
    expected = 2 * np.log(0.5) + 1000 * np.log(0.001)
    assert model.log_likelihood([0] * 1000 + [2]) == pytest.approx(expected)


def test_the_likelihood_stores_no_lattice(random_model):
    model, sequence = random_model(0, states=50), np.zeros(200_000, np.int32)
    model.log_likelihood(sequence[:9])
    tracemalloc.start()
    model.log_likelihood(sequence)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * sequence.nbytes


def test_every_spelling_of_a_missing_step_is_marginalised(random_model):
    model = random_model(2)
    expected = logsumexp([model.log_likelihood([1, symbol, 2]) for symbol in range(4)])
    masked = np.ma.array([1, 0, 2], mask=[0, 1, 0])
    for sequence in ([1, None, 2], [1, np.nan, 2], masked, [[1], None, [2]]):
        assert model.log_likelihood(sequence) == pytest.approx(expected)
    assert_allclose(model.log_likelihood_many([masked, masked]), expected)
    assert model.log_likelihood([1, 2], times=[5, 7]) == pytest.approx(expected)


def test_a_gap_of_any_length_leads_to_the_stationary_distribution():
    model = HMM([1, 0], [[0.9, 0.1], [0.3, 0.7]], Categorical([[1], [1]]))
    assert_allclose(model.filter([0, 0], times=[0, 10**9])[1], [0.75, 0.25])


def test_an_empty_sequence_adds_nothing(random_model):
    model = random_model(0, end=True)
    assert model.log_likelihood([]) == 0
    assert model.log_likelihood_many([[], [1, 2], []]).sum() == model.log_likelihood([1, 2])
    for method in (model.forward, model.backward, model.posteriors, model.filter):
        assert method([]).shape == (0, 3)
    assert (len(model.viterbi([])[0]), model.viterbi([])[1]) == (0, 0)
    assert model.viterbi_many([]) == []


def test_an_impossible_sequence_is_named():
    assert ONE_WAY.log_likelihood([0, 1, 0, 1]) == -np.inf
    for method in (ONE_WAY.viterbi, ONE_WAY.posteriors, ONE_WAY.filter):
        with pytest.raises(InputError, match="step 2: no path"):
            method([0, 1, 0, 1])
    with pytest.raises(InputError, match="Sequence 1, step 0"):
        baum_welch(ONE_WAY, [[0, 0, 1], [1], [0, 1]])
    ending = HMM([1, 0], [[0.5, 0.5], [0, 0.5]], ONE_WAY.emissions, end=[0, 0.5])
    with pytest.raises(InputError, match="step 1: no path of the model can end"):
        ending.viterbi([0, 0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ONE_WAY.viterbi([0, -1]), "step 1: -1 is not one of the symbols"),
        (lambda: ONE_WAY.viterbi([2**32]), "4294967296 is not"),
        (lambda: ONE_WAY.viterbi_many([[0], [0, 0.5]]), "Sequence 1, step 1: 0.5"),
        (lambda: ONE_WAY.viterbi([np.inf]), "inf is not"),
        (lambda: ONE_WAY.viterbi(["a"]), "must hold numbers"),
        (lambda: ONE_WAY.viterbi([[0, 1], [1, 1]]), r"shape \(2, 2\)"),
        (lambda: ONE_WAY.viterbi([0, 0], times=[3, 3]), "step 1: 3 is not 1 to"),
        (lambda: ONE_WAY.viterbi([0, 0], times=[0, 1.5]), "1.5 is not a whole time"),
        (lambda: ONE_WAY.viterbi([0, 0], times=[0]), "2 steps, but 1 times"),
        (lambda: ONE_WAY.viterbi_many(Sequences(np.zeros(3), np.array([0, 4]))), "starts must"),
        (lambda: ONE_WAY.sample(-1), "n is -1"),
        (lambda: ONE_WAY.sample(10**9), "from 0 to 100,000,000"),
        (lambda: ONE_WAY.viterbi([0], times=[1e30]), "not a whole time"),
        (lambda: Categorical.blank(10**6, 2), "states is 1000000"),
        (lambda: Categorical.blank(2, 10**9), "limit is 100,000,000"),
        (lambda: Poisson([1e200]), "no count is so large"),
        (lambda: Categorical([[1.2, -0.2]]), "is -0.2"),
        (lambda: Categorical([[0.5, np.nan]]), "is nan"),
        (lambda: HMM([1, 0], [[1.2, -0.2], [0, 1]], ONE_WAY.emissions), "is -0.2"),
        (lambda: HMM([1, 0], [[1, 0], [0.5, 0.4]], ONE_WAY.emissions), "Row 1 .* sums to 0.9"),
        (lambda: HMM([1, 0], np.eye(2), ONE_WAY.emissions, [0, 0.5]), "end .* sums to 1.5"),
        (lambda: HMM([1], [[1]], ONE_WAY.emissions), "2 states"),
    ],
)
def test_bad_values_are_refused_by_name(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_samples_follow_the_model_and_the_seed(random_model):
    model = random_model(3)
    symbols, states = model.sample(60_000, seed=1)
    assert_array_equal(symbols, model.sample(60_000, seed=1)[0])
    for state in range(3):
        following = np.bincount(states[1:][states[:-1] == state])
        emitted = np.bincount(symbols[states == state])
        assert_allclose(following / following.sum(), model.transitions[state], atol=0.02)
        assert_allclose(emitted / emitted.sum(), model.emissions.probabilities[state], atol=0.02)
    ending = HMM([1], [[0.75]], Categorical([[1]]), end=[0.25])
    assert np.mean([len(ending.sample(99, seed)[0]) for seed in range(999)]) == pytest.approx(
        4, 0.1
    )


def test_a_model_cannot_be_changed():
    start = np.array([1.0, 0])
    model = HMM(start, ONE_WAY.transitions, ONE_WAY.emissions)
    start[:] = 0, 1
    assert model.start[0] == 1
    with pytest.raises(ValueError, match="read-only"):
        model.emissions.probabilities[0, 0] = 0
    with pytest.raises(AttributeError):
        model.start = start


def test_a_saved_model_is_the_same_model(random_model, tmp_path):
    model, path = random_model(0, end=True), tmp_path / "my.model"
    model.save(path)
    for again in (HMM.load(path), pickle.loads(pickle.dumps(model))):
        assert again.log_likelihood([0, 3, 1]) == model.log_likelihood([0, 3, 1])
    file = ModelFile.read(path)
    assert "3 states, and an end state" in describe(file)[0]
    ModelFile(file.kind, file.fields, {**file.arrays, "start": np.ones(3)}).save(path)
    with pytest.raises(ModelError, match="damaged: start sums to 3"):
        HMM.load(path)


def test_a_model_file_of_format_1_still_opens():
    saved = HMM.load(Path(__file__).with_name("format-1.model"))
    assert saved.log_likelihood([0]) == pytest.approx(np.log(0.6 * 0.9 * 0.1 + 0.4 * 0.2 * 0.2))
