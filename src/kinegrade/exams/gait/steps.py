"""The steps of one straight stretch."""

from dataclasses import dataclass

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.exams.gait.body import RATE_HZ, Body, median
from kinegrade.exams.gait.route import Stretch, Turn
from kinegrade.signals.peaks import peak_times_s
from kinegrade.signals.series import smooth
from kinegrade.signals.zigzag import zigzag

MIN_SWING_LEGS = 0.06  # about 5 cm: less is lost in a tracker's noise
MIN_LIFT_LEGS = 0.015  # the same for the smoothed difference in the height of the feet
MIN_SHARE_OF_USUAL_SWING = 0.25
MIN_GAIN = 0.3  # the share of a swing that must be new ground
SWING_EDGE = 0.05  # the share of its distance at each end of a swing in which the foot counts as down
EVENT_REACH_FRAMES = round(0.2 * RATE_HZ)  # how far outside the swing its events may lie
TOE_OFF_SPEED = 0.1
STRIKE_SPEED = 0.05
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
    on_floor = ankles + (stretch.progress(body) - ankles.mean(axis=1))[:, None]
    steps, footfalls = [], [-np.inf, -np.inf]
    for start, stop in _swings(signal, MIN_SWING_LEGS):
        done = (signal[start : stop + 1] - signal[start]) / (signal[stop] - signal[start])
        half = int(np.argmax(done >= 0.5))
        lifted = start + int(np.flatnonzero(done[:half] <= SWING_EDGE)[-1])
        landed = start + int(np.argmax(done >= 1 - SWING_EDGE))
        foot, middle = int(signal[stop] < signal[start]), start + half
        gain = on_floor[landed, foot] - max(on_floor[lifted, foot], footfalls[foot])
        if gain < max(MIN_SWING_LEGS, MIN_GAIN * abs(signal[stop] - signal[start])):
            continue  # the tracker let a foot slide back, or put it back where it was
        footfalls[foot] = on_floor[landed, foot]
        toe, heel = toes[:, foot], heels[:, foot]
        swing_speed = abs(signal[stop] - signal[start]) / (times_s[landed] - times_s[lifted])
        steps.append(
            Step(
                foot,
                slice(stretch.frames.start + lifted, stretch.frames.start + landed + 1),
                float(np.interp(0.5, done[half - 1 : half + 1], times_s[middle - 1 : middle + 1])),
                _peak_s(times_s, -toe, lifted - EVENT_REACH_FRAMES, middle, TOE_OFF_SPEED * swing_speed),
                _peak_s(times_s, heel, middle, landed + EVENT_REACH_FRAMES, STRIKE_SPEED * swing_speed),
            )
        )
    return signal, steps


def _foot_lead(body: Body, stretch: Stretch, joint: str) -> Floats:
    """How far each heel or toe is ahead of the hips. The ankle stands in where it is lost."""
    lead, ankles = (stretch.forward(body.joints[name][stretch.frames]) for name in (joint, "ankle"))
    return np.where(np.isfinite(lead), lead, ankles + (median(lead - ankles) or 0))


def _peak_s(times_s: Floats, values: Floats, first: int, last: int, fall_per_s: float = 0) -> float:
    """When `values`, past their peak between two frames, fall at `fall_per_s`. NaN where the tracking ends."""
    window = slice(max(first - 1, 0), last + 2)
    times_s = times_s[window]
    values = values[window] + fall_per_s * (times_s - times_s[0])
    inner = slice(first - window.start if first > 0 else 0, last + 1 - window.start)
    peak = inner.start + int(np.nanargmax(values[inner]))
    if not 0 < peak < len(values) - 1 or np.isnan(values[peak - 1 : peak + 2]).any():
        return np.nan
    return float(peak_times_s(times_s, values, np.array([peak]))[0])


def _steps_from_the_front(body: Body, stretch: Stretch) -> tuple[Floats, list[Step]]:
    """The leading foot is lower in the picture on the way toward the camera, and higher on the way back."""
    signal = lift_signal(body.apart("ankle", stretch.frames)[:, 1] * -np.sign(stretch.heading[1]))
    times_s = body.times_s[stretch.frames]
    steps = []
    for start, stop in _swings(signal, MIN_LIFT_LEGS):
        foot = int(signal[stop] < signal[start])
        strike_s = _peak_s(times_s, -signal if foot else signal, stop, stop)
        swing = slice(stretch.frames.start + start, stretch.frames.start + stop + 1)
        steps.append(Step(foot, swing, float(times_s[stop]), np.nan, strike_s))
    return signal, steps


def lift_signal(heights_apart: Floats) -> Floats:
    """The difference in the height of the feet, without its noise and its trend."""
    trend = smooth(heights_apart, LIFT_TREND_S * RATE_HZ)
    return smooth(heights_apart - trend, LIFT_SMOOTHING_S * RATE_HZ)


def count_lifts(turn: Turn) -> int:
    """Steps in any direction, as in a turn: each lifts one foot above the other."""
    heights_apart = turn.body.apart("ankle", turn.body.frames(turn.start_s, turn.end_s))[:, 1]
    return len(_swings(lift_signal(heights_apart), MIN_LIFT_LEGS))


def _swings(signal: Floats, floor: float) -> list[tuple[int, int]]:
    """The first and last frames of each rise and fall that stands out among this walker's own."""
    sizes = np.array([abs(signal[stop] - signal[start]) for start, stop in zigzag(signal, floor)])
    if not sizes.size:
        return []
    usual = np.quantile(sizes, 0.5, weights=sizes, method="inverted_cdf")
    return zigzag(signal, max(floor, MIN_SHARE_OF_USUAL_SWING * float(usual)))
