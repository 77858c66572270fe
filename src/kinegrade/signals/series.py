"""Series on an even time grid, in which missing is NaN. Time is the first axis."""

import numpy as np
from scipy import ndimage

from kinegrade.core.arrays import Bools, Floats


def time_grid(times_s: Floats, rate_hz: float) -> Floats:
    """Even times from the first to the last of `times_s`."""
    count = int((times_s[-1] - times_s[0]) * rate_hz + 1e-2) + 1
    return times_s[0] + np.arange(count) / rate_hz


def resample(times_s: Floats, values: Floats, grid_s: Floats, max_gap_s: float) -> Floats:
    """Interpolate linearly onto `grid_s`, leaving NaN inside gaps longer than `max_gap_s`."""
    columns = values.reshape(len(values), -1)
    result = np.full((len(grid_s), columns.shape[1]), np.nan)
    slack_s = 1e-3  # timestamps are often rounded
    for index, column in enumerate(columns.T):
        known = np.isfinite(column)
        if not known.any():
            continue
        known_s = np.concatenate([[-np.inf], times_s[known], [np.inf]])
        before_s = known_s[np.searchsorted(known_s, grid_s + slack_s, "right") - 1]
        after_s = known_s[np.searchsorted(known_s, grid_s - slack_s)]
        bridged = after_s - before_s <= max_gap_s + slack_s
        result[bridged, index] = np.interp(grid_s[bridged], times_s[known], column[known])
    return result.reshape(len(grid_s), *values.shape[1:])


def runs(mask: Bools) -> list[slice]:
    """The unbroken stretches in which `mask` holds."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [slice(int(start), int(stop)) for start, stop in edges.reshape(-1, 2)]


def smooth(values: Floats, sigma_frames: float) -> Floats:
    """A Gaussian filter that ignores missing samples and leaves them missing."""
    known = np.isfinite(values)
    total = ndimage.gaussian_filter1d(np.where(known, values, 0.0), sigma_frames, axis=0, mode="nearest")
    weight = ndimage.gaussian_filter1d(known.astype(float), sigma_frames, axis=0, mode="nearest")
    return np.divide(total, weight, out=np.full(values.shape, np.nan), where=known)


def running_median(values: Floats, window_frames: int) -> Floats:
    """A centred median filter over each unbroken stretch."""
    columns = values.reshape(len(values), -1)
    result = np.full(columns.shape, np.nan)
    for index, column in enumerate(columns.T):
        for run in runs(np.isfinite(column)):
            result[run, index] = ndimage.median_filter(column[run], window_frames, mode="nearest")
    return result.reshape(values.shape)
