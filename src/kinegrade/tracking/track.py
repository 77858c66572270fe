"""One subject's sightings, and where to look for them next."""

import math

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.tracking.crop import Crop
from kinegrade.tracking.finder import Sighting

# The crop follows a moving subject closely and holds steady on a still one, as a one-euro filter does.
# A crop that shook with every estimate would shake the next estimate.
STILL_CUTOFF_HZ = 2.0
CUTOFF_HZ_PER_SIDE_PER_S = 40
VELOCITY_CUTOFF_HZ = 1.0
MAX_JUMP = 0.35  # in `Crop.distance` from where the subject was expected
BLINK_S = 0.25  # after a longer absence, whoever is there must also look like the subject


class Track:
    """Grows forwards in time from a first sighting, or backwards: only differences of time matter."""

    def __init__(self, time_s: float, sighting: Sighting) -> None:
        self.points_by_time = {time_s: sighting.points}
        self.crop_by_time = {time_s: sighting.crop}
        self.latest_s = time_s
        self._crop = sighting.crop
        self._velocity_px_per_s = 0j
        self._total_look = sighting.look.astype(float)

    @property
    def start_s(self) -> float:
        return min(self.points_by_time)

    @property
    def look(self) -> Floats:
        return self._total_look / len(self.points_by_time)

    def expected(self, time_s: float) -> Crop:
        return Crop(self._crop.centre + self._velocity_px_per_s * (time_s - self.latest_s), self._crop.across)

    def misfit(self, time_s: float, sighting: Sighting) -> float:
        """How unlike this subject the sighting is; infinite if it cannot be them."""
        jump = self.expected(time_s).distance(sighting.crop) / MAX_JUMP
        unlike = math.dist(self.look, sighting.look)
        absence = abs(time_s - self.latest_s) / BLINK_S
        return math.inf if jump > 1 or (unlike > 1 and absence > 1) else jump + unlike + absence

    def add(self, time_s: float, sighting: Sighting) -> None:
        elapsed_s = time_s - self.latest_s
        expected, seen = self.expected(time_s), sighting.crop
        before = self.crop_by_time[self.latest_s]
        surprise = (seen.centre - before.centre) / elapsed_s - self._velocity_px_per_s
        self._velocity_px_per_s += _gain(VELOCITY_CUTOFF_HZ, elapsed_s) * surprise
        sides_per_s = abs(self._velocity_px_per_s) / seen.side_px
        gain = _gain(STILL_CUTOFF_HZ + CUTOFF_HZ_PER_SIDE_PER_S * sides_per_s, elapsed_s)
        self._crop = Crop(*(old + gain * (new - old) for old, new in zip(expected, seen, strict=True)))
        self.latest_s = time_s
        self.points_by_time[time_s] = sighting.points
        self.crop_by_time[time_s] = seen
        self._total_look += sighting.look

    def absorb(self, other: "Track") -> None:
        """Take over the sightings of another stretch of the same subject."""
        known = len(self.points_by_time), len(other.points_by_time)
        look = np.average([self.look, other.look], axis=0, weights=known)
        self.points_by_time |= other.points_by_time
        self.crop_by_time |= other.crop_by_time
        self._total_look = look * len(self.points_by_time)
        self.latest_s = max(self.latest_s, other.latest_s)


def _gain(cutoff_hz: float, elapsed_s: float) -> float:
    """The weight of a new sample in a first-order low-pass filter."""
    return 1 / (1 + 1 / (math.tau * cutoff_hz * abs(elapsed_s)))
