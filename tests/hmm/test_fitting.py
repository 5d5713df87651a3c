import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hmmlearn.hmm import CategoricalHMM
from numpy.testing import assert_allclose, assert_array_equal

from postagger.basics.errors import InputError
from postagger.hmm import HMM, Categorical, Poisson, Sequences, baum_welch, describe, starting_model

TRUTH = HMM(
    [0.8, 0.2],
    [[0.85, 0.1], [0.2, 0.7]],
    Categorical([[0.7, 0.25, 0.05], [0.05, 0.15, 0.8]]),
    end=[0.05, 0.1],
)


def samples(count):
    return [TRUTH.sample(500, seed)[0] for seed in range(count)]


def assert_same(model, other, **tolerances):
    assert_allclose(model.start, other.start, **tolerances)
    assert_allclose(model.moves, other.moves, **tolerances)
    assert_allclose(model.emissions.probabilities, other.emissions.probabilities, **tolerances)


def test_iterations_agree_with_hmmlearn(random_model):
    model, sequences = random_model(0, 5, 3), samples(40)
    peer = CategoricalHMM(5, n_iter=6, tol=-1, init_params="", implementation="scaling")
    peer.startprob_, peer.transmat_ = model.start, model.transitions
    peer.emissionprob_ = model.emissions.probabilities
    peer.fit(np.concatenate(sequences)[:, None], list(map(len, sequences)))
    fit = baum_welch(model, iter([[], *sequences]), iterations=6, tolerance=0)
    assert_same(fit.model, HMM(peer.startprob_, peer.transmat_, Categorical(peer.emissionprob_)))
    assert_allclose(fit.history, list(peer.monitor_.history))
    assert_same(baum_welch(model, sequences, 6, dtype=np.float32).model, fit.model, atol=1e-5)


def test_a_known_model_is_recovered_from_its_samples(assert_rises):
    start = HMM(
        [0.5, 0.5],
        np.full((2, 2), 0.4),
        Categorical([[0.5, 0.3, 0.2], [0.2, 0.3, 0.5]]),
        [0.2, 0.2],
    )
    fit = baum_welch(start, samples(2000), iterations=500, tolerance=1e-3)
    assert (fit.converged, fit.stopped) == (True, "tolerance")
    assert_same(fit.model, TRUTH, atol=0.03)
    assert_rises(fit.history)


def test_the_iteration_limit_is_not_convergence(random_model):
    fit = baum_welch(random_model(0), samples(20), iterations=3)
    assert (fit.converged, fit.stopped, len(fit.history)) == (False, "iteration limit", 3)


@pytest.mark.parametrize("frozen", [(), ["start"], ["end"], ["transitions"], ["emissions"]])
@pytest.mark.parametrize("prior", [{"smoothing": 5}, {"anchor": 20}])
def test_the_objective_never_falls_and_frozen_parts_stay(random_model, assert_rises, frozen, prior):
    model = random_model(1, end=True)
    fit = baum_welch(model, samples(5), 40, 0, frozen, **prior)
    assert_rises(fit.history)
    for part in ("start", "transitions", "end"):
        kept = part in frozen or (part == "end" and "transitions" in frozen)
        assert np.array_equal(getattr(fit.model, part), getattr(model, part)) == kept
    assert (fit.model.emissions is model.emissions) == ("emissions" in frozen)


def test_zeros_stay_zero_and_are_not_counted_as_parameters():
    emissions = Categorical([[0.5, 0.5, 0], [0.2, 0.3, 0.5]])
    model, sequences = HMM([1, 0], [[0.5, 0.5], [0, 1]], emissions), [[0, 1, 2, None, 0], [1, 1, 2]]
    fitted = baum_welch(model, sequences, smoothing=1, restarts=3).model
    assert fitted.start[1] == fitted.transitions[1, 0] == fitted.emissions.probabilities[0, 2] == 0
    assert (fitted.free_parameters(), fitted.free_parameters({"emissions"})) == (4, 1)
    log_likelihood = fitted.log_likelihood_many(sequences).sum()
    assert fitted.bic(sequences) == pytest.approx(4 * np.log(7) - 2 * log_likelihood)


def test_a_part_with_no_counts_keeps_its_value():
    transitions = [[0.5, 0.5, 0], [0.3, 0.7, 0], [0.2, 0.2, 0.6]]
    model = HMM([1, 0, 0], transitions, Categorical([[1, 0], [0, 1], [0.4, 0.6]]))
    fitted = baum_welch(model, [[0, 0, 0, 1]]).model  # state 1 comes only last, and 2 never
    assert_allclose(fitted.transitions, [[2 / 3, 1 / 3, 0], *transitions[1:]])
    assert_array_equal(fitted.emissions.probabilities[2], [0.4, 0.6])
    assert_array_equal(baum_welch(model, [[0], [0]]).model.transitions, transitions)


def test_known_states_give_the_counted_model(random_model):
    sequences, states = [[0, 1, 1, 2], [2, 2]], [[0, 0, 1, 1], [1, 0]]
    fit = baum_welch(random_model(0, 2, 3), sequences, states=states, smoothing=1)
    emissions = Categorical([[2 / 6, 2 / 6, 2 / 6], [1 / 6, 2 / 6, 3 / 6]])
    assert_same(fit.model, HMM([0.5, 0.5], np.full((2, 2), 0.5), emissions))
    assert fit.converged


def test_a_few_known_states_decide_which_state_is_which():
    sequences, paths = zip(*(TRUTH.sample(500, seed) for seed in range(600)), strict=True)
    states = [[*path[:2], *[None] * len(path[2:])] for path in paths[:50]] + [None] * 550
    for seed in range(4):
        start = starting_model(Categorical.blank(2, 3), sequences, states=states, seed=seed)
        found = baum_welch(start, sequences, states=states).model.emissions
        assert_allclose(found.probabilities, TRUTH.emissions.probabilities, atol=0.06)


def test_restarts_escape_a_poor_start_and_repeat_exactly():
    stuck, sequences = HMM([0.5, 0.5], np.full((2, 2), 0.5), Categorical.blank(2, 3)), samples(50)
    first, second = (baum_welch(stuck, sequences, restarts=2, seed=4) for _ in range(2))
    assert first.history[-1] > baum_welch(stuck, sequences).history[-1] + 20
    assert first.model.to_file().to_bytes() == second.model.to_file().to_bytes()
    guessed = baum_welch(starting_model(Categorical.blank(2, 3), sequences), sequences)
    assert guessed.history[-1] == pytest.approx(first.history[-1], abs=0.1)


def die(face, chance):
    return np.where(np.arange(6) == face, chance, (1 - chance) / 5)


CASINOS = {
    "textbook": ([[0.95, 0.05], [0.1, 0.9]], [die(5, 1 / 6), die(5, 0.5)]),
    "faint and slow": ([[0.99, 0.01], [0.02, 0.98]], [die(2, 1 / 6), die(2, 0.35)]),
    "three dice": (np.eye(3) * 0.94 + 0.02, [die(0, 1 / 6), die(5, 0.5), die(0, 0.5)]),
    "in turns": ([[0.1, 0.9], [0.9, 0.1]], [die(5, 1 / 6), die(5, 0.5)]),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("casino", CASINOS)
def test_a_casino_is_learnt_from_a_cold_start(casino, seed):
    transitions, dice = CASINOS[casino]
    truth = HMM(np.full(len(dice), 1 / len(dice)), transitions, Categorical(dice))
    rolls = [truth.sample(6000, seed)[0]]
    fit = baum_welch(starting_model(Categorical.blank(len(dice), 6), rolls, seed=seed), rolls)
    assert fit.model.log_likelihood(rolls[0]) > truth.log_likelihood(rolls[0]) - 2


def test_a_chain_is_learnt_across_long_gaps():
    truth = HMM([0.5, 0.5], [[0.998, 0.002], [0.002, 0.998]], Poisson([3, 5]))
    days = np.random.default_rng(0).integers(20, 40, 600).cumsum()
    counts = [truth.sample(days[-1] + 1)[0][days]]
    start = starting_model(Poisson.blank(2), counts, times=[days])
    fitted = baum_welch(start, counts, times=[days]).model
    assert fitted.log_likelihood(counts[0], days) > truth.log_likelihood(counts[0], days)


def test_a_long_sequence_is_tried_on_a_sample_and_loses_no_symbol():
    rolls = np.append(HMM([1], [[1]], Categorical([die(5, 0.5)])).sample(61_999)[0], 6)
    assert starting_model(Categorical.blank(2, 7), [rolls]).emissions.probabilities.all()


@pytest.mark.parametrize("holder", [np.asarray, np.ma.array, pd.DataFrame])
def test_a_column_is_one_sequence_as_in_hmmlearn(random_model, holder):
    model = random_model(0, 2, 3)
    (symbols, path), times = model.sample(80), np.arange(0, 160, 2)
    column = holder(symbols[:, None])
    assert_same(baum_welch(model, column, 3).model, baum_welch(model, [symbols], 3).model)
    expected = baum_welch(model, [symbols], 3, times=[times], states=[path]).model
    assert_same(baum_welch(model, column, 3, times=times, states=path[:, None]).model, expected)
    assert_same(baum_welch(model, column, 3, times=[times], states=[path]).model, expected)
    assert model.log_likelihood_many(column).tolist() == [model.log_likelihood(symbols)]
    assert_array_equal(model.viterbi_many(column)[0][0], model.viterbi(symbols)[0])
    assert model.bic(column) == model.bic([symbols])
    assert len(model.log_likelihood_many(symbols.reshape(8, 10))) == 8
    counts = HMM([1], [[1]], Poisson([[1, 2]]))
    assert len(counts.posteriors_many(holder(symbols.reshape(40, 2)))) == 1


def test_the_weight_of_unlabelled_steps_runs_from_deleted_to_whole(assert_rises):
    model = HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], TRUTH.emissions)
    symbols, path = model.sample(300)
    known = np.random.default_rng(0).random(300) < 0.3

    def fit(**options):
        return baum_welch(model, [symbols], 9, 0, states=[np.where(known, path, -1)], **options)

    times = [np.flatnonzero(known)]
    deleted = baum_welch(model, [symbols[known]], 9, 0, states=[path[known]], times=times)
    assert_same(fit(unlabelled_weight=0).model, deleted.model)
    assert_same(fit(unlabelled_weight=1e-9).model, deleted.model, atol=1e-6)
    assert_same(fit(unlabelled_weight=1 - 1e-9).model, fit().model, atol=1e-6)
    assert_rises(fit(unlabelled_weight=0.3).history)


def test_a_description_lists_each_states_probabilities():
    lines = describe(TRUTH.to_file())
    assert "1 | 0: 0.050  1: 0.150  2: 0.800" in lines
    assert "0 | 0: 0.850  1: 0.100  end: 0.050" in lines
    many = HMM([1], [[1]], Categorical([np.arange(100) / 4950]))
    assert describe(many.to_file())[-1].startswith("0 | 99: 0.020  98")
    assert describe(many.to_file())[-1].endswith("and 80 more")


def test_an_anchor_holds_a_fit_near_its_start():
    fitted = baum_welch(TRUTH, [[1, 1, 1]], anchor=1000).model
    assert_same(fitted, TRUTH, atol=0.05)


def test_memory_does_not_grow_with_the_corpus(random_model):
    model, peaks = random_model(0, 64, 50), []
    for steps in (100, 40_000, 200_000):
        corpus = Sequences(np.zeros(steps, np.int32), np.arange(0, steps + 1, 20))
        tracemalloc.start()
        baum_welch(model, corpus, iterations=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 12 * 160_000  # a lattice would be 512 bytes a step


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"iterations": 0}, "iterations is 0"),
        ({"smoothing": -1}, "smoothing is -1"),
        ({"tolerance": np.nan}, "tolerance is nan"),
        ({"frozen": "ste"}, "'ste' cannot be frozen"),
        ({"states": [[0, 2]]}, "step 1: 2 is not one of the states"),
        ({"states": [[0]]}, "2 steps, but 1 states"),
        ({"sequences": [0, 1]}, "list of sequences"),
        ({"sequences": [[0], [1]] * 50}, "100 sequences of one step"),
        ({"unlabelled_weight": 2}, "from 0 to 1"),
        ({"unlabelled_weight": 0}, "needs some known states"),
        ({"sequences": [[]]}, "no steps"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        baum_welch(TRUTH, **{"sequences": [[0, 1]], **options})
