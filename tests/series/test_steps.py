from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

from postagger import series
from postagger.basics.errors import InputError
from postagger.cli.main import cli
from postagger.series.panel import Panel

ROWS = 120
SHARES = ["p_0", "p_1"]


def dates(frequency, rows=ROWS):
    return pd.date_range("2001-01-03", periods=rows, freq=frequency)


def measurements(rows=ROWS):
    random = np.random.default_rng(0)
    return random.normal(size=rows) + 1.5 * ((random.random(rows) < 0.06).cumsum() % 2)


def read(times, **options):
    return Panel.read(pd.DataFrame({"t": times, "x": 0.0}), series.Options(time="t", **options))


@pytest.fixture(scope="module")
def by_row():
    table = pd.DataFrame({"x": measurements()})
    return series.fit(table, restarts=0).decode(table)


STEPS = {
    "15min": "15 minutes",
    "90min": "90 minutes",
    "h": "1 hour",
    "12h": "12 hours",
    "D": "1 day",
    "3D": "3 days",
    "B": "1 working day",
    "W": "1 week",
    "4W": "4 weeks",
    "30D": "30 days",
    "MS": "1 month",
    "ME": "1 month",
    "2MS": "2 months",
    "QE": "1 quarter",
    "YS": "1 year",
}


@pytest.mark.parametrize("frequency", STEPS)
def test_a_regular_table_is_one_step_a_row_and_is_forecast_so(frequency, by_row, tmp_path):
    times = dates(frequency, ROWS + 7)
    table = pd.DataFrame({"t": times[:ROWS].astype(str), "x": measurements()})
    series.fit(table, time="t", restarts=0).save(tmp_path / "my.model")
    model = series.SeriesModel.load(tmp_path / "my.model")
    assert f"A step of the chain is {STEPS[frequency]}" in model.summary()
    assert_allclose(model.decode(table)[SHARES], by_row[SHARES])
    assert model.forecast(table)["t"].tolist() == times[ROWS:].tolist()
    assert model.forecast(table[-1:], 1)["t"].tolist() == [times[ROWS]]


JITTER = pd.to_timedelta(np.random.default_rng(0).integers(2, size=ROWS), "D")
MONTHS = dates("MS")
SPELT = {
    "last working days": (dates("BME"), "1 month"),
    "first Mondays": (dates("WOM-1MON"), "1 month"),
    "a day late at times": (dates("W") + JITTER, "1 week"),
    "year and month": (MONTHS.strftime("%Y-%m"), "1 month"),
    "month and year": (MONTHS.strftime("%m/%Y"), "1 month"),
    "month names": (MONTHS.strftime("%B %Y"), "1 month"),
    "a spreadsheet's months": (MONTHS.strftime("%b-%y"), "1 month"),
    "six digits": (MONTHS.strftime("%Y%m").astype(int), "1 month"),
    "quarters": (dates("QS").to_period("Q"), "1 quarter"),
    "ISO weeks": (dates("W").strftime("%G-W%V"), "1 week"),
    "pandas' weeks": (dates("W").to_period("W"), "1 week"),
    "a twelve-hour clock": (dates("h").strftime("%Y/%m/%d %I:%M %p"), "1 hour"),
    "summer time": (pd.date_range("2024-10-25", periods=ROWS, freq="h", tz="CET"), "1 hour"),
    "a diary with times": (dates("D") + JITTER / 2, "1 day"),
    "years": (np.arange(1900, 1900 + ROWS), "1"),
    "every seventh day": (7 * np.arange(ROWS), "7"),
}


@pytest.mark.parametrize("form", SPELT)
def test_the_step_is_found_however_spelt_and_gaps_are_counted_in_it(form):
    times, step = SPELT[form]
    kept = np.delete(np.arange(ROWS), [5, 20, 21, 22, 90])
    rows = read(times[kept])
    assert rows.options.step == step
    assert np.diff(rows.ticks).tolist() == np.diff(kept).tolist()


def test_untidy_schedules():
    random = np.random.default_rng(0)
    any_day = read(MONTHS + pd.to_timedelta(random.integers(28, size=ROWS), "D"))
    extra_visit = read(MONTHS.insert(9, MONTHS[8] + pd.Timedelta(days=2)))
    for rows in (any_day, extra_visit):
        assert (rows.options.step, set(np.diff(rows.ticks))) == ("1 month", {1})
    assert read(dates("D")[random.random(ROWS) < 0.3]).options.step == "1 day"
    with pytest.raises(InputError, match="row 120: row 8 has the same day"):
        read(dates("D").append(dates("D")[8:9] + pd.Timedelta(hours=9)))


def test_a_step_may_be_given():
    assert set(np.diff(read(dates("W"), step="day").ticks)) == {7}
    assert set(np.diff(read(dates("QS"), step="Months").ticks)) == {3}
    assert set(np.diff(read(dates("W"), step="working-day").ticks)) == {5}
    assert set(np.diff(read(14 * np.arange(9), step=7).ticks)) == {2}
    assert set(np.diff(read(np.arange(1990, 2000), step="year").ticks)) == {1}
    for times, step, message in (
        (dates("D"), "week", "has the same week.*shorter --step"),
        (7 * np.arange(9), "week", "7 to 7 apart, so they are not weeks"),
        (dates("D"), "fortnight", "must be a whole number, or a year"),
        (dates("D"), 0, "step is 0"),
    ):
        with pytest.raises(InputError, match=message):
            read(times, step=step)


def test_the_commands_print_the_step_and_keep_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"t": dates("QS"), "x": measurements()}).to_csv("t.csv", index=False)

    def run(line):
        return CliRunner().invoke(cli, line.split()).stdout

    assert "is 1 quarter" in run("series fit t.csv --time t -o m")
    assert "is 1 month" in run("series fit t.csv --time t --step month -o m")
    assert "is 1 month" in run("info m")
    for option in ("--steps", "--days"):
        ahead = [line.split(",")[:2] for line in run(f"series forecast m t.csv {option} 2").split()]
        assert ahead == [["t", "steps_ahead"], ["2031-02-01", "1"], ["2031-03-01", "2"]]


def test_a_model_of_format_1_keeps_its_step_of_a_day(samples):
    saved = series.SeriesModel.load(Path(__file__).with_name("format-1.model"))
    table = pd.read_csv(samples / "moods.csv")[:12].assign(date=dates("MS", 12))
    ahead = saved.forecast(table, days=2)
    assert ahead["date"].astype(str).tolist() == ["2002-01-02", "2002-01-03"]
    assert ahead["days_ahead"].tolist() == [1, 2]
    numbered = table.assign(date=(table["date"] - table["date"][0]).dt.days)
    assert saved.decode(table)["p_1"].tolist() == saved.decode(numbered)["p_1"].tolist()
