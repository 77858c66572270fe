"""Ratings made by hand or by simulation."""

import numpy as np
import pandas as pd

from kinegrade.core.ratings import Ratings
from kinegrade.core.scale import UPDRS
from kinegrade.raters.panel import panels


def ratings_of(rows, scale=UPDRS):
    """From (recording, rater, grade) rows, or a data frame that may also have items and conditions."""
    table = (
        rows
        if isinstance(rows, pd.DataFrame)
        else pd.DataFrame(rows, columns=["recording", "rater", "grade"])
    )
    table = pd.DataFrame({"item": "grade", "condition": ""} | dict(table.items()))
    ids = table[["recording", "rater", "item", "condition"]].astype(str).astype("category")
    return Ratings(ids.assign(grade=table["grade"].astype(int)), scale)


def rows_of(grid):
    """From a row a recording and a column a rater, with NaN for no rating."""
    cells = np.ndenumerate(np.array(grid, float))
    return [(f"r{row:05}", f"j{column:03}", int(grade)) for (row, column), grade in cells if grade == grade]


def panel_of(grid, scale=UPDRS):
    return next(panels(ratings_of(rows_of(grid), scale)))


def drawn(confusions, recordings, shares=(0.2,) * 5, seed=0):
    """The truth, and a grid of grades from raters with these (true, given) matrices."""
    random = np.random.default_rng(seed)
    truth = random.choice(5, recordings, p=shares)
    below = np.cumsum(confusions, axis=-1)[:, truth]
    return truth, (random.random((*below.shape[:2], 1)) > below).sum(axis=-1).T


def blurred(noise, bias=0):
    """A rater who sees the truth plus this bias, through noise of about this many grades."""
    weights = np.exp(-0.5 * ((np.arange(5) - np.arange(5)[:, None] - bias) / noise) ** 2)
    return weights / weights.sum(axis=1, keepdims=True)
