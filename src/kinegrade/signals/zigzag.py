"""The rises and falls of an evenly sampled signal that may have gaps."""

from itertools import pairwise

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.signals.series import runs


def zigzag(values: Floats, size: float) -> list[tuple[int, int]]:
    """The first and last index of each rise and fall of at least `size`. They alternate within a stretch.

    Unlike peaks, they include a change that is never undone, such as a last step into standing.
    """
    found: list[tuple[int, int]] = []
    series = values.tolist()
    for run in runs(np.isfinite(values)):
        turns, rising, low, high = [], None, run.start, run.start
        for index in range(run.start, run.stop):
            low = index if series[index] < series[low] else low
            high = index if series[index] > series[high] else high
            if rising is not True and series[index] - series[low] >= size:
                turns.append(low)
                rising, high = True, index
            elif rising is not False and series[high] - series[index] >= size:
                turns.append(high)
                rising, low = False, index
        found += pairwise([*turns, high if rising else low])
    return found
