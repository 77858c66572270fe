"""The starter model's four inputs, by the definitions of the table that it was fitted on.

Islam et al. 2023, github.com/ROC-HCI/finger-tapping-severity.
"""

from typing import NamedTuple

import numpy as np
import scipy

from kinegrade.core.arrays import Floats, Ints
from kinegrade.exams.tapping.geometry import wrist_angle_deg
from kinegrade.exams.tapping.spells import Spell
from kinegrade.signals.series import resample, time_grid

RATE_HZ = 30
MAX_GAP_S = 0.148  # a gap of 0.15 s is untracked
MAX_LOST_S = 0.3  # in one period
PEAK_DISTANCE = 4  # samples
CLOSED_DEG = 10
MIN_PEAKS = 5


class Park(NamedTuple):
    times_s: Floats
    angle_deg: Floats
    peak_count: int
    offset_deg: float  # taken off the angle, where the rule as it stands finds too few peaks
    measures: dict[str, float]


def park_of(bout: Spell) -> Park:
    times_s, angle_deg = _angle(bout)
    peaks, offset_deg = park_peaks(angle_deg), 0.0
    enough = len(bout.taps) >= MIN_PEAKS  # in fewer taps, five peaks would be noise
    if enough and len(peaks) < MIN_PEAKS:
        offset_deg = _unclosed_deg(bout, times_s, angle_deg)
        peaks = park_peaks(angle_deg - offset_deg)
    measures = park_measures(angle_deg - offset_deg, peaks) if enough else {}
    return Park(times_s, angle_deg, len(peaks), offset_deg, measures)


def _angle(bout: Spell) -> tuple[Floats, Floats]:
    """Times and the unsmoothed angle at the wrist, without spikes, on a grid that starts on a frame."""
    trace, times_s = bout.trace, bout.motion.times_s
    first = np.searchsorted(trace.motion.times_s, times_s[0])
    kept = ~trace.spikes[first : first + len(times_s)]
    angle_deg = np.interp(times_s, times_s[kept], wrist_angle_deg(bout.motion)[kept])
    grid_s = time_grid(times_s, RATE_HZ)
    return grid_s, resample(times_s, angle_deg, grid_s, MAX_GAP_S)


def park_peaks(angle_deg: Floats) -> Ints:
    """The peaks at least half as high as the usual ones, and before which the fingers closed."""
    peaks = scipy.signal.find_peaks(angle_deg, distance=PEAK_DISTANCE)[0]
    middle = peaks[len(peaks) // 4 : 3 * len(peaks) // 4]
    if not len(middle):
        return middle
    floor_deg = np.floor(np.percentile(angle_deg[middle], 80) / 2)
    peaks = scipy.signal.find_peaks(angle_deg, height=floor_deg, distance=PEAK_DISTANCE)[0]
    dips_deg = np.fmin.reduceat(angle_deg, peaks)[:-1]
    return peaks[np.concatenate([[True], dips_deg < CLOSED_DEG])]


def _unclosed_deg(bout: Spell, times_s: Floats, angle_deg: Floats) -> float:
    """What to take off the angle so that this hand's usual narrowest counts as closed, at half the limit.

    The rule finds no peaks where the fingertips stay apart, or seem to from the camera's side.
    """
    closings = np.searchsorted(times_s, [bout.trace.time_s(tap.peak) for tap in bout.taps])
    dips_deg = np.fmin.reduceat(angle_deg, closings.clip(max=len(times_s) - 1))
    return max(0.0, float(np.median(np.nan_to_num(dips_deg))) - CLOSED_DEG / 2)


def park_measures(angle_deg: Floats, peaks: Ints) -> dict[str, float]:
    """Empty under five peaks. A period in which the hand was lost is left out."""
    if len(peaks) < MIN_PEAKS:
        return {}
    trimmed = peaks[1:-1]
    lost_s = np.add.reduceat(np.isnan(angle_deg), trimmed, dtype=float)[:-1] / RATE_HZ
    periods_s = np.diff(trimmed)[lost_s <= MAX_LOST_S] / RATE_HZ
    if len(periods_s) < 2:
        return {}
    heights_deg = angle_deg[trimmed]
    return {
        "park_amplitude_deg": float(np.median(heights_deg)),
        "park_amplitude_cv": float(heights_deg.std() / heights_deg.mean()),
        "park_period_s": float(np.median(periods_s)),
        "park_period_cv": float(periods_s.std() / periods_s.mean()),
    }
