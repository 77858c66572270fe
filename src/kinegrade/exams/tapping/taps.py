"""Each opening and closing of thumb and index finger, before asking what activity it belongs to."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy
from scipy import ndimage

from kinegrade.core.arrays import Floats
from kinegrade.exams.tapping.trace import RATE_HZ, Trace, samples
from kinegrade.signals.series import running_median

MIN_TAP_PALMS = 0.06  # about 5 mm
MIN_TAP_JITTERS = 6.0  # noise alone spans about six standard deviations
NEARBY_S = 3.0
MIN_SHARE_OF_NEARBY = 0.18  # of the range of movement nearby; less is a bounce on contact
MIN_RETURN = 0.35  # of the way back to closed; less is a falter within one opening
CLEAR_PALMS = 0.25  # about 2 cm: more than the fingers of a resting hand drift
CONTACT_PALMS = 0.25  # the landmarks lie inside the fingers, so tips that touch are not at zero
NEAR_CONTACT_PALMS = 0.4
GLITCH_S = 0.11  # three frames at 30 a second
GLITCH_SHARE = 0.5
BENT_PALMS = 0.15  # the palm is rigid, so such a change in it shows a confused tracker
BENT_LEEWAY = 1.5  # a glitch may then last longer
SETTLE_S = 1.0
TOP_SHARE = 0.95
STROKE_MARGIN = 0.1  # a stroke is timed from 10% to 90% of its travel, which leaves out dwelling


@dataclass(frozen=True)
class Stroke:
    """One opening or closing. Instants are in samples of the trace, with fractions."""

    start: float
    middle: float
    end: float
    travel: float

    @property
    def speed_per_s(self) -> float:
        return (1 - 2 * STROKE_MARGIN) * self.travel * RATE_HZ / (self.end - self.start)


@dataclass(frozen=True)
class Tap:
    opening: Stroke
    closing: Stroke
    widest: float  # the aperture, in palms
    widest_at: float  # where the fingers are held open, the start of the hold

    @property
    def peak(self) -> float:
        """The middle of the top, which noise moves far less than it does the highest sample."""
        return (self.opening.end + self.closing.start) / 2

    @property
    def open_for(self) -> float:
        return self.closing.middle - self.opening.middle

    @property
    def amplitude(self) -> float:
        return (self.opening.travel + self.closing.travel) / 2

    @property
    def narrowest(self) -> float:
        return self.widest - max(self.opening.travel, self.closing.travel)

    @property
    def shorter_stroke(self) -> float:
        return min(self.opening.travel, self.closing.travel)

    @property
    def clear(self) -> bool:
        return self.shorter_stroke >= CLEAR_PALMS

    @property
    def touches(self) -> bool:
        return self.narrowest < CONTACT_PALMS

    @property
    def span(self) -> slice:
        return between(self.opening.start, self.closing.end)


def between(start: float, end: float) -> slice:
    """The samples that enclose two instants."""
    return slice(int(start), int(np.ceil(end)) + 1)


def find_taps(trace: Trace) -> list[Tap]:
    aperture, nearby = trace.aperture, samples(NEARBY_S)
    closed = ndimage.minimum_filter1d(aperture, nearby)
    needed = np.max(
        [
            np.full(len(aperture), MIN_TAP_PALMS),
            MIN_TAP_JITTERS * trace.jitter,
            MIN_SHARE_OF_NEARBY * (ndimage.maximum_filter1d(aperture, nearby) - closed),
            MIN_RETURN * (aperture - closed),
        ],
        axis=0,
    )
    return _without_glitches(trace, [_tap(aperture, *turns) for turns in _turns(aperture, needed)])


def _without_glitches(trace: Trace, taps: list[Tap]) -> list[Tap]:
    """Drop the spikes that last a few frames: they are far briefer than the taps on both sides."""
    opened = np.array([0, *(tap.open_for for tap in taps), 0])
    limits = np.minimum(GLITCH_S * RATE_HZ, GLITCH_SHARE * np.minimum(opened[:-2], opened[2:]))
    bend = np.linalg.norm(trace.knuckles - running_median(trace.knuckles, samples(SETTLE_S)), axis=1)
    limits[[bool(bend[round(tap.peak)] > BENT_PALMS) for tap in taps]] *= BENT_LEEWAY
    return [tap for tap, limit in zip(taps, limits, strict=True) if tap.open_for >= limit]


def _turns(aperture: Floats, needed: Floats) -> list[tuple[int, int, int]]:
    """Valley, peak and valley of each rise and fall by at least what is `needed` at the peak."""
    extremes = np.sort(np.concatenate([scipy.signal.find_peaks(sign * aperture)[0] for sign in (1, -1)]))
    peaks: list[int] = []
    low, high = 0, None
    for index in [*extremes.tolist(), len(aperture) - 1]:
        if high is None:
            if aperture[index] < aperture[low]:
                low = index
            elif aperture[index] - aperture[low] >= needed[index]:
                high = index
        elif aperture[index] > aperture[high]:
            high = index
        elif aperture[high] - aperture[index] >= needed[high]:
            peaks.append(high)
            low, high = index, None
    turns = []
    for (before, peak), (_, after) in pairwise(pairwise([0, *peaks, len(aperture) - 1])):
        turns.append(
            (
                _valley(aperture, peak, before, needed[peak]),
                peak,
                _valley(aperture, peak, after, needed[peak]),
            )
        )
    return turns


def _valley(aperture: Floats, peak: int, limit: int, needed: float) -> int:
    """The lowest sample from a peak towards `limit`, short of what a pause there may drift down to."""
    path = np.arange(peak, limit + np.sign(limit - peak), np.sign(limit - peak))
    lowest = np.minimum.accumulate(aperture[path])
    fall = aperture[peak] - lowest
    later = lowest[np.minimum(np.arange(len(path)) + samples(SETTLE_S), len(path) - 1)]
    settled = np.argmax((fall >= min(needed, fall[-1])) & (lowest - later <= STROKE_MARGIN * fall))
    return int(path[np.argmin(aperture[path[: settled + samples(SETTLE_S / 2)]])])


def _tap(aperture: Floats, before: int, peak: int, after: int) -> Tap:
    rise = aperture[before : peak + 1]
    fall = aperture[peak : after + 1][::-1]
    low, middle, high = (before + instant for instant in _crossings(rise))
    opening = Stroke(low, middle, high, float(rise[-1] - rise[0]))
    low, middle, high = (after - instant for instant in _crossings(fall))
    closing = Stroke(high, middle, low, float(fall[-1] - fall[0]))
    crests = np.append(np.diff(rise) <= 0, True) & (rise - rise[0] >= TOP_SHARE * opening.travel)
    return Tap(opening, closing, float(aperture[peak]), before + int(np.argmax(crests)))


def _crossings(rise: Floats) -> tuple[float, float, float]:
    """When a rise leaves its foot for good, and first reaches its middle and its top."""
    shares = (rise - rise[0]) / (rise[-1] - rise[0])

    def crossing(share: float, below: np.intp) -> float:
        return float(below + (share - shares[below]) / (shares[below + 1] - shares[below]))

    middle, top = (np.argmax(shares >= share) - 1 for share in (0.5, 1 - STROKE_MARGIN))
    foot = np.flatnonzero(shares[: middle + 1] < STROKE_MARGIN)[-1]
    return crossing(STROKE_MARGIN, foot), crossing(0.5, middle), crossing(1 - STROKE_MARGIN, top)
