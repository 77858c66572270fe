"""Intervals that allow for several recordings of one subject."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kinegrade.core.arrays import Floats

BATCHES, RESAMPLES_PER_BATCH = 20, 500  # 10,000 in all; batches bound the memory


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def subject_bootstrap(
    statistic: Callable[[Floats], Floats], tallies: Floats, subjects: ArrayLike, seed: int = 0
) -> Estimate:
    """A statistic of the summed tallies, with its 95% percentile interval over resampled subjects.

    `tallies` has an array for each recording, such as `metrics.confusions`. `statistic` must accept a stack
    of sums. Resamples for which it is NaN are left out.
    """
    names, subject = np.unique(np.asarray(subjects), return_inverse=True)
    count = len(names)
    by_subject = np.zeros((count, *tallies.shape[1:]))
    np.add.at(by_subject, subject, tallies)
    random = np.random.default_rng(seed)
    draws = (
        random.multinomial(count, np.full(count, 1 / count), RESAMPLES_PER_BATCH) for _ in range(BATCHES)
    )
    resampled = np.concatenate([statistic(np.tensordot(drawn, by_subject, axes=1)) for drawn in draws])
    defined = resampled[np.isfinite(resampled)]
    low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (np.nan, np.nan)
    return Estimate(float(statistic(by_subject.sum(axis=0))), float(low), float(high))
