"""Tests whose unit is the subject, since one person's recordings are not independent.

A p-value that cannot be had is NaN.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from kinegrade.core.arrays import Floats, Ints
from kinegrade.stats.intervals import RESAMPLES, Estimate, batch_sizes
from kinegrade.stats.paired import ROUNDING

# In cross-validation each of two subjects helps to grade the other, so their chance likeness counts twice.
# That doubles the variance of a score under no signal, and shuffling finished predictions would miss it.
CROSS_VALIDATION_SPREAD = math.sqrt(2)
MAX_EXACT = 200


class Slope(NamedTuple):
    estimate: Estimate
    p: float


def subject_means(values: Floats | Ints, subjects: ArrayLike) -> Floats:
    subject = np.unique(np.asarray(subjects), return_inverse=True)[1]
    return np.bincount(subject, values) / np.bincount(subject)


def chance_p(true: Ints, given: Ints, subjects: ArrayLike, *, cross_validated: bool, seed: int = 0) -> float:
    """One-sided: how often balanced accuracy is as high when subjects swap their predictions.

    The null is centred on what swapped predictions score. Cross-validation scores a little below that when
    there is no signal, which errs toward a larger p.
    """
    _, grade, counts = np.unique(true, return_inverse=True, return_counts=True)
    if len(counts) < 2:
        return math.nan
    weights = 1 / (len(counts) * counts[grade])
    null = np.concatenate([(given[rows] == true) @ weights for rows in swapped_rows(subjects, seed)])
    if cross_validated:
        null = null.mean() + CROSS_VALIDATION_SPREAD * (null - null.mean())
    as_high = null >= (given == true) @ weights - 1e-12
    return float(as_high.sum() + 1) / (RESAMPLES + 1)


def swapped_rows(subjects: ArrayLike, seed: int = 0) -> Iterator[Ints]:
    """Batches of (permutations, recordings): the row that stands in for each when whole subjects swap.

    Subjects swap with those who have a like number of recordings (1, 2, 3 to 4, 5 to 8 and so on),
    and a partner with fewer recordings lends them round again.
    """
    _, subject, sizes = np.unique(np.asarray(subjects), return_inverse=True, return_counts=True)
    by_subject, starts = np.argsort(subject, kind="stable"), sizes.cumsum() - sizes
    place = np.argsort(by_subject) - starts[subject]  # of each recording among its subject's
    band = np.ceil(np.log2(sizes))
    bands = [np.flatnonzero(band == each) for each in np.unique(band)]
    random = np.random.default_rng(seed)
    for size in batch_sizes(len(subject)):
        partners = np.empty((size, len(sizes)), dtype=int)
        for members in bands:
            partners[:, members] = random.permuted(np.tile(members, (size, 1)), axis=1)
        partner = partners[:, subject]
        yield by_subject[starts[partner] + place % sizes[partner]]


def wilcoxon_p(differences: Floats) -> float:
    """The two-sided signed-rank test. Zeros are dropped, and ties share their ranks.

    It is exact with ties too, which errors in whole grades are full of, up to MAX_EXACT differences.
    """
    differences = differences.round(9)  # thirds that differ by rounding are ties
    differences = differences[differences != 0]
    _, size, ties = np.unique(np.abs(differences), return_inverse=True, return_counts=True)
    doubled_ranks = (2 * ties.cumsum() - ties + 1)[size]  # whole numbers
    total, smaller = doubled_ranks.sum(), min(doubled_ranks[sign * differences > 0].sum() for sign in (1, -1))
    if len(differences) > MAX_EXACT:
        return float(2 * special.ndtr((2 * smaller - total) / np.linalg.norm(doubled_ranks)))
    chances = np.eye(1, total + 1)[0]  # of each sum, when each rank counts on the toss of a coin
    for rank in doubled_ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    return min(2 * float(chances[: smaller + 1].sum()), 1.0)


def anova_p(values: Floats, groups: ArrayLike) -> float:
    """One-way: whether the groups differ in their means."""
    names, group = np.unique(np.asarray(groups), return_inverse=True)
    between_df, within_df = len(names) - 1, len(values) - len(names)
    if between_df < 1 or within_df < 1 or np.ptp(values) <= ROUNDING * np.abs(values).max():
        return math.nan
    fitted = subject_means(values, group)[group]
    between, within = ((fitted - values.mean()) ** 2).sum(), ((values - fitted) ** 2).sum()
    return float(special.betainc(within_df / 2, between_df / 2, within / (within + between)))


def adjusted_slope(outcome: Floats, covariate: Floats, adjustment: Floats) -> Slope:
    """The covariate's coefficient in a linear model that also holds `adjustment`, with its t-test."""
    base = np.c_[np.ones(len(outcome)), adjustment]
    both = np.c_[outcome, covariate]
    coefficients, _, rank, _ = np.linalg.lstsq(base, both)
    left = both - base @ coefficients  # what the adjustment does not explain
    unexplained = np.linalg.norm(left, axis=0) > ROUNDING * np.linalg.norm(both, axis=0)
    if (df := len(outcome) - rank - 1) < 1 or not unexplained.all():
        return Slope(Estimate(math.nan, math.nan, math.nan), math.nan)
    y, x = left.T
    slope = float(x @ y / (x @ x))
    residual = float(((y - slope * x) ** 2).sum())
    margin = float(special.stdtrit(df, 0.975)) * math.sqrt(residual / df / (x @ x))
    p = float(special.betainc(df / 2, 0.5, min(residual / (y @ y), 1)))
    return Slope(Estimate(slope, slope - margin, slope + margin), p)
