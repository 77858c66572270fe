"""Change within subjects, and the measurement error that it must exceed."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from kinegrade.core.arrays import Bools, Floats, Ints
from kinegrade.stats.intervals import Estimate

Z_95 = float(special.ndtri(0.975))
ROUNDING = 1e-9  # a spread this small, as a share of the values, is only floating-point error


class MeanChange(NamedTuple):
    estimate: Estimate
    sd: float  # of the changes
    p: float


def mean_change(changes: Floats) -> MeanChange:
    """The mean of one change a subject, with its 95% t interval and the two-sided paired t test.

    Identical changes, common among grades, have no spread. They get no interval, and the sign test.
    """
    count, mean = len(changes), float(changes.mean())
    if count < 2:
        return MeanChange(Estimate(mean, math.nan, math.nan), math.nan, math.nan)
    sd = float(changes.std(ddof=1))
    if sd <= ROUNDING * abs(mean):
        return MeanChange(Estimate(mean, math.nan, math.nan), 0.0, 2 * 0.5**count if mean else 1.0)
    error = sd / math.sqrt(count)
    reach = error * float(special.stdtrit(count - 1, 0.975))
    p = 2 * float(special.stdtr(count - 1, -abs(mean) / error))
    return MeanChange(Estimate(mean, mean - reach, mean + reach), sd, p)


def holm(p_values: Floats) -> Floats:
    """Holm's adjustment, which bounds the chance of any false finding among the tests. NaN is no test."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


class MeasurementError(NamedTuple):
    sem: float  # the standard error of measurement: the standard deviation among repeats
    repeats: int  # recordings beyond the first of each set, which are its degrees of freedom

    @property
    def smallest_detectable_change(self) -> float:
        """What error alone exceeds one time in twenty, between two single recordings."""
        return Z_95 * math.sqrt(2) * self.sem

    def is_exceeded(self, changes: Floats, counts_before: Ints, counts_after: Ints) -> Bools:
        """For each change between means of that many recordings."""
        return np.abs(changes) > Z_95 * self.sem * np.sqrt(1 / counts_before + 1 / counts_after)


def measurement_error(values: Floats, sets: Ints) -> MeasurementError | None:
    """From sets of repeats numbered from 0. None without repeats, or if they all agree exactly."""
    counts = np.bincount(sets)
    residuals = values - (np.bincount(sets, values) / counts)[sets]
    repeats = len(values) - len(counts)
    if np.abs(residuals).max() <= ROUNDING * np.abs(values).max():
        return None
    return MeasurementError(math.sqrt(residuals @ residuals / repeats), repeats)
