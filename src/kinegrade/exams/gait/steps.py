"""The steps of one straight stretch."""

from dataclasses import dataclass

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.exams.gait.body import FOOT, RATE_HZ, Body, median
from kinegrade.exams.gait.route import Stretch
from kinegrade.signals.peaks import peak_times_s
from kinegrade.signals.series import smooth
from kinegrade.signals.zigzag import zigzag

MIN_SWING_LEGS = 0.04  # about 3.5 cm
MIN_LIFT_LEGS = 0.015  # the same for the smoothed difference in the height of the feet
SWING_OVER_NOISE = 3.0  # each about five standard deviations of the noise that smoothing leaves
LIFT_OVER_NOISE = 1.4
USUAL_OVER_LEAST = 1.75
MIN_RHYTHM = 0.25  # see _rhythm_strength
MIN_SHARE_OF_USUAL_SWING = 0.25
MIN_GAIN = 0.3  # the share of a swing that must be new ground
KEEP_FRAMES = 2 * RATE_HZ
SWING_EDGE = 0.05  # the share of its distance at each end of a swing in which the foot counts as down
EVENT_REACH_FRAMES = round(0.2 * RATE_HZ)  # how far outside the swing its events may lie
# Slow walkers' feet linger at their furthest from the hips, so an event is when the foot starts back.
# These are shares of the speed of its swing.
TOE_OFF_SPEED = 0.1
STRIKE_SPEED = 0.05
LIFT_SMOOTHING_S = 0.08  # passes 200 steps a minute
LIFT_TREND_S = 0.6


@dataclass(frozen=True, eq=False)
class Step:
    """One swing of one foot. An event that was not seen is NaN."""

    foot: int  # an index of SIDES
    swing: slice  # frames
    middle_s: float  # mid-swing, when the other foot bears the weight; from the front, the strike
    toe_off_s: float
    strike_s: float


def find_steps(body: Body, stretch: Stretch) -> tuple[Floats, list[Step]]:
    """The step signal over the stretch, which rises as the left foot swings, and the steps in it."""
    find = _steps_from_the_front if stretch.view == "frontal" else _steps_from_the_side
    return find(body, stretch)


def _steps_from_the_side(body: Body, stretch: Stretch) -> tuple[Floats, list[Step]]:
    ankles, heels, toes = (foot_lead(body, stretch, joint, stretch.frames) for joint in FOOT)
    signal = ankles[:, 0] - ankles[:, 1]
    on_floor = ankles + (stretch.progress(body) - ankles.mean(axis=1))[:, None]
    times_s, offset = body.times_s[stretch.frames], stretch.frames.start
    least = max(MIN_SWING_LEGS, SWING_OVER_NOISE * _noise_legs(body, stretch))
    steps, sizes, footfalls = [], [], [-np.inf, -np.inf]
    for start, stop in _swings(signal, least):
        foot, size = int(signal[stop] < signal[start]), abs(signal[stop] - signal[start])
        done = abs(signal[start : stop + 1] - signal[start]) / size
        half = int(np.argmax(done >= 0.5))
        lifted = start + int(np.flatnonzero(done[:half] <= SWING_EDGE)[-1])
        middle, landed = start + half, start + int(np.argmax(done >= 1 - SWING_EDGE))

        kept = min(on_floor[landed, foot], np.nanquantile(on_floor[landed : landed + KEEP_FRAMES, foot], 0.1))
        if kept - max(on_floor[lifted, foot], footfalls[foot]) < max(least, MIN_GAIN * size):
            continue  # a real step takes new ground and keeps it; a tracker's slip does not
        footfalls[foot] = float(kept)

        speed = size / (times_s[landed] - times_s[lifted])
        middle_s = float(np.interp(0.5, done[half - 1 : half + 1], times_s[middle - 1 : middle + 1]))
        off_s = _peak_s(times_s, -toes[:, foot], lifted - EVENT_REACH_FRAMES, middle, TOE_OFF_SPEED * speed)
        strike_s = _peak_s(times_s, heels[:, foot], middle, landed + EVENT_REACH_FRAMES, STRIKE_SPEED * speed)
        sizes.append(size)
        steps.append(Step(foot, slice(offset + lifted, offset + landed + 1), middle_s, off_s, strike_s))
    # Where steps barely clear the noise, many are missed, and the rest would give a false rhythm.
    return signal, steps if sizes and np.median(sizes) > USUAL_OVER_LEAST * least else []


def foot_lead(body: Body, stretch: Stretch, joint: str, frames: slice) -> Floats:
    """How far each heel or toe is ahead of the hips. The ankle stands in where it is lost."""
    lead, ankles = (stretch.forward(body.joints[name][frames]) for name in (joint, "ankle"))
    return np.where(np.isfinite(lead), lead, ankles + (median(lead - ankles) or 0))


def _peak_s(times_s: Floats, values: Floats, first: int, last: int, fall_per_s: float = 0) -> float:
    """When `values`, past their peak between two frames, fall at `fall_per_s`. NaN at the edge of a gap."""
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
    signal = _lift_signal(body.apart("ankle", stretch.frames)[:, 1] * -np.sign(stretch.heading[1]))
    times_s = body.times_s[stretch.frames]
    steps = []
    for start, stop in _swings(signal, max(MIN_LIFT_LEGS, LIFT_OVER_NOISE * _noise_legs(body, stretch))):
        foot = int(signal[stop] < signal[start])
        strike_s = _peak_s(times_s, -signal if foot else signal, stop, stop)
        swing = slice(stretch.frames.start + start, stretch.frames.start + stop + 1)
        steps.append(Step(foot, swing, float(times_s[stop]), np.nan, strike_s))
    return signal, steps if _rhythm_strength(signal, steps) >= MIN_RHYTHM else []


def _rhythm_strength(signal: Floats, steps: list[Step]) -> float:
    """How well the signal turns over after one step and repeats after two: 1 for a wave, near 0 for noise."""
    if len(steps) < 3:
        return 0.0
    ends = np.array([step.swing.stop for step in steps])
    lag = float(np.median(ends[2:] - ends[:-2])) / 2
    frames = np.arange(len(signal))
    signs = np.nan_to_num(np.tanh(signal / np.nanstd(signal)))  # so that a few spikes do not decide it
    one, two = (signs @ np.interp(frames + n * lag, frames, signs, right=0) for n in (1, 2))
    return float((two - one) / (2 * signs @ signs))


def _noise_legs(body: Body, stretch: Stretch) -> float:
    """The standard deviation of the tracker's jitter in the step signal, before smoothing."""
    ankles = body.samples["ankle"][body.rows(stretch.frames)]
    apart = ankles[:, 0] - ankles[:, 1]
    signal = apart[:, 1] if stretch.view == "frontal" else stretch.forward(apart)
    # Fourth differences leave little of the movement itself, and have 70 times the variance of white noise.
    return 1.48 * (median(abs(np.diff(signal, 4))) or 0) / np.sqrt(70)


def _lift_signal(heights_apart: Floats) -> Floats:
    """The difference in the height of the feet, without its noise and its trend."""
    trend = smooth(heights_apart, LIFT_TREND_S * RATE_HZ)
    return smooth(heights_apart - trend, LIFT_SMOOTHING_S * RATE_HZ)


def count_lifts(body: Body, frames: slice) -> int:
    """Steps in any direction, as in a turn: each lifts one foot above the other."""
    heights_apart = body.apart("ankle", frames)[:, 1]
    return max(len(_swings(_lift_signal(heights_apart), MIN_LIFT_LEGS)) - 1, 0)  # a lift parts two swings


def _swings(signal: Floats, least: float) -> list[tuple[int, int]]:
    """The first and last frames of each rise and fall that stands out among this walker's own."""
    sizes = np.array([abs(signal[stop] - signal[start]) for start, stop in zigzag(signal, least)])
    if not sizes.size:
        return []
    usual = np.quantile(sizes, 0.5, weights=sizes, method="inverted_cdf")
    return zigzag(signal, max(least, MIN_SHARE_OF_USUAL_SWING * float(usual)))
