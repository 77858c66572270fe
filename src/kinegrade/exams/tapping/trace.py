"""One hand's movement as signals on an even grid, in palm lengths, whatever the frame rate and scale."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from kinegrade.core.arrays import Bools, Floats
from kinegrade.core.motion import Motion
from kinegrade.exams.tapping.geometry import INDEX_TIP, THUMB_TIP, length, palm_length, point
from kinegrade.exams.tapping.spikes import find_spikes
from kinegrade.signals.series import resample, smooth, time_grid

RATE_HZ = 60
SMOOTH_S = 0.021  # keeps 80% of a 5 Hz tap and 97% of a 2 Hz tap
MAX_GAP_S = 0.11  # a longer gap could hide a fast tap
SIZE_WINDOW_S = 3.0  # follows a hand that nears the camera, but not the taps
JITTER_S = 0.1
MAX_JITTER_PALMS = 0.07  # noise would then pass for taps of 4 cm
MAX_SPIKE_SHARE = 0.125  # at 30 frames a second, a spike for every tap


@dataclass(frozen=True, eq=False)
class Trace:
    """Signals are bridged across gaps: `tracked` says where they were seen. Absent points give NaN."""

    motion: Motion
    spikes: Bools  # for each frame of the motion
    times_s: Floats
    tracked: Bools
    size: Floats  # the palm's length, in the motion's units
    wrist: Floats  # (samples, axes), in the motion's units
    tips: tuple[Floats, Floats]  # of thumb and index finger, likewise
    aperture: Floats  # from thumb tip to index tip
    index_reach: Floats  # from the wrist to the index tip
    outer_reach: Floats  # from the wrist to the ring and little fingertips
    knuckles: Floats  # (samples, axes), the line from the index knuckle to the little finger's
    jitter: Floats  # the tracker's noise, as a standard deviation

    @property
    def tracked_s(self) -> float:
        return float(self.tracked.sum() / RATE_HZ)

    def time_s(self, sample: float) -> float:
        return float(self.times_s[0] + sample / RATE_HZ)

    def travel_palms(self, span: slice) -> float:
        """How far the wrist gets from where it started."""
        path = self.wrist[span]
        return float(np.linalg.norm(path - path[0], axis=1).max() / self.size[span].max())

    def spike_share(self, span: slice) -> float:
        first, last = np.searchsorted(self.motion.times_s, self.times_s[span][[0, -1]])
        return float(self.spikes[first:last].sum() / max(1, last - first))

    def unsteady(self, span: slice) -> bool:
        """Whether the tracker cannot settle on the hand's shape."""
        return bool(
            np.median(self.jitter[span]) > MAX_JITTER_PALMS or self.spike_share(span) > MAX_SPIKE_SHARE
        )


def samples(duration_s: float) -> int:
    return round(duration_s * RATE_HZ)


def frame_rate_hz(motion: Motion) -> float:
    """The rate while the hand is seen: the mean interval without the gaps, as timestamps may be uneven."""
    intervals_s = np.diff(motion.times_s)
    return float(1 / intervals_s[intervals_s < 1.9 * np.percentile(intervals_s, 60)].mean())


def trace_of(motion: Motion) -> Trace:
    """`motion` holds usable frames only."""
    grid_s = time_grid(motion.times_s, RATE_HZ)
    rate_hz = frame_rate_hz(motion)
    # Interpolating between frames already smooths, by a variance of a sixth of their interval squared.
    sigma_s = np.sqrt(max(SMOOTH_S**2 - 1 / (6 * rate_hz**2), (SMOOTH_S / 10) ** 2))
    window = samples(SIZE_WINDOW_S)
    size = ndimage.median_filter(np.interp(grid_s, motion.times_s, palm_length(motion)), window)
    gap = length(motion, THUMB_TIP, INDEX_TIP)
    spikes = find_spikes(gap / np.interp(motion.times_s, grid_s, size), rate_hz)
    times_s = motion.times_s[~spikes]

    def gridded(values: Floats) -> Floats:
        even = resample(times_s, values[~spikes], np.minimum(grid_s, times_s[-1]), np.inf)
        return smooth(even, sigma_s * RATE_HZ)

    # A bone keeps its length, so quick changes in it are the tracker's.
    bone = np.nan_to_num(gridded(length(motion, "wrist", "index_finger_mcp")) / size)
    flicker = np.abs(bone - smooth(bone, JITTER_S * RATE_HZ))
    outer = (length(motion, "wrist", "ring_finger_tip") + length(motion, "wrist", "pinky_tip")) / 2
    return Trace(
        motion,
        spikes,
        grid_s,
        np.isfinite(resample(motion.times_s, motion.times_s, grid_s, MAX_GAP_S)),
        size,
        gridded(point(motion, "wrist")),
        (gridded(point(motion, THUMB_TIP)), gridded(point(motion, INDEX_TIP))),
        gridded(gap) / size,
        gridded(length(motion, "wrist", INDEX_TIP)) / size,
        gridded(outer) / size,
        gridded(point(motion, "pinky_mcp") - point(motion, "index_finger_mcp")) / size[:, None],
        1.48 * ndimage.median_filter(flicker, window),
    )
