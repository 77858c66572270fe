"""Peaks of an evenly sampled signal that may have gaps."""

import numpy as np
import scipy  # loads scipy.signal, which is slow, only when it is used

from kinegrade.core.arrays import Floats, Ints
from kinegrade.signals.series import runs


def find_peaks(values: Floats, prominence: float, min_distance_frames: float = 1) -> Ints:
    """Indices of the peaks. The edge of a gap is never one."""
    found = [
        run.start
        + scipy.signal.find_peaks(values[run], prominence=prominence, distance=min_distance_frames)[0]
        for run in runs(np.isfinite(values))
    ]
    return np.concatenate([np.empty(0, int), *found])


def peak_times_s(grid_s: Floats, values: Floats, peaks: Ints) -> Floats:
    """The times of the peaks, refined between samples by a parabola through each and its neighbours."""
    before, top, after = values[peaks - 1], values[peaks], values[peaks + 1]
    curvature = before - 2 * top + after
    shift = np.divide(before - after, 2 * curvature, out=np.zeros(len(peaks)), where=curvature < 0)
    return np.interp(peaks + np.clip(shift, -0.5, 0.5), np.arange(len(grid_s)), grid_s)
