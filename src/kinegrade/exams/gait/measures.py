"""What the gait exam reports, and how each number comes from the passes."""

from collections.abc import Iterable, Sequence

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.core.findings import Measure
from kinegrade.exams.gait.body import median
from kinegrade.exams.gait.passes import (
    Pass,
    Stride,
    foot_lift_legs,
    stance_share,
    stride_frames,
    stride_time_s,
)
from kinegrade.exams.gait.route import Turn
from kinegrade.exams.gait.steps import foot_lead

LEG_SHARE_OF_HEIGHT = 0.49  # thigh plus shank, in an adult of average build
MIN_LEG_M, MAX_LEG_M = 0.2, 1.5  # past a toddler and a giant
MIN_ARM_SEEN = 0.8  # of a stride
MIN_ARM_SWING_LEGS = 0.05  # below this in both arms, their ratio is noise
MIN_STEPS_FOR_VARIABILITY = 6

MEASURES = (
    Measure(
        "cadence_steps_per_min",
        "Cadence",
        "steps/min",
        "Steps a minute, without turns and halts.",
        0,
        healthy_range=(81, 138),
        healthy_source="Normal walking in the laboratory, across the lifespan: 81 to 135 for men and "
        "96 to 138 for women. From a review of cadence, doi:10.2165/11599170-000000000-00000.",
    ),
    Measure("step_count", "Steps", "", "Heel strikes in the straight passes.", 0, predicts=False),
    Measure("step_time_s", "Step time", "s", "From one foot's step to the other's."),
    Measure(
        "step_time_variability_pct",
        "Step time variability",
        "%",
        "The standard deviation of step time about each foot's own mean, over the mean step time.",
        1,
        better="lower",
    ),
    Measure(
        "stance_pct",
        "Stance",
        "%",
        "The share of a stride for which a foot is on the floor.",
        0,
        better="lower",
    ),
    Measure(
        "double_support_pct",
        "Double support",
        "%",
        "The share of a stride with both feet down.",
        0,
        better="lower",
    ),
    Measure(
        "step_length_legs", "Step length", "leg lengths", "From one footfall to the next.", better="higher"
    ),
    Measure("step_length_m", "Step length", "m", "From one footfall to the next.", better="higher"),
    Measure(
        "speed_legs_per_s",
        "Speed",
        "leg lengths/s",
        "Walking speed, without turns and halts.",
        better="higher",
    ),
    Measure(
        "speed_m_per_s",
        "Speed",
        "m/s",
        "Walking speed, without turns and halts.",
        healthy_range=(1.27, 1.46),
        healthy_source="Lowest and highest group means by sex and decade, not limits of normal: 230 healthy "
        "adults aged 20 to 79 at a comfortable pace. Bohannon, Age and Ageing 1997;26:15-19.",
        better="higher",
    ),
    Measure(
        "foot_lift_legs",
        "Foot lift",
        "leg lengths",
        "How far the swinging ankle rises above the other.",
        better="higher",
    ),
    Measure(
        "arm_swing_legs",
        "Arm swing",
        "leg lengths",
        "The wrist's range forward and back from the shoulder in a stride, for the arm that swings more.",
        better="higher",
    ),
    Measure(
        "arm_swing_asymmetry_pct",
        "Arm swing asymmetry",
        "%",
        "How much less one arm swings than the other: 0 is alike, and 100 is one arm still.",
        0,
    ),
    Measure(
        "wrist_rise_legs",
        "Wrist rise",
        "leg lengths",
        "The wrist's range up and down in a stride, for the arm that moves more: what a frontal view shows "
        "of arm swing. It depends on where the camera stands.",
    ),
    Measure("trunk_lean_deg", "Trunk lean", "°", "Forward tilt of the line from hips to shoulders.", 0),
    Measure(
        "turn_time_s", "Turn time", "s", "The time that the shoulders take to turn about.", 1, better="lower"
    ),
    Measure("turn_steps", "Steps in a turn", "", "Foot lifts during a turn.", 0, better="lower"),
    Measure(
        "halt_count", "Halts", "", "Stops of a second or more in the middle of a pass.", 0, better="lower"
    ),
    Measure("halt_time_s", "Time halted", "s", "The length of all halts together.", 1, better="lower"),
)


def measure(passes: Sequence[Pass], turns: Sequence[Turn], height_m: float | None) -> dict[str, float | None]:
    """Every one of `MEASURES`, pooled over the strides whose view supports it."""
    strides = [(walk, stride) for walk in passes for stride in walk.strides]
    frontal = [(walk, stride) for walk, stride in strides if walk.stretch.view == "frontal"]
    with_events = [stride for walk, stride in strides if walk.stretch.view != "frontal"]
    in_plane = [walk for walk in passes if walk.stretch.view in ("side", "3d")]
    to_scale = [walk for walk in in_plane if walk.body.square]
    scaled = [(walk, stride) for walk in to_scale for stride in walk.strides]
    timed = [turn for turn in turns if turn.timed]
    steps = sum(walk.step_count for walk in passes)
    halts_s = [halt_s for walk in passes for halt_s in walk.halts_s]

    step_time_s = typical_step_time_s(passes)
    stance = _typical(stance_share(stride) for stride in with_events)
    step_length = _typical(_stride_length_legs(walk, stride) / 2 for walk, stride in scaled)
    speed = _typical(_stride_length_legs(walk, stride) / stride_time_s(stride) for walk, stride in scaled)
    if not strides:
        speed = _typical(walk.stretch.travel_legs / (walk.end_s - walk.start_s) for walk in to_scale)
    arms = _arm_ranges(scaled)
    both_swing = len(arms) == 2 and max(arms) >= MIN_ARM_SWING_LEGS
    leg_m = measured_leg_m(passes[0]) or _times(height_m, LEG_SHARE_OF_HEIGHT)
    return {
        "cadence_steps_per_min": step_time_s and 60 / step_time_s,
        "step_count": steps or None,
        "step_time_s": step_time_s,
        "step_time_variability_pct": _times(_variability(with_events), 100),
        "stance_pct": _times(stance, 100),
        "double_support_pct": stance and max(0.0, 200 * stance - 100),  # two stances overlap by this much
        "step_length_legs": step_length,
        "step_length_m": _times(step_length, leg_m),
        "speed_legs_per_s": speed,
        "speed_m_per_s": _times(speed, leg_m),
        "foot_lift_legs": _typical(foot_lift_legs(w.body, stride) for w in in_plane for stride in w.strides),
        "arm_swing_legs": max(arms, default=None),
        "arm_swing_asymmetry_pct": 100 * (1 - min(arms) / max(arms)) if both_swing else None,
        "wrist_rise_legs": max(_arm_ranges(frontal), default=None),
        "trunk_lean_deg": median(np.concatenate([[], *map(_lean_deg, to_scale)])),
        "turn_time_s": _typical(turn.end_s - turn.start_s for turn in timed),
        "turn_steps": _typical(turn.steps or np.nan for turn in timed),
        "halt_count": len(halts_s) if steps else None,
        "halt_time_s": float(sum(halts_s)) if steps else None,
    }


def typical_step_time_s(passes: Sequence[Pass]) -> float | None:
    """Half the stride time, which a limp or a slanting view leaves alone."""
    return _typical(stride_time_s(stride) / 2 for walk in passes for stride in walk.strides)


def _typical(values: Iterable[float]) -> float | None:
    """The mean of the middle half: first and last steps and tracking faults fall outside it."""
    known = np.sort([value for value in values if np.isfinite(value)])
    quarter = (len(known) + 1) // 4
    return float(known[quarter : len(known) - quarter].mean()) if len(known) else None


def _times(value: float | None, factor: float | None) -> float | None:
    return None if value is None or factor is None else value * factor


def measured_leg_m(walk: Pass) -> float | None:
    """None for pixels, and for a length that no leg has: the units were then given wrongly."""
    leg = median(walk.body.leg[walk.frames]) or 0
    return leg if walk.body.motion.units == "m" and MIN_LEG_M < leg < MAX_LEG_M else None


def _variability(strides: Sequence[Stride]) -> float | None:
    pairs = dict.fromkeys(pair for stride in strides for pair in (stride[:2], stride[1:]))
    by_foot = [np.sort([b.strike_s - a.strike_s for a, b in pairs if b.foot == foot]) for foot in (0, 1)]
    by_foot = [times_s[np.isfinite(times_s)] for times_s in by_foot]
    count = sum(map(len, by_foot))
    if count < MIN_STEPS_FOR_VARIABILITY or not all(map(len, by_foot)):
        return None
    variance = sum(len(times_s) * times_s.var() for times_s in by_foot) / (count - 2)
    return float(np.sqrt(variance) / np.concatenate(by_foot).mean())


def _stride_length_legs(walk: Pass, stride: Stride) -> float:
    """Between two footfalls of one foot, each read while that foot bears the weight and so lies still."""
    body, frames = walk.body, stride_frames(walk.body, stride)
    if body.camera_moves[frames].any():
        # With no fixed floor to measure on: both toes are down when they are furthest apart.
        toes = foot_lead(body, walk.stretch, "toe", frames)
        return float(np.ptp(toes[:, 0] - toes[:, 1]))
    ends = [frames.start, frames.stop - 1]
    ankles = body.joints["ankle"][ends]
    offsets = (ankles[:, 1 - stride[0].foot] - ankles.mean(axis=1))[:, ::2]
    footfalls = body.path[ends, : offsets.shape[1]] + offsets
    return float(np.linalg.norm(footfalls[1] - footfalls[0]))


def _arm_ranges(strides: Sequence[tuple[Pass, Stride]]) -> list[float]:
    """The typical range of each wrist that is seen in at least a third of the strides."""
    ranges: tuple[list[float], list[float]] = ([], [])
    for walk, stride in strides:
        frames = stride_frames(walk.body, stride)
        arms = walk.body.joints["wrist"][frames] - walk.body.joints["shoulder"][frames]
        reach = arms[..., 1] if walk.stretch.view == "frontal" else walk.stretch.forward(arms)
        for found, arm in zip(ranges, reach.T, strict=True):
            if np.isfinite(arm).mean() >= MIN_ARM_SEEN:
                found.append(float(np.nanmax(arm) - np.nanmin(arm)))
    typical = (_typical(found) for found in ranges if 3 * len(found) >= len(strides))
    return [value for value in typical if value is not None]


def _lean_deg(walk: Pass) -> Floats:
    trunk = walk.body.joints["shoulder"][walk.frames].mean(axis=1)
    return np.degrees(np.arctan2(walk.stretch.forward(trunk), -trunk[:, 1]))
