"""Writes moods.csv, a synthetic table drawn from a known HMM: python corpora/moods.py"""

from pathlib import Path

import numpy as np
import pandas as pd

from postagger.hmm import HMM, Categorical, GaussianMixture, Poisson, Product

PEOPLE, DAYS = 8, 70
MOODS = HMM(
    [0.3, 0.4, 0.3],
    [[0.85, 0.13, 0.02], [0.08, 0.84, 0.08], [0.02, 0.13, 0.85]],
    Product(
        [
            GaussianMixture(  # hours of sleep, and stress
                weights=np.ones((3, 1)),
                means=[[[5.8, 6.5]], [[7.0, 4.5]], [[8.0, 2.8]]],
                covariances=[[[[0.7, -0.4], [-0.4, 1.6]]]] * 3,
            ),
            Poisson([3, 6, 9]),  # messages sent
            Categorical([[0.7, 0.2, 0.1], [0.3, 0.5, 0.2], [0.15, 0.35, 0.5]]),
        ]
    ),
)


def person(number: int) -> pd.DataFrame:
    random = np.random.default_rng(number)
    values, moods = MOODS.sample(DAYS, random)
    cells = pd.DataFrame(
        {
            "sleep": values[:, 0].round(1),
            "stress": values[:, 1].round().clip(1, 10).astype(int),
            "messages": values[:, 2].astype(int),
            "place": np.array(["home", "work", "outdoors"])[values[:, 3].astype(int)],
            "mood": moods + 1,
        }
    ).convert_dtypes()
    cells = cells.mask(random.random(cells.shape) < [0.1, 0.1, 0.05, 0.05, 0.2])
    cells.insert(0, "date", pd.date_range("2024-03-01", periods=DAYS))
    cells.insert(0, "person", f"{number:03}")
    return cells[random.random(DAYS) > 0.15]


if __name__ == "__main__":
    table = pd.concat(map(person, range(1, PEOPLE + 1)))
    table.to_csv(Path(__file__).with_suffix(".csv"), index=False, lineterminator="\n")
