"""How far each measure moves any method's answer, in log odds of a worse grade."""

from collections.abc import Callable

import numpy as np

from kinegrade.core.arrays import Floats

Predict = Callable[[Floats], Floats]  # from rows of measures to probabilities
BLOCK_ROWS = 500  # bounds the memory where there are thousands of features


def pushes(predict: Predict, values: Floats, typical: Floats) -> Floats:
    """What each of one recording's measures does, against a typical value.

    It is the mean of giving that one value to the typical recording and of taking it from this one. For
    ordinal logistic regression, both are the weight times the difference. A missing value pushes by 0.
    """
    typical = np.where(np.isnan(values), np.nan, typical)
    return (changes(predict, typical, values) - changes(predict, values, typical)) / 2


def changes(predict: Predict, base: Floats, other: Floats) -> Floats:
    """The change in log odds as each measure in turn goes from `base` to `other`."""
    columns = np.arange(len(base))
    blocks = np.array_split(np.arange(-1, len(base)), len(base) // BLOCK_ROWS + 1)
    log_odds = np.concatenate(
        [_log_odds(predict(np.where(block[:, None] == columns, other, base))) for block in blocks]
    )
    return log_odds[1:] - log_odds[0]


def _log_odds(probabilities: Floats) -> Floats:
    """Of a worse grade, averaged over the borders that have some probability on both sides."""
    better, worse = probabilities.cumsum(axis=1)[:, :-1], probabilities[:, ::-1].cumsum(axis=1)[:, -2::-1]
    open_borders = ((better > 0) & (worse > 0)).any(axis=0)
    log_odds = np.log(worse.clip(1e-15)) - np.log(better.clip(1e-15))
    return log_odds[:, open_borders].sum(axis=1) / max(1, open_borders.sum())
