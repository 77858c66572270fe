"""Small made-up cohorts, as tables and as datasets."""

import numpy as np
import pandas as pd

from kinegrade.core.dataset import Dataset, Input
from kinegrade.core.scale import UPDRS


def tables(subjects=40, repeats=2, signal=2.0, seed=0):
    """Grades 0 to 3 on the scale of 0 to 4, one telling measure, two idle ones and three raters."""
    random = np.random.default_rng(seed)
    subject = np.arange(subjects).repeat(repeats)
    count, grade = len(subject), subject % 4
    recording = [f"r{each}" for each in range(count)]
    cohort = pd.DataFrame(
        {
            "recording": recording,
            "subject": [f"s{each}" for each in subject],
            "grade": grade,
            "site": np.array(["north", "south", "west"])[subject % 3],
            "age": random.integers(40, 80, subjects)[subject],
        }
    )
    features = pd.DataFrame(random.normal(size=(count, 3)), columns=["a", "b", "c"])
    features = features.assign(a=features["a"] + signal * grade, recording=recording)
    ratings = pd.concat(
        pd.DataFrame({"recording": recording, "rater": rater, "grade": (grade + slip).clip(0, 4)})
        for rater, slip in zip("xyz", random.choice([-1, 0, 0, 0, 1], (3, count)), strict=True)
    )
    return {"cohort": cohort, "features": features, "ratings": ratings}


def written(folder, tables):
    """The options of `evaluate` for these tables."""
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return {"scale": "updrs"} | {name: folder / f"{name}.csv" for name in tables}


def dataset(values, grades, subjects, ratings=None, **columns):
    values = np.asarray(values, float).reshape(len(grades), -1)
    cohort = pd.DataFrame({"recording": range(len(grades)), "subject": subjects, **columns}).astype(str)
    inputs = tuple(Input(f"m{each}", f"m{each}") for each in range(values.shape[1]))
    raters = () if ratings is None else tuple("abcdef"[: len(ratings[0])])
    ratings = None if ratings is None else np.array(ratings, float)
    return Dataset(UPDRS, None, inputs, values, np.array(grades), cohort, ratings, raters)
