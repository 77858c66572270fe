"""Intervals that allow for several recordings of one subject."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kinegrade.core.arrays import Floats

RESAMPLES = 10_000
BATCH_CELLS = 500_000  # resamples times recordings at one time, which bounds the memory
MAX_BATCH = 1_000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def batch_sizes(recordings: int) -> Iterator[int]:
    """Numbers that add up to RESAMPLES."""
    size = min(max(BATCH_CELLS // recordings, 1), MAX_BATCH)
    return (min(size, RESAMPLES - done) for done in range(0, RESAMPLES, size))


def bootstrap(
    statistics: Callable[[Floats], Mapping[str, Floats]], subjects: ArrayLike, seed: int = 0
) -> dict[str, Estimate]:
    """Each statistic, with its 95% percentile interval over resampled subjects.

    `statistics` takes (resamples, recordings), how often each recording was drawn, and gives a value for each
    resample. Those that are NaN are left out. One subject gives no interval.
    """
    names, subject = np.unique(np.asarray(subjects), return_inverse=True)
    count, random = len(names), np.random.default_rng(seed)
    batches = []
    for size in batch_sizes(len(subject)):
        drawn = random.integers(count, size=(size, count)) * size + np.arange(size)[:, None]
        times_drawn = np.bincount(drawn.ravel(), minlength=count * size).reshape(count, size)
        batches.append(statistics(times_drawn.astype(float)[subject].T))  # sparse products like this layout
    estimates = {}
    for name, (value,) in statistics(np.ones((1, len(subject)))).items():
        resampled = np.concatenate([batch[name] for batch in batches])
        defined = resampled[np.isfinite(resampled)]
        low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) and count > 1 else (np.nan, np.nan)
        # Resampling inflates some statistics, such as calibration error, so far that they would fall outside.
        estimates[name] = Estimate(
            float(value), float(np.minimum(low, value)), float(np.maximum(high, value))
        )
    return estimates
