"""Agreement among any number of raters. A statistic that is undefined is NaN.

`counts` is (recordings, grades): how many raters gave each grade. Recordings with one rater say nothing
about agreement and are left out.
"""

from typing import Literal

import numpy as np
from scipy.special import fdtri

from kinegrade.core.arrays import Floats
from kinegrade.stats.intervals import Estimate
from kinegrade.stats.metrics import mean_of_defined, ratio

UNDEFINED = Estimate(np.nan, np.nan, np.nan)


def pair_agreement(counts: Floats) -> float:
    """The chance that two of a recording's raters give the same grade, averaged over recordings."""
    counts, raters = _paired(counts)
    return float(mean_of_defined((counts * (counts - 1)).sum(axis=1) / (raters * (raters - 1))))


def fleiss_kappa(counts: Floats) -> float:
    """Where the number of raters varies, each recording still counts once."""
    counts, raters = _paired(counts)
    chance = (mean_of_defined(counts.T / raters) ** 2).sum()
    return float(ratio(pair_agreement(counts) - chance, 1 - chance))


def krippendorff_alpha(
    counts: Floats, grades: Floats, level: Literal["nominal", "ordinal", "interval"] = "ordinal"
) -> float:
    counts, raters = _paired(counts)
    totals = counts.sum(axis=0)
    places = totals.cumsum() - totals / 2 if level == "ordinal" else grades  # mid-ranks
    cost = 1 - np.eye(len(grades)) if level == "nominal" else (places[:, None] - places) ** 2
    coincidences = (counts / (raters[:, None] - 1)).T @ counts
    return float(1 - ratio((totals.sum() - 1) * (coincidences * cost).sum(), totals @ cost @ totals))


def one_way_icc(counts: Floats, grades: Floats) -> tuple[Estimate, Estimate]:
    """ICC(1,1) and ICC(1,k), for which each recording may have raters of its own, in any number."""
    counts, raters = _paired(counts)
    recordings, total = len(raters), raters.sum()
    if recordings < 2:
        return UNDEFINED, UNDEFINED
    means = counts @ grades / raters
    between = raters @ (means - raters @ means / total) ** 2 / (recordings - 1)
    within = (counts * (grades - means[:, None]) ** 2).sum() / (float(total - recordings))
    usual_raters = (total - raters @ raters / total) / (recordings - 1)
    return _icc(between, within, usual_raters, recordings - 1, float(total - recordings))


def two_way_icc(grid: Floats) -> tuple[Estimate, Estimate, Estimate, Estimate]:
    """ICC(2,1), ICC(2,k), ICC(3,1) and ICC(3,k) of a full (recordings, raters) grid of grades."""
    recordings, raters = grid.shape
    if min(grid.shape) < 2:
        return UNDEFINED, UNDEFINED, UNDEFINED, UNDEFINED
    rows, columns = grid.mean(axis=1), grid.mean(axis=0)
    freedom = (recordings - 1) * (raters - 1)
    between, by_rater = raters * rows.var(ddof=1), recordings * columns.var(ddof=1)
    error = ((grid - rows[:, None] - columns + grid.mean()) ** 2).sum() / freedom
    bias = raters * (by_rater - error) / recordings
    # Absolute agreement has a mixed error term, whose degrees of freedom are Satterthwaite's.
    value = ratio(between - error, between + (raters - 1) * error + bias)
    of_raters = raters * value * by_rater
    of_error = (recordings * (1 + (raters - 1) * value) - raters * value) * error
    mixed = ratio((of_raters + of_error) ** 2, of_raters**2 / (raters - 1) + of_error**2 / freedom)
    return (
        *_icc(between, error, raters, recordings - 1, float(np.nan_to_num(mixed, nan=freedom)), bias),
        *_icc(between, error, raters, recordings - 1, freedom),
    )


def _icc(
    between: float, error: float, raters: float, between_freedom: float, error_freedom: float, bias: float = 0
) -> tuple[Estimate, Estimate]:
    """For one rater and for their mean, from mean squares, with 95% limits from the F distribution."""
    if between + error < 1e-12:  # the recordings do not differ, and only rounding is left
        return UNDEFINED, UNDEFINED
    limits = between / np.r_[1, fdtri(between_freedom, max(error_freedom, 1), [0.975, 0.025])]
    single = ratio(limits - error, limits + (raters - 1) * error + bias)
    mean = ratio(limits - error, (limits + bias / raters).round(12))
    return Estimate(*single.tolist()), Estimate(*mean.tolist())


def _paired(counts: Floats) -> tuple[Floats, Floats]:
    raters = counts.sum(axis=1)
    return counts[raters > 1], raters[raters > 1]
