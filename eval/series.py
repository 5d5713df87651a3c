"""HMMs over tables: mood on SoccerMon, how often fits are usable, and speed beside hmmlearn.

python eval/series.py [accuracy] [few_labels] [usable] [speed] [commands] [--megabytes 10]
"""

import argparse
import logging
import sys
import time
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from common import DATA, print_table, seconds
from files import peak_megabytes

# isort: split
import numpy as np
import pandas as pd
from hmmlearn.hmm import GMMHMM

from postagger import series
from postagger.hmm import HMM, GaussianMixture, baum_welch

TABLE = DATA / "sequences" / "soccermon.csv"
COLUMNS = {"subject": "player_id", "time": "date"}
RATINGS = ["fatigue", "stress", "sleep_quality"]
ALL_FEATURES = [*RATINGS, "soreness", "readiness", "sleep_duration", "daily_load"]
PEER_NAMES = {"diagonal": "diag", "full": "full"}
ROWS, PEER_ROWS, FEATURES, STATES, COMPONENTS = 100_000, 20_000, 10, 9, 10


def accuracy():
    def rows():
        for features in (RATINGS, ALL_FEATURES):
            found = series.evaluate(TABLE, label="mood", features=features, **COLUMNS).accuracy
            for method, scores in found.loc["test"].iterrows():
                yield len(features), method, *(f"{100 * each:.2f}" for each in scores.iloc[:2])

    print_table(["Features", "Mood, 5 folds by player", "Exact", "Within 1"], rows())


def few_labels():
    """Accuracy on the labels that are left, with nine in ten hidden at random."""
    table = pd.read_csv(TABLE)
    table["mood"] = table["mood"].where(np.random.default_rng(0).random(len(table)) < 0.1)

    def exact(rows, features, **options):
        found = series.evaluate(rows, label="mood", features=features, **COLUMNS, **options)
        return f"{100 * found.accuracy.loc['test', 'exact']['HMM']:.1f}"

    def row(features):
        whole, deleted = exact(table, features), exact(table.dropna(subset="mood"), features)
        return len(features), whole, deleted, exact(table, features, unlabelled_weight=1)

    header = "Features", "A tenth of the labels", "Unlabelled rows deleted", "At a weight of 1"
    print_table(header, map(row, (RATINGS, ALL_FEATURES)))


def is_usable(model, table):
    """It scores the data, uses every state, and has no component collapsed onto a point."""
    spreads = model.hmm.emissions.parts[0].covariances
    variances = spreads if spreads.ndim == 3 else np.linalg.eigvalsh(spreads)
    decoded = model.decode(table)
    return bool(
        np.isfinite(decoded.filter(regex="^p_")).all(axis=None)
        and decoded["state"].nunique() == model.hmm.states
        and variances.min() > 1e-4  # of the column's, since features are standardised
        and np.diff(model.history).min() > -1e-6
    )


def usable():
    table = pd.read_csv(TABLE)
    options = {
        "features": ALL_FEATURES,
        "states": 4,
        "mixtures": 3,
        "iterations": 30,
        "restarts": 0,
    }

    def count(covariance):
        fit = partial(series.fit, table, covariance=covariance, **options, **COLUMNS)
        return sum(is_usable(fit(seed=seed), table) for seed in range(10))

    print_table(
        ["Unlabelled fits", "Usable of 10 seeds"], ((kind, count(kind)) for kind in PEER_NAMES)
    )


def random_model(covariance):
    random, shape = np.random.default_rng(0), (STATES, COMPONENTS, FEATURES)
    factors = random.normal(0, 0.3, (*shape, FEATURES))
    spreads = factors @ factors.mT + 0.5 * np.eye(FEATURES)
    if covariance == "diagonal":
        spreads = np.diagonal(spreads, axis1=2, axis2=3)
    emissions = GaussianMixture(
        random.dirichlet([5] * COMPONENTS, STATES), random.normal(size=shape), spreads
    )
    return HMM(np.full(STATES, 1 / STATES), random.dirichlet(np.ones(STATES), STATES), emissions)


def peer_seconds(model, sequences, covariance):
    """One iteration. hmmlearn's set-up, which runs k-means even when told not to, is left out."""
    peer = GMMHMM(
        STATES,
        COMPONENTS,
        covariance_type=PEER_NAMES[covariance],
        n_iter=1,
        init_params="",
        implementation="scaling",
    )
    peer.startprob_, peer.transmat_ = model.start, model.transitions
    peer.weights_, peer.means_ = model.emissions.weights, model.emissions.means
    peer.covars_ = model.emissions.covariances
    peer._init(sequences[0])
    peer._init = lambda *arguments: None
    return seconds(partial(peer.fit, np.vstack(sequences), list(map(len, sequences))))


def speed():
    def rows():
        for covariance in PEER_NAMES:
            model = random_model(covariance)
            whole = model.sample(ROWS)[0]
            holed = np.where(np.random.default_rng(1).random(whole.shape) < 0.3, np.nan, whole)
            theirs = (
                peer_seconds(model, np.split(whole[:PEER_ROWS], PEER_ROWS // 1000), covariance)
                * ROWS
                / PEER_ROWS
            )
            baum_welch(model, [holed[:500]], 1)
            for missing, values in {"0%": whole, "30%": holed}.items():
                ours = seconds(partial(baum_welch, model, np.split(values, ROWS // 1000), 2, 0)) / 2
                beside = (
                    (f"{theirs:.2f}", f"{theirs / ours:.1f}x")
                    if values is whole
                    else ("refuses", "")
                )
                yield covariance, missing, f"{ours:.2f}", *beside

    print(f"\n{ROWS:,} rows, {FEATURES} features, {STATES} states, {COMPONENTS} components.")
    print(f"hmmlearn is timed on the first {PEER_ROWS:,} rows, and scaled.")
    print_table(
        ["Covariance", "Cells missing", "Seconds an iteration", "hmmlearn", "Ratio"], rows()
    )


def write_moods(path, megabytes):
    """People with 400 rows each, of 50 bytes: 5 moods, gaps, and missing cells and labels."""
    random, rows = np.random.default_rng(0), np.arange(max(round(megabytes * 20_000), 800))
    moods, days = (random.random(len(rows)) < 0.15).cumsum() % 5, rows % 400 * 10 // 9
    columns = {
        "person": rows // 400,
        "date": np.datetime64("2020-01-01") + days,
        "mood": pd.Series(moods, dtype="Int64").mask(random.random(len(rows)) < 0.3),
        "messages": random.poisson(3 + moods),
        "place": np.array(["home", "work", "outdoors"])[random.binomial(2, 0.1 + moods / 5)],
    }
    for name, decimals in zip("abcde", (0, 0, 1, 2, 6), strict=True):
        values = random.normal(5 + 0.7 * moods).round(decimals)
        columns[name] = np.where(random.random(len(rows)) < 0.05, np.nan, values)
    series.write_table(pd.DataFrame(columns), path)


def commands(sizes):
    """Each fit makes 3 iterations."""
    learning = "--subject person --time date --label mood --features a,b,c,d,e --counts messages"
    learning = [*learning.split(), "--categorical", "place", "--iterations", 3]

    def cost(*arguments):
        began = time.perf_counter()
        peak = peak_megabytes(sys.executable, "-m", "postagger", "series", *arguments)
        return f"{time.perf_counter() - began:.1f} s, {peak:.0f} MB"

    def row(folder, megabytes):
        table, model = folder / "moods.csv", folder / "mood.model"
        write_moods(table, megabytes)
        return (
            f"{table.stat().st_size / 1e6:.2f}",
            cost("fit", table, *learning, "-o", model),
            cost("decode", model, table),
            cost("forecast", model, table),
            cost("evaluate", table, *learning, "--folds", 2),
            cost("select", table, *learning, "--mixtures", "1,2", "--covariance", "full"),
        )

    header = "MB", "fit", "decode", "forecast", "evaluate, 2 folds", "select, 2 models"
    with TemporaryDirectory() as folder:
        row(Path(folder), 0)  # compiles the kernels
        print_table(header, (row(Path(folder), megabytes) for megabytes in sizes))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--megabytes", type=float, nargs="+", default=[0.04, 10])
    options = parser.parse_args()
    parts = {"accuracy": accuracy, "few_labels": few_labels, "usable": usable, "speed": speed}
    parts["commands"] = partial(commands, options.megabytes)
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="sklearn|hmmlearn")
    for name in options.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
