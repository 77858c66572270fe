"""The rhythmic movements of a hand exam that are not finger tapping."""

import numpy as np
from scipy import ndimage

from kinegrade.core.arrays import Bools, Floats, Ints
from kinegrade.exams.tapping.taps import NEAR_CONTACT_PALMS, between
from kinegrade.exams.tapping.trace import Trace, samples
from kinegrade.signals.peaks import find_peaks
from kinegrade.signals.series import smooth

MIN_CYCLES = 3
SLOWEST_CYCLE_S = 3.0
FIST_PALMS = 1.1  # in a fist the fingertips are no further from the wrist than the knuckles are
FIST_SWING_PALMS = 0.3
TOGETHER = 0.5  # the outer fingers move with the index finger if they cover this share of its swing
TURN_SWING_PALMS = 0.6  # the knuckles span about 0.7 palms, so this is a turn of 50 degrees or more
TREMOR_CYCLE_S = 0.29  # 3.5 Hz
TREMOR_CYCLES = 10
TREMOR_SWING_PALMS = 0.06
TREMOR_JITTERS = 2.0
TREMOR_IRREGULARITY = 0.2  # of the cycle times. Noise is as quick as tremor, but less even


def hand_opening(trace: Trace) -> list[slice]:
    """All fingers curl together: into the palm, or without the thumb meeting the index finger."""
    reaches = trace.outer_reach, trace.index_reach
    curls = find_peaks(-trace.outer_reach, FIST_SWING_PALMS)
    outer, index = (
        (ndimage.maximum_filter1d(np.nan_to_num(reach), samples(SLOWEST_CYCLE_S)) - reach)[curls]
        for reach in reaches
    )
    fist = np.maximum(*reaches)[curls] < FIST_PALMS
    apart = ndimage.minimum_filter1d(trace.aperture, samples(SLOWEST_CYCLE_S))[curls] > NEAR_CONTACT_PALMS
    spans = _spans(curls[(outer > TOGETHER * index) & (fist | apart)], SLOWEST_CYCLE_S, MIN_CYCLES)
    return [span for span in spans if all(_sustained(reach[span], FIST_SWING_PALMS) for reach in reaches)]


def turning(trace: Trace) -> list[slice]:
    """The line of the knuckles swings to and fro throughout, and not just in a tracker's brief flips."""
    swing = _main_swing(trace.knuckles)
    spans = _spans(find_peaks(swing, TURN_SWING_PALMS), SLOWEST_CYCLE_S, MIN_CYCLES)
    return [span for span in spans if _sustained(swing[span], TURN_SWING_PALMS)]


def tremor(trace: Trace, idle: Bools) -> list[slice]:
    """A fingertip shakes, quickly and evenly, while the hand does nothing else."""
    spans: list[slice] = []
    noise = np.maximum(TREMOR_SWING_PALMS, TREMOR_JITTERS * trace.jitter)
    for tip in trace.tips:
        quick = (tip - smooth(tip, samples(TREMOR_CYCLE_S / 2))) / (trace.size * noise)[:, None]
        swing = _main_swing(np.where((idle & trace.tracked)[:, None], quick, np.nan))
        beats = find_peaks(swing, 1.0)
        found = [span for span in _spans(beats, TREMOR_CYCLE_S, TREMOR_CYCLES) if _even(beats, span)]
        spans = max(spans, found, key=_total)
    return spans


def _sustained(values: Floats, swing: float) -> bool:
    """The middle half of a wave's values spans 70% of its swing, or less if it rests at one end."""
    return bool(np.ptp(np.nanpercentile(values, [25, 75])) > swing / 2)


def _even(beats: Ints, span: slice) -> bool:
    cycles = np.diff(beats[slice(*np.searchsorted(beats, [span.start, span.stop]))])
    return bool(cycles.std() < TREMOR_IRREGULARITY * cycles.mean())


def _total(spans: list[slice]) -> int:
    return sum(span.stop - span.start for span in spans)


def _spans(beats: Ints, slowest_s: float, cycles: int) -> list[slice]:
    """The runs of at least so many beats, with the rest of the first and the last cycle."""
    spans = []
    for run in np.split(beats, np.flatnonzero(np.diff(beats) > samples(slowest_s)) + 1):
        if len(run) >= cycles:
            margin = 0.7 * np.median(np.diff(run))
            spans.append(between(max(0, run[0] - margin), run[-1] + margin))
    return spans


def _main_swing(path: Floats) -> Floats:
    """A path's swing about its course, along the direction in which it swings most."""
    swing = np.nan_to_num(path - smooth(path, samples(1.0)))
    along = swing @ np.linalg.eigh(swing.T @ swing)[1][:, -1]
    return along if (along**3).sum() >= 0 else -along  # so that a mirror image gives the same
