"""The steps of one straight stretch."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.exams.gait.body import RATE_HZ, Body, median
from kinegrade.exams.gait.route import Stretch
from kinegrade.signals.peaks import peak_times_s
from kinegrade.signals.series import runs, smooth

MIN_SWING_LEGS = 0.06  # about 5 cm: less is lost in a tracker's noise
MIN_LIFT_LEGS = 0.015  # the same for the smoothed difference in the height of the feet
MIN_SHARE_OF_USUAL_SWING = 0.25
SWING_EDGE = 0.05  # the share of its distance at each end of a swing in which the foot counts as down
EVENT_REACH_FRAMES = round(0.2 * RATE_HZ)  # how far outside the swing its events may lie
LIFT_SMOOTHING_S = 0.08  # passes 200 steps a minute
LIFT_TREND_S = 0.6


@dataclass(frozen=True, eq=False)
class Step:
    """One swing of one foot. An event that was not seen is NaN."""

    foot: int  # an index of SIDES
    swing: slice  # frames
    middle_s: float
    toe_off_s: float
    strike_s: float


def find_steps(body: Body, stretch: Stretch) -> tuple[Floats, list[Step]]:
    """The step signal over the stretch, which rises as the left foot swings, and the steps in it."""
    if stretch.view == "frontal":
        return _steps_from_the_front(body, stretch)
    ankles = stretch.forward(body.joints["ankle"][stretch.frames])
    signal = ankles[:, 0] - ankles[:, 1]
    heels, toes = (_foot_lead(body, stretch, joint) for joint in ("heel", "toe"))
    times_s = body.times_s[stretch.frames]
    travel = body.path[stretch.frames] @ stretch.heading
    steps = []
    for start, stop in _swings(signal, MIN_SWING_LEGS):
        done = (signal[start : stop + 1] - signal[start]) / (signal[stop] - signal[start])
        half = int(np.argmax(done >= 0.5))
        lifted = start + int(np.flatnonzero(done[:half] <= SWING_EDGE)[-1])
        landed = start + int(np.argmax(done >= 1 - SWING_EDGE))
        if travel[landed] <= travel[lifted]:
            continue  # the other foot slid back: the tracker's doing, or no part of this walk
        foot, middle = int(signal[stop] < signal[start]), start + half
        steps.append(
            Step(
                foot,
                slice(stretch.frames.start + lifted, stretch.frames.start + landed + 1),
                float(np.interp(0.5, done[half - 1 : half + 1], times_s[middle - 1 : middle + 1])),
                _peak_s(times_s, -toes[:, foot], lifted - EVENT_REACH_FRAMES, middle),
                _peak_s(times_s, heels[:, foot], middle, landed + EVENT_REACH_FRAMES),
            )
        )
    return signal, steps


def _foot_lead(body: Body, stretch: Stretch, joint: str) -> Floats:
    """How far each heel or toe is ahead of the hips. The ankle stands in where it is lost."""
    lead, ankles = (stretch.forward(body.joints[name][stretch.frames]) for name in (joint, "ankle"))
    return np.where(np.isfinite(lead), lead, ankles + (median(lead - ankles) or 0))


def _peak_s(times_s: Floats, values: Floats, first: int, last: int) -> float:
    """When `values` is greatest between two frames; NaN if that is where the tracking ends."""
    first = max(first, 0)
    peak = first + int(np.nanargmax(values[first : last + 1]))
    if not 0 < peak < len(values) - 1 or np.isnan(values[peak - 1 : peak + 2]).any():
        return np.nan
    return float(peak_times_s(times_s[peak - 1 : peak + 2], values[peak - 1 : peak + 2], np.array([1]))[0])


def _steps_from_the_front(body: Body, stretch: Stretch) -> tuple[Floats, list[Step]]:
    """The leading foot is lower in the picture on the way toward the camera, and higher on the way back."""
    # Trackers confuse front and back, so the legs are told apart by their place in the picture.
    left_is_on_the_right = np.sign((body.apart("hip") + body.apart("knee"))[stretch.frames, 0])
    signal = lift_signal(body.apart("ankle")[stretch.frames, 1] * left_is_on_the_right)
    times_s = body.times_s[stretch.frames]
    steps = []
    for start, stop in _swings(signal, MIN_LIFT_LEGS):
        foot = int(signal[stop] < signal[start])
        strike_s = _peak_s(times_s, -signal if foot else signal, stop, stop)
        swing = slice(stretch.frames.start + start, stretch.frames.start + stop + 1)
        steps.append(Step(foot, swing, float(times_s[start] + times_s[stop]) / 2, np.nan, strike_s))
    return signal, steps


def lift_signal(heights_apart: Floats) -> Floats:
    """The difference in the height of the feet, without its noise and its trend."""
    trend = smooth(heights_apart, LIFT_TREND_S * RATE_HZ)
    return smooth(heights_apart - trend, LIFT_SMOOTHING_S * RATE_HZ)


def count_lifts(body: Body, frames: slice) -> int:
    """Steps in any direction, as in a turn: each lifts one foot above the other."""
    return len(_swings(lift_signal(body.apart("ankle")[frames, 1]), MIN_LIFT_LEGS))


def _swings(signal: Floats, floor: float) -> list[tuple[int, int]]:
    """The first and last frames of each rise and fall that stands out among this walker's own."""
    sizes = np.array([abs(signal[stop] - signal[start]) for start, stop in _zigzag(signal, floor)])
    if not sizes.size:
        return []
    usual = np.quantile(sizes, 0.5, weights=sizes, method="inverted_cdf")
    return _zigzag(signal, max(floor, MIN_SHARE_OF_USUAL_SWING * float(usual)))


def _zigzag(signal: Floats, size: float) -> list[tuple[int, int]]:
    """Alternate rises and falls of at least `size`. Unlike peaks, they include a last step into standing."""
    found: list[tuple[int, int]] = []
    values = signal.tolist()
    for run in runs(np.isfinite(signal)):
        turns, rising, low, high = [], None, run.start, run.start
        for frame in range(run.start, run.stop):
            low = frame if values[frame] < values[low] else low
            high = frame if values[frame] > values[high] else high
            if rising is not True and values[frame] - values[low] >= size:
                turns.append(low)
                rising, high = True, frame
            elif rising is not False and values[high] - values[frame] >= size:
                turns.append(high)
                rising, low = False, frame
        found += pairwise([*turns, high if rising else low])
    return found
