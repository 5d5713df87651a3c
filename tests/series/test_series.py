import io
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from postagger import series
from postagger.basics.errors import InputError, ModelError
from postagger.basics.modelfile import ModelFile
from postagger.cli.main import cli
from postagger.hmm import HMM, Categorical

DATA = {"features": ["sleep", "stress"], "counts": ["messages"], "categorical": ["place"]}
UNLABELLED = {"subject": "person", "time": "date", **DATA}
COLUMNS = {"label": "mood", **UNLABELLED}
FLAGS = "--subject person --time date --label mood --features sleep,stress --counts messages"
SHARES = ["p_1", "p_2", "p_3"]


@pytest.fixture(scope="module")
def table(samples):
    return pd.read_csv(samples / "moods.csv", dtype={"person": str}, parse_dates=["date"])


@pytest.fixture(scope="module")
def model(table):
    return series.fit(table, **COLUMNS)


@pytest.fixture
def run(model, samples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "moods.csv").write_bytes((samples / "moods.csv").read_bytes())
    model.save("mood.model")
    return lambda line: CliRunner().invoke(cli, line.split())


def test_the_model_that_drew_the_table_is_recovered(model, table):
    unlabelled = series.fit(table, states=3, **UNLABELLED)
    for found in (model, unlabelled):
        means = found.state_table().sort_values("sleep")[["sleep", "stress", "messages"]]
        assert_allclose(means, [[5.8, 6.5, 3], [7, 4.5, 6], [8, 2.8, 9]], rtol=0.15)
        assert_allclose(np.diag(found.hmm.transitions), 0.85, atol=0.06)
        assert (found.converged, found.chain_weight) == (True, 1)


def test_decoding_keeps_the_rows_and_needs_no_labels(model, table):
    shuffled = table.sample(frac=1, random_state=0)
    decoded = model.decode(shuffled)
    assert_frame_equal(decoded[table.columns], shuffled)
    assert (decoded["state"] == decoded["mood"])[decoded["mood"].notna()].mean() > 0.88
    assert_allclose(decoded[SHARES].sum(axis=1), 1)
    assert_frame_equal(
        model.decode(table.drop(columns="mood")), decoded.sort_index().drop(columns="mood")
    )
    alone = model.decode(table[table["person"] == "003"].drop(columns="person"), subject="")
    assert_allclose(alone[SHARES], decoded.loc[alone.index, SHARES])


def test_units_and_the_order_of_rows_change_nothing(model, table):
    moved = table.assign(sleep=table["sleep"] / 1000, stress=table["stress"] + 1e9)[::-1]
    decoded = series.fit(moved, **COLUMNS).decode(moved).sort_index()
    assert_allclose(decoded[SHARES], model.decode(table)[SHARES], atol=1e-5)


def test_a_gap_equals_empty_rows(model, table):
    own = table[table["person"] == "001"]
    padded = own.set_index("date").asfreq("D").reset_index().assign(person="001")
    assert len(padded) > len(own)
    kept = model.decode(padded)[padded["date"].isin(own["date"])]
    assert_allclose(kept[["state", *SHARES]], model.decode(own)[["state", *SHARES]], atol=1e-10)


def test_a_forecast_is_the_decoding_of_days_to_come(model, table):
    own = table[table["person"] == "002"]
    ahead = model.forecast(table, days=3).query("person == '002'")
    assert (ahead["date"] - own["date"].max()).dt.days.tolist() == [1, 2, 3]
    extended = pd.concat([own, ahead[["person", "date"]]])
    assert_allclose(ahead[SHARES], model.decode(extended)[SHARES][-3:])
    told = model.forecast(own.assign(mood=3), days=1, label="mood")
    assert_allclose(told[SHARES], model.hmm.transitions[2:])


def test_adapting_moves_toward_the_new_person_and_forgets_little(model, table):
    own = table[(table["person"] == "001") & (table["mood"] == 2)]
    adapted = series.fit(own.assign(sleep=own["sleep"] + 1), init=model)
    change = (adapted.state_table() - model.state_table())["sleep"]
    assert 0.3 < change["2"] < 1
    assert abs(change[["1", "3"]]).max() < 0.15
    assert np.array_equal(adapted.coding.means, model.coding.means)
    with pytest.raises(InputError, match=r"'9' in column 'mood' is not a state"):
        series.fit(own.assign(mood=9), init=model)


def test_evaluation_splits_by_subject(table):
    found = series.evaluate(table, folds=4, **COLUMNS)
    assert sorted(np.concatenate(found.test_subjects)) == sorted(set(table["person"]))
    right = 0
    for subjects in found.test_subjects:
        test = table["person"].isin(subjects)
        decoded = series.fit(table[~test], **COLUMNS).decode(table[test])
        right += (decoded["state"] == decoded["mood"]).sum()
    exact = found.accuracy.loc["test", "exact"]
    assert exact["HMM"] == pytest.approx(right / table["mood"].count())
    assert exact["HMM"] > exact["no chain"] + 0.05 > exact["majority"] + 0.2
    assert exact["majority"] == pytest.approx(table["mood"].value_counts(normalize=True).max())


def test_only_ordered_labels_have_distances(table):
    worded = table.assign(mood=table["mood"].map({1: "low", 2: "fair", 3: "good"}))
    assert list(series.evaluate(worded, folds=2, **COLUMNS).accuracy) == ["exact"]
    ordered = series.evaluate(worded, folds=2, label_order="low,fair,good", **COLUMNS)
    assert_frame_equal(ordered.accuracy, series.evaluate(table, folds=2, **COLUMNS).accuracy)


def test_the_chain_is_weakened_where_features_persist_whatever_the_state():
    random = np.random.default_rng(0)
    moods = (random.random(4000) < 0.1).cumsum() % 2
    habit = random.normal(size=40).repeat(100)
    frame = pd.DataFrame({"who": np.arange(4000) // 100, "mood": moods, "x": moods + habit})
    assert series.fit(frame, subject="who", label="mood", mixtures=1).chain_weight < 1


def test_selection_finds_the_true_size_and_the_useless_column(table):
    noisy = table.assign(noise=np.random.default_rng(0).normal(size=len(table)))
    columns = COLUMNS | {"features": "sleep,stress,noise"}
    found = series.select(noisy, mixtures=[1, 4], covariance="tree", **columns)
    assert found.models["held_out"].idxmax() == found.models["bic"].idxmin() == 0
    assert found.importance["sleep"] > 0.05 > abs(found.importance["noise"])
    by_states = series.select(table, states=[1, 3, 6], covariance="full", restarts=0, **UNLABELLED)
    assert by_states.models["bic"].idxmin() == 1


def test_a_loaded_die_is_found_and_shown(run):
    dice = [[1 / 6] * 6, [0.1] * 5 + [0.5]]
    truth = HMM([0.5, 0.5], [[0.95, 0.05], [0.1, 0.9]], Categorical(dice))
    rolls = truth.sample(10_000, 1)[0]
    pd.DataFrame({"roll": rolls + 1}).to_csv("rolls.csv", index=False)
    run("series fit rolls.csv --categorical roll -o dice.model")
    found = series.SeriesModel.load("dice.model").hmm
    assert found.log_likelihood(rolls) > truth.log_likelihood(rolls)
    sixes = re.findall(r"  6: (\S+)", run("info dice.model").stdout)
    assert_allclose(sorted(map(float, sixes)), [1 / 6, 0.5], atol=0.05)


def test_odd_columns_are_named_and_kept(model, table, caplog):
    series.fit(table.assign(stress=0.1), **COLUMNS)
    assert "Column stress is constant" in caplog.text
    decoded = model.decode(table.assign(place="moon", state="Ohio"))
    assert "such as 'moon'" in caplog.text
    assert set(decoded["state_given"]) == {"Ohio"}
    assert_allclose(decoded[SHARES], model.decode(table.assign(place=None))[SHARES])


def test_real_tables(shared):
    textbook = series.fit(shared / "sequences" / "two_state.csv", categorical="Visible", states=2)
    assert textbook.history[-1] > -510
    columns = {"subject": "player_id", "time": "date", "features": "fatigue,stress,sleep_quality"}
    path = shared / "sequences" / "soccermon.csv"
    found = series.evaluate(path, label="mood", iterations=10, **columns)
    assert (found.accuracy.loc["test", "HMM"][:2] > [0.78, 0.98]).all()


def test_the_commands(run, model, table, tmp_path):
    fitted = run(f"series fit moods.csv {FLAGS} --covariance tree -o my.model")
    assert "dependence tree: sleep - stress" in fitted.stdout
    assert "to 3" in run("info my.model").stdout
    assert run("series fit moods.csv --init my.model -o adapted.model").exit_code == 0

    run("series decode mood.model moods.csv -o out.csv --plot 4.svg --plot-subject 004")
    lines = (tmp_path / "out.csv").read_text().splitlines()
    given = (tmp_path / "moods.csv").read_text().splitlines()
    assert [line.rsplit(",", 4)[0] for line in lines] == given
    added = ["state", *SHARES]
    assert_frame_equal(pd.read_csv("out.csv")[added], model.decode(table)[added])
    assert "004" in (tmp_path / "4.svg").read_text()

    ahead = pd.read_csv(io.StringIO(run("series forecast mood.model moods.csv --days 2").stdout))
    assert_allclose(ahead[SHARES], model.forecast(table, 2)[SHARES])
    assert "no chain" in run(f"series evaluate moods.csv {FLAGS} --folds 2").stdout
    assert "BIC" in run(f"series select moods.csv {FLAGS} --mixtures 1,2 --plot s.svg").stdout
    assert "Importance" in (tmp_path / "s.svg").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit moods.csv --features slep -o x", "Did you mean 'sleep'?"),
        ("fit moods.csv --features place -o x", "row 2: 'outdoors'"),
        ("fit moods.csv --features sleep --time date -o x", "--subject"),
        ("fit moods.csv --features mood --label Mood -o x", "named twice"),
        ("fit moods.csv --features sleep --label mood --states 2 -o x", "has 3 labels"),
        ("fit moods.csv --features sleep --states 0 -o x", "states is 0"),
        ("fit moods.csv --restarts 1000000000 -o x", "from 0 to 10,000"),
        ("fit moods.csv --features sleep -o moods.csv", "also an input"),
        ("fit moods.csv --init mood.model --states 4 -o x", "--states cannot be changed"),
        ("fit moods.csv --init mood.model --features sleep -o x", "does not fit the model"),
        ("decode moods.csv moods.csv", "not a postagger model"),
        ("decode mood.model moods.csv --plot p.png --plot-subject 4", "no subject '4'"),
        ("decode mood.model moods.csv -o out.xlsx", "Use .csv or .tsv"),
        ("decode mood.model moods.csv -o mood.model", "also an input"),
        ("forecast mood.model moods.csv --days 0", "days is 0"),
        ("evaluate moods.csv --features sleep --label mood", "needs --label and --subject"),
    ],
)
def test_faults_get_one_line(run, line, message):
    result = run(f"series {line}")
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert message in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs file modes")
def test_what_is_made_from_a_private_table_is_private(run, tmp_path):
    (tmp_path / "moods.csv").chmod(0o600)
    run(f"series fit moods.csv {FLAGS} -o my.model")
    run("series decode mood.model moods.csv -o out.csv --plot out.svg")
    run("series forecast mood.model moods.csv -o ahead.csv.gz")
    for name in ("my.model", "out.csv", "out.svg", "ahead.csv.gz"):
        assert (tmp_path / name).stat().st_mode & 0o777 == 0o600


def test_a_forecast_too_large_to_hold_is_refused(model, table):
    crowd = table.sample(2000, replace=True, random_state=0).assign(person=range(2000))
    with pytest.raises(InputError, match="fewer steps or subjects"):
        model.forecast(crowd, days=10_000)


@pytest.mark.parametrize(
    "change",
    [{"deviations": [1e-320, 1.0]}, {"means": [1e308, 0.0]}, {"moves": np.full((3, 3), 1e308)}],
)
def test_a_model_with_numbers_out_of_range_is_refused(model, tmp_path, change):
    model.save(tmp_path / "my.model")
    file = ModelFile.read(tmp_path / "my.model")
    arrays = file.arrays | {name: np.array(values) for name, values in change.items()}
    with pytest.raises(ModelError, match=r"out of range|within ±"):
        series.SeriesModel.from_file(ModelFile(file.kind, file.fields, arrays))


def test_a_model_file_of_format_1_still_opens(table):
    saved = series.SeriesModel.load(Path(__file__).with_name("format-1.model"))
    assert (saved.decode(table)["state"] == table["mood"]).sum() > 0.88 * table["mood"].count()
