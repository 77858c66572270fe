"""A track's walking: its passes with their strides and halts, and its turns."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.exams.gait.body import RATE_HZ, Body, median
from kinegrade.exams.gait.route import Stretch, Turn, doubles_back, find_stretches, timed_turn
from kinegrade.exams.gait.steps import Step, count_lifts, find_steps
from kinegrade.exams.gait.swaps import unswap
from kinegrade.signals.series import smooth

CLEAR_TRAVEL_LEGS = 1.5  # nobody goes this far by shifting their feet
MIN_STRIDES_ON_THE_SPOT = 8  # for a shorter way, unless the body is seen to face along it
MIN_CREEP_LEGS = 0.5  # with no steps to see
MIN_CREEP_S = 4.0
SHUFFLE_LEGS_PER_S = 0.6  # any faster, and the steps must show
MAX_UNSEEN_TURN_S = 15.0
MIN_HALT_S = 1.0
LONG_STEP = 1.8  # times the usual step time: a halt, or steps that the tracker missed
MAX_STRIDE_SPREAD = 2.5  # upper over lower quartile of stride time; beyond it no stride is typical
HALT_PROGRESS = 0.35  # of the usual speed; with more, the walker went on and steps were missed
RUN_STANCE = 0.45  # of the stride; under a half, both feet leave the floor
RUN_LIFT_LEGS = 0.3
RUN_STEP_S = 0.45

Stride = tuple[Step, Step, Step]  # three swings in a row: one foot, the other, and the first again


@dataclass(frozen=True, eq=False)
class Pass:
    """One straight walk, from its first step to its last."""

    body: Body
    stretch: Stretch
    start_s: float
    end_s: float
    signal: Floats  # over the stretch's frames
    steps: list[Step]
    strides: list[Stride]
    halts_s: list[float]
    running: bool

    @property
    def frames(self) -> slice:
        return self.body.frames(self.start_s, self.end_s)

    @property
    def step_count(self) -> int:
        """The steps seen to land: a swing may be cut short by the edge of the picture."""
        return sum(bool(np.isfinite(step.strike_s)) for step in self.steps)

    @property
    def walking_s(self) -> float:
        """The time in strides, or the whole time if there are none to see."""
        return sum(stride_time_s(stride) / 2 for stride in self.strides) or self.end_s - self.start_s


def find_passes(as_tracked: Body) -> tuple[list[Pass], list[Turn]]:
    stretches = find_stretches(as_tracked)
    body = unswap(as_tracked, stretches)
    whole = [found for stretch in stretches if (found := _pass(body, stretch, []))]
    reversals = {
        index: timed_turn(body, before.stretch, after.stretch)
        for index, (before, after) in enumerate(pairwise(whole))
        if doubles_back(before.stretch, after.stretch) and not (before.running or after.running)
    }
    turns = [  # `unswap` takes the body to face along each stretch, which in a turn it does not
        replace(turn, steps=count_lifts(as_tracked, body.frames(turn.start_s, turn.end_s)))
        for turn in reversals.values()
        if turn
    ]
    passes = [
        _pass(body, each.stretch, [turn for i in (index - 1, index) if (turn := reversals.get(i))]) or each
        for index, each in enumerate(whole)
    ]
    for index in (index for index, turn in reversals.items() if not turn):
        start_s, end_s = sorted((passes[index].end_s, passes[index + 1].start_s))
        if end_s - start_s <= MAX_UNSEEN_TURN_S:
            turns.append(Turn(body, start_s, end_s, timed=False))
    return passes, turns


def _pass(body: Body, stretch: Stretch, turns: list[Turn]) -> Pass | None:
    """The walk along a stretch, leaving out the turns; None if the person got there some other way."""
    signal, steps = find_steps(body, stretch)
    start_s, end_s = _under_way(body, stretch)
    steps = [
        step
        for step in steps
        if body.times_s[step.swing.stop - 1] >= start_s
        and body.times_s[step.swing.start] <= end_s
        and not any(_in_turn(step, turn) for turn in turns)
    ]
    strides, halts_s = _rhythm(body, stretch, steps)
    if stretch.view == "frontal":  # there, a lone step cannot be told from noise
        steps = list(dict.fromkeys(step for stride in strides for step in stride))
        strides, halts_s = _rhythm(body, stretch, steps)
    went_far = stretch.travel_legs >= CLEAR_TRAVEL_LEGS
    faces_the_way = stretch.side_on and stretch.view in ("side", "3d")
    four_in_a_row = any(one[1] is following[0] for one, following in pairwise(strides))
    if four_in_a_row and (went_far or faces_the_way or len(strides) >= MIN_STRIDES_ON_THE_SPOT):
        times_s = body.times_s[[steps[0].swing.start, steps[-1].swing.stop - 1]].tolist()
        times_s += [steps[0].toe_off_s, steps[-1].strike_s]
        start_s, end_s = float(np.nanmin(times_s)), float(np.nanmax(times_s))
        quick_s, slow_s = np.percentile([stride_time_s(stride) for stride in strides], [25, 75])
        if slow_s > MAX_STRIDE_SPREAD * quick_s and _creeps(body, stretch):
            strides = []
    elif (went_far or (faces_the_way and stretch.travel_legs >= MIN_CREEP_LEGS)) and _creeps(body, stretch):
        steps, strides, halts_s = [], [], []
    else:
        return None
    return Pass(body, stretch, start_s, end_s, signal, steps, strides, halts_s, _is_running(body, strides))


def _in_turn(step: Step, turn: Turn) -> bool:
    start_s, end_s = turn.body.times_s[[step.swing.start, step.swing.stop - 1]]
    return min(end_s, turn.end_s) - max(start_s, turn.start_s) > (end_s - start_s) / 3


def _creeps(body: Body, stretch: Stretch) -> bool:
    """Whether the person, well tracked, moves along so gradually that steps need not show."""
    progress = np.maximum.accumulate(stretch.progress(body))
    thirds_s = np.diff(np.searchsorted(progress, np.linspace(0, 1, 4) * progress[-1])) / RATE_HZ
    gains = np.diff(smooth(progress, RATE_HZ / 3))
    in_a_rush = gains[gains * RATE_HZ > SHUFFLE_LEGS_PER_S].sum()  # a brisk step, or a leap to another person
    gradual = thirds_s.min() > MIN_CREEP_S / 3 and in_a_rush < progress[-1] / 3
    return bool(gradual and body.upright[stretch.frames].mean() > 0.9)


def _under_way(body: Body, stretch: Stretch) -> tuple[float, float]:
    """When the person left the start of the stretch and reached its end, without the standing at either."""
    progress = stretch.progress(body)
    margin = min(0.3 if stretch.view == "frontal" else 0.1, stretch.travel_legs / 10)
    arrived = int(np.argmax(progress >= progress.max() - margin))
    left = np.flatnonzero(progress[: arrived + 1] <= progress[: arrived + 1].min() + margin)[-1]
    times_s = body.times_s[stretch.frames]
    return float(times_s[left]), float(times_s[arrived])


def _rhythm(body: Body, stretch: Stretch, steps: list[Step]) -> tuple[list[Stride], list[float]]:
    """The strides that no halt or loss of tracking interrupts, and the length of each halt."""
    if len(steps) < 3:
        return [], []
    middles_s = [step.middle_s for step in steps]
    intervals_s = np.diff(middles_s)
    usual_s = float(np.median(intervals_s[1:] + intervals_s[:-1])) / 2
    gains = np.diff(np.interp(middles_s, body.times_s[stretch.frames], stretch.progress(body)))
    usual_gain = float(np.median(gains))
    linked, halts_s = [], []
    for (one, following), interval_s, gain in zip(pairwise(steps), intervals_s, gains, strict=True):
        seen = body.upright[one.swing.start : following.swing.stop]
        is_long = interval_s > LONG_STEP * usual_s
        linked.append(seen.all() and one.foot != following.foot and not is_long)
        pause_s = float(interval_s - usual_s)
        stood = gain - usual_gain < HALT_PROGRESS * usual_gain * pause_s / usual_s
        if is_long and pause_s >= MIN_HALT_S and seen.mean() > 0.8 and stood:
            halts_s.append(pause_s)
    strides = [
        (steps[index], steps[index + 1], steps[index + 2])
        for index, pair in enumerate(pairwise(linked))
        if all(pair)
    ]
    return strides, halts_s


def stride_time_s(stride: Stride) -> float:
    by_strikes_s = stride[2].strike_s - stride[0].strike_s
    return by_strikes_s if by_strikes_s > 0 else stride[2].middle_s - stride[0].middle_s


def stance_share(stride: Stride) -> float:
    first, _, again = stride
    return (again.toe_off_s - first.strike_s) / (again.strike_s - first.strike_s)


def stride_frames(body: Body, stride: Stride) -> slice:
    return body.frames(stride[0].middle_s - 0.5 / RATE_HZ, stride[2].middle_s + 0.5 / RATE_HZ)


def foot_lift_legs(body: Body, stride: Stride) -> float:
    """Half the range of the ankles' difference in height, so that the far foot's offset cancels."""
    return float(np.ptp(body.apart("ankle", stride_frames(body, stride))[:, 1])) / 2


def _is_running(body: Body, strides: list[Stride]) -> bool:
    """Quick steps alone may be festination; a runner also flies, or kicks the heels high."""
    if not strides or np.median([stride_time_s(stride) for stride in strides]) > 2 * RUN_STEP_S:
        return False
    stance = median(np.array([stance_share(stride) for stride in strides])) or 1
    lift = np.median([foot_lift_legs(body, stride) for stride in strides])
    return bool(stance < RUN_STANCE or lift > RUN_LIFT_LEGS)
