"""One hand's movement as signals on an even grid, in palm lengths, whatever the frame rate and scale."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, signal

from kinegrade.core.arrays import Bools, Floats
from kinegrade.core.motion import Motion
from kinegrade.exams.tapping.geometry import INDEX_TIP, THUMB_TIP, length, palm_length, point
from kinegrade.signals.series import resample, smooth, time_grid

RATE_HZ = 60
SMOOTH_S = 0.02  # keeps 82% of a 5 Hz tap and 97% of a 2 Hz tap
MAX_GAP_S = 0.11  # a longer gap could hide a fast tap
SIZE_WINDOW_S = 3.0  # follows a hand that nears the camera, but not the taps
SPIKE_S = 0.055  # the fastest taps, at 7 Hz, stay open for 0.07 s
SPIKE_PALMS = 0.25
SPIKE_CONTEXT_S = 0.3
JITTER_S = 0.1


@dataclass(frozen=True, eq=False)
class Trace:
    """Signals are bridged across gaps: `tracked` says where they were seen. Absent points give NaN."""

    motion: Motion
    spikes: Bools  # for each frame of the motion
    times_s: Floats
    tracked: Bools
    size: Floats  # the palm's length, in the motion's units
    wrist: Floats  # (samples, axes), in the motion's units
    index_tip: Floats  # likewise
    aperture: Floats  # from thumb tip to index tip
    index_reach: Floats  # from the wrist to the index tip
    outer_reach: Floats  # from the wrist to the ring and little fingertips
    knuckles: Floats  # (samples, axes), the line from the index knuckle to the little finger's
    jitter: Floats  # the tracker's noise, as a standard deviation


def samples(duration_s: float) -> int:
    return round(duration_s * RATE_HZ)


def frame_rate_hz(motion: Motion) -> float:
    """The rate while the hand is seen: the mean interval without the gaps, as timestamps may be uneven."""
    intervals_s = np.diff(motion.times_s)
    return float(1 / intervals_s[intervals_s < 1.9 * np.percentile(intervals_s, 60)].mean())


def trace_of(motion: Motion) -> Trace:
    """`motion` holds usable frames only."""
    grid_s = time_grid(motion.times_s, RATE_HZ)
    window = samples(SIZE_WINDOW_S)
    size = ndimage.median_filter(np.interp(grid_s, motion.times_s, palm_length(motion)), window)
    gap = length(motion, THUMB_TIP, INDEX_TIP)
    spikes = _spikes(gap / np.interp(motion.times_s, grid_s, size), frame_rate_hz(motion))
    times_s = motion.times_s[~spikes]

    def gridded(values: Floats) -> Floats:
        even = resample(times_s, values[~spikes], grid_s, np.inf)
        return smooth(even, SMOOTH_S * RATE_HZ)

    # A bone keeps its length, so quick changes in it are the tracker's.
    bone = np.nan_to_num(gridded(length(motion, "wrist", "index_finger_mcp")) / size)
    flicker = np.abs(bone - smooth(bone, JITTER_S * RATE_HZ))
    outer = (length(motion, "wrist", "ring_finger_tip") + length(motion, "wrist", "pinky_tip")) / 2
    return Trace(
        motion,
        spikes,
        grid_s,
        np.isfinite(resample(times_s, times_s, grid_s, MAX_GAP_S)),
        size,
        gridded(point(motion, "wrist")),
        gridded(point(motion, INDEX_TIP)),
        gridded(gap) / size,
        gridded(length(motion, "wrist", INDEX_TIP)) / size,
        gridded(outer) / size,
        gridded(point(motion, "pinky_mcp") - point(motion, "index_finger_mcp")) / size[:, None],
        1.48 * ndimage.median_filter(flicker, window),
    )


def _spikes(aperture: Floats, rate_hz: float) -> Bools:
    """The frames in which the fingers seem to part or meet, and return, faster than fingers can."""
    spikes = np.zeros(len(aperture), bool)
    context = max(3, round(SPIKE_CONTEXT_S * rate_hz))
    for values in (aperture, -aperture):
        _, found = signal.find_peaks(
            values,
            prominence=SPIKE_PALMS,
            width=(0, SPIKE_S * rate_hz),
            wlen=context,
            plateau_size=(1, context // 2),
        )
        for start, end in zip(found["left_ips"], found["right_ips"], strict=True):
            spikes[int(start) + 1 : int(np.ceil(end))] = True
    return spikes
