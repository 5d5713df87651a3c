import numpy as np
import pytest
from hmmlearn.hmm import GMMHMM, GaussianHMM, PoissonHMM
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm, poisson

from postagger.basics.errors import InputError
from postagger.hmm import (
    HMM,
    Categorical,
    GaussianMixture,
    Poisson,
    Product,
    baum_welch,
    starting_model,
)

STICKY = [[0.9, 0.1], [0.2, 0.8]]
COVARIANCES = ["diagonal", "full", "tree"]
PEER_NAMES = {"diagonal": "diag", "full": "full"}


def mixture(covariance, states=2, components=2, features=3, apart=4):
    random = np.random.default_rng(0)
    factors = random.normal(0, 0.5, (states, components, features, features))
    spreads = factors @ factors.mT + 0.3 * np.eye(features)
    if covariance == "diagonal":
        spreads = np.diagonal(spreads, axis1=2, axis2=3)
    means = random.normal(size=(states, components, features))
    means += apart * np.arange(states)[:, None, None]
    return GaussianMixture(random.dirichlet([5] * components, states), means, spreads, covariance)


def chained(emissions):
    return HMM([0.5, 0.5], STICKY, emissions)


def with_holes(rows, share=0.3):
    return np.where(np.random.default_rng(1).random(rows.shape) < share, np.nan, rows)


def fitted(rows, covariance, components=1, iterations=30, states=2):
    blank = GaussianMixture.blank(states, rows.shape[1], components, covariance)
    return baum_welch(starting_model(blank, [rows]), [rows], iterations, tolerance=0)


@pytest.mark.parametrize("covariance", PEER_NAMES)
def test_likelihood_and_decoding_agree_with_hmmlearn(covariance):
    model = chained(mixture(covariance, apart=1))
    rows, _ = model.sample(600)
    peer = GMMHMM(2, 2, covariance_type=PEER_NAMES[covariance])
    peer.startprob_, peer.transmat_ = model.start, model.transitions
    peer.weights_, peer.means_ = model.emissions.weights, model.emissions.means
    peer.covars_ = model.emissions.covariances
    assert model.log_likelihood(rows) == pytest.approx(peer.score(rows), rel=1e-12)
    assert_array_equal(model.viterbi(rows)[0], peer.decode(rows)[1])
    assert_allclose(model.posteriors(rows), peer.predict_proba(rows), atol=1e-10)


@pytest.mark.parametrize("covariance", PEER_NAMES)
def test_an_iteration_agrees_with_hmmlearn(covariance):
    model = chained(mixture(covariance, components=1, apart=1))
    rows = model.sample(600)[0] + 0.5
    peer = GaussianHMM(2, PEER_NAMES[covariance], covars_prior=0, n_iter=1, init_params="")
    peer.startprob_, peer.transmat_ = model.start, model.transitions
    peer.means_, peer.covars_ = model.emissions.means[:, 0], model.emissions.covariances[:, 0]
    peer.fit(rows)
    ours = baum_welch(model, [rows], iterations=1).model.emissions
    assert_allclose(ours.means[:, 0], peer.means_)
    theirs = peer.covars_ if covariance == "full" else np.diagonal(peer.covars_, axis1=1, axis2=2)
    assert_allclose(ours.covariances[:, 0], theirs)


def test_counts_agree_with_hmmlearn():
    model = chained(Poisson([[1, 7], [4, 3]]))
    rows, _ = model.sample(300)
    peer = PoissonHMM(2, n_iter=1, init_params="")
    peer.startprob_, peer.transmat_, peer.lambdas_ = model.start, STICKY, model.emissions.rates
    assert model.log_likelihood(rows) == pytest.approx(peer.score(rows))
    assert_allclose(baum_welch(model, [rows], 1).model.emissions.rates, peer.fit(rows).lambdas_)


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_missing_cells_are_marginalised_exactly(covariance):
    emissions = mixture(covariance, features=4)
    rows = with_holes(chained(emissions).sample(40)[0], 0.5)
    spreads = emissions.covariances
    matrices = spreads[..., None] * np.eye(4) if covariance == "diagonal" else spreads
    expected = np.zeros((40, 2, 2))
    for row, state, part in np.ndindex(expected.shape):
        if (seen := ~np.isnan(rows[row])).any():
            mean, matrix = emissions.means[state, part, seen], matrices[state, part][seen][:, seen]
            expected[row, state, part] = multivariate_normal.logpdf(rows[row, seen], mean, matrix)
    expected = logsumexp(expected, axis=2, b=emissions.weights)
    assert_allclose(emissions.score(rows).by_step(), expected, atol=1e-11)
    masked = np.ma.array(np.nan_to_num(rows), mask=np.isnan(rows))
    assert chained(emissions).log_likelihood(masked) == chained(emissions).log_likelihood(rows)


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_parameters_are_recovered_with_30_percent_missing(covariance, assert_rises):
    truth = chained(mixture(covariance, components=1, features=4))
    fit = fitted(with_holes(truth.sample(20_000)[0]), covariance)
    found = fit.model.emissions
    order = found.means[:, 0, 0].argsort()
    assert_allclose(found.means[order], truth.emissions.means, atol=0.06)
    assert_allclose(found.covariances[order], truth.emissions.covariances, atol=0.06, rtol=0.06)
    assert_allclose(fit.model.transitions[order][:, order], STICKY, atol=0.02)
    assert_rises(fit.history)


@pytest.mark.parametrize("covariance", PEER_NAMES)
def test_a_mixture_is_recovered_with_30_percent_missing(covariance):
    shape = mixture(covariance)
    means = shape.means + np.array([0, 9])[:, None] * [1, -1, 0]
    truth = chained(GaussianMixture(shape.weights, means, shape.covariances))
    rows, states = truth.sample(12_000)
    rows = with_holes(rows)
    start = starting_model(GaussianMixture.blank(2, 3, 2, covariance), [rows], states=[states])
    found = baum_welch(start, [rows], 25).model.emissions
    for state, order in enumerate(found.means[..., 0].argsort()):
        assert_allclose(found.means[state, order], means[state], atol=0.15)
        assert_allclose(found.weights[state, order], shape.weights[state], atol=0.03)


def test_the_dependence_tree_is_learnt():
    noise = np.random.default_rng(0).normal(size=(4, 3000))
    c = noise[2]
    a, d = c + noise[0], c + noise[3]
    found = fitted(np.c_[a, d - noise[1], c, d], "tree", states=1, iterations=3).model.emissions
    assert found.summary("abcd")[1] == "dependence tree: a - c, c - d, d - b"
    linked = abs(np.linalg.inv(found.covariances[0, 0])) > 1e-9
    assert linked.sum() == 4 + 2 * 3
    assert found.free_parameters == 4 + 4 + 3


def mixed_model(covariance="full"):
    symbols = Categorical([[0.8, 0.2], [0.3, 0.7]])
    return chained(Product([mixture(covariance, apart=2), Poisson([2, 6]), symbols]))


def test_a_product_adds_its_parts_scores():
    gaussian = GaussianMixture([[1]], [[[1]]], [[[4]]])
    model = HMM([1], [[1]], Product([gaussian, Poisson([3]), Categorical([[0.2, 0.8]])]))
    expected = norm.logpdf(0.5, 1, 2) + poisson.logpmf([2, 4], 3).sum() + np.log(0.8)
    assert model.log_likelihood([[0.5, 2, None], None, [None, 4, 1]]) == pytest.approx(expected)


def test_a_product_is_recovered_and_saved(tmp_path, assert_rises):
    rows = with_holes(mixed_model().sample(8000)[0])
    blank = Product(
        [GaussianMixture.blank(2, 3, 2, "tree"), Poisson.blank(2), Categorical.blank(2, 2)]
    )
    fit = baum_welch(starting_model(blank, [rows]), [rows], 30, smoothing=1)
    assert_rises(fit.history)
    _, counts, symbols = fit.model.emissions.parts
    order = counts.rates[:, 0].argsort()
    assert_allclose(counts.rates[order, 0], [2, 6], atol=0.15)
    assert_allclose(symbols.probabilities[order, 0], [0.8, 0.3], atol=0.03)
    fit.model.save(tmp_path / "my.model")
    assert HMM.load(tmp_path / "my.model").log_likelihood(rows) == fit.model.log_likelihood(rows)


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_a_gap_equals_inserted_empty_rows(covariance):
    model = mixed_model(covariance)
    rows = model.sample(300)[0]
    times = np.random.default_rng(0).choice([1, 1, 2, 9], 300).cumsum()
    times -= times[0]
    padded = np.full((times[-1] + 1, 5), np.nan)
    padded[times] = rows
    assert_allclose(model.posteriors(rows, times), model.posteriors(padded)[times], atol=1e-10)
    assert_array_equal(model.viterbi(rows, times)[0], model.viterbi(padded)[0][times])
    short, long = baum_welch(model, [rows], 5, times=[times]), baum_welch(model, [padded], 5)
    assert_allclose(short.history, long.history)
    assert_allclose(short.model.transitions, long.model.transitions)


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize(("scale", "shift"), [(0.001, 0), (1, 1e9), ([1e-9, 1, 1e9], 0)])
def test_states_are_the_same_under_any_shift_or_scale(covariance, scale, shift):
    rows, truth = chained(mixture("full", components=1)).sample(400)
    moved = rows * scale + shift
    states = fitted(rows, covariance, 2, 8).model.viterbi(rows)[0]
    assert_array_equal(fitted(moved, covariance, 2, 8).model.viterbi(moved)[0], states)
    assert abs(np.mean(states == truth) - 0.5) > 0.48


def test_states_far_apart_keep_their_own_small_variances():
    truth = chained(GaussianMixture([[1], [1]], [[[0]], [[1e6]]], [[[1]], [[1]]]))
    found = fitted(truth.sample(3000)[0], "diagonal", iterations=5).model.emissions
    assert_allclose(found.covariances.ravel(), 1, atol=0.15)


AWKWARD = {
    "constant": lambda rows: np.c_[rows, np.full(len(rows), 0.1)],
    "empty column": lambda rows: np.c_[rows, np.full(len(rows), np.nan)],
    "collinear": lambda rows: np.c_[rows, 2 * rows[:, 0] - rows[:, 1]],
    "duplicates": lambda rows: np.r_[rows, rows[:1].repeat(150, axis=0)],
    "all the same": lambda rows: rows[:1].repeat(50, axis=0),
    "outlier": lambda rows: np.r_[rows, [[1e6, 1e6, 0]], rows],
    "huge outlier": lambda rows: np.r_[rows, [[1e15, -1e15, 1e15]], rows],
    "three rows": lambda rows: rows[:3],
    "one row": lambda rows: rows[:1],
    "ratings": lambda rows: with_holes(rows.round().clip(1, 5)),
}


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_a_mean_may_leap_to_an_outlier(covariance):
    start = HMM([1], [[1]], GaussianMixture.blank(1, 3, 1, covariance, floor=[1e-3] * 3))
    for outlier in np.random.default_rng(0).normal(0, 1e15, (20, 3)):
        fit = baum_welch(start, [[outlier] * 7], iterations=3, tolerance=0)
        assert_allclose(fit.model.emissions.means[0, 0], outlier)


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_tables_give_usable_models(covariance, case, caplog, assert_rises):
    rows = AWKWARD[case](chained(mixture("full")).sample(200)[0])
    fit = fitted(rows, covariance, components=3, iterations=15)
    assert np.isfinite(fit.model.log_likelihood(rows + 1))
    assert_allclose(fit.model.posteriors(rows).sum(axis=1), 1)
    if case != "huge outlier":  # there the covariance is held to a condition that floats can bear
        assert_rises(fit.history)
    if case == "constant":
        assert caplog.text.count("Column 3 is constant") == 1
    if case == "ratings":
        spreads = fit.model.emissions.covariances
        variances = spreads if covariance == "diagonal" else np.diagonal(spreads, axis1=2, axis2=3)
        assert variances.min() >= 1 / (2 * np.pi) - 1e-12


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_an_unreachable_state_keeps_its_emissions(covariance):
    model = HMM([1, 0], np.eye(2), mixed_model(covariance).emissions)
    after = baum_welch(model, [model.sample(200)[0]], 3).model.emissions.parts
    assert_array_equal(after[0].means[1], model.emissions.parts[0].means[1])
    assert after[1].rates[1] == 6


def test_a_state_that_met_only_zeros_can_score_a_one():
    model = baum_welch(chained(Poisson([1, 2])), [[0] * 20]).model
    assert np.isfinite(model.log_likelihood([1]))
    assert chained(Poisson([0, 0])).log_likelihood([0, 1]) == -np.inf


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: chained(Poisson([1, 2])).viterbi([1, -3]), "step 1: -3 is not a count"),
        (lambda: chained(Poisson([1, 2])).viterbi([2.5]), "2.5 is not a count"),
        (lambda: mixed_model().viterbi([[0, 0, 0, 1, 2]]), "2 is not one of the symbols"),
        (lambda: chained(mixture("full")).viterbi([[0, np.inf, 0]]), "inf is beyond"),
        (lambda: chained(mixture("full")).viterbi([[0, 0]]), r"shaped \(steps, 3\)"),
        (lambda: Poisson([1, -2]), "is -2"),
        (lambda: GaussianMixture([[1]], [[[0]]], [[[0]]]), "is 0, but must be positive"),
        (lambda: GaussianMixture([[1]], [[[0, 0]]], [[[[1, 2], [2, 1]]]]), "not positive definite"),
        (lambda: GaussianMixture([[1]], [[[0, 0]]], [[[1]]]), "do not fit"),
        (lambda: GaussianMixture([[1]], [[[0, 0]]], [[np.eye(2)]], tree=[[0, 2]]), "span"),
        (lambda: GaussianMixture.blank(2, 2, covariance="round"), "'round'"),
        (lambda: Product([Poisson([1]), Poisson([1, 2])]), "same number of states"),
    ],
)
def test_bad_values_are_refused_by_name(call, message):
    with pytest.raises(InputError, match=message):
        call()
