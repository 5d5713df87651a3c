import numpy as np
import pandas as pd
import pytest

from postagger import series

COLUMNS = {"subject": "who", "time": "day", "label": "mood"}


def diary(seed, share, features):
    """Twenty people's hundred days. Beside the mood runs a season, which no label shows."""
    random = np.random.default_rng(seed)
    moods, seasons = (random.random((2, 2000)) < [[0.2], [0.03]]).cumsum(axis=1) % 2
    values = np.array(features(moods, seasons))
    table = pd.DataFrame((values + random.normal(size=values.shape)).T).add_prefix("x")
    table = table.assign(who=np.arange(2000) // 100, day=np.arange(2000) % 100)
    return table.assign(mood=np.where(random.random(2000) < share, moods, np.nan)), moods


def seasonal(moods, seasons):
    return [1.5 * moods, 12 * seasons + 3 * moods]


def accuracy(model, table, moods):
    return np.mean(model.decode(table)["state"] == moods)


@pytest.mark.parametrize("seed", range(3))
def test_unlabelled_rows_do_not_take_over_the_states(seed):
    table, unseen = diary(seed, 0.05, seasonal)[0], diary(9, 0, seasonal)
    deleted = series.fit(table.dropna(), **COLUMNS)
    floor = accuracy(deleted, *unseen) - 0.02
    assert accuracy(series.fit(table, **COLUMNS), *unseen) > floor
    assert accuracy(series.fit(table, init=deleted), *unseen) > floor
    assert accuracy(series.fit(table, unlabelled_weight=1, **COLUMNS), *unseen) < floor - 0.1


def test_unlabelled_rows_help_where_the_states_explain_them(tmp_path):
    def plain(moods, seasons):
        return [0.8 * moods] * 8

    table, unseen = diary(0, 0.02, plain)[0], diary(9, 0, plain)
    series.fit(table, **COLUMNS).save(tmp_path / "my.model")
    model = series.SeriesModel.load(tmp_path / "my.model")
    assert "It gave unlabelled rows a weight of 1" in model.summary()
    assert accuracy(model, *unseen) > accuracy(series.fit(table.dropna(), **COLUMNS), *unseen) + 0.1


@pytest.mark.parametrize("labels", [{0: 0}, {0: 0, 50: 1}, {0: 0, 1: 0, 50: 1}])
def test_the_fewest_labels_give_a_model(labels):
    table = diary(0, 0, seasonal)[0][:200].assign(mood=pd.Series(labels))
    assert series.fit(table, **COLUMNS).states == sorted(set(map(str, labels.values())))
