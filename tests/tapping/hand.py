"""A simulated hand whose movements are known.

A script is a list of acts. Each act is a function of time that gives some of the hand's controls.
Lengths are in palms, with the wrist at the origin and the fingers up.
"""

from dataclasses import replace
from itertools import accumulate

import numpy as np

from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import MEDIAPIPE_HAND
from kinegrade.exams.exam import Given
from kinegrade.exams.tapping import TAPPING

CLOSED = 0.1
CONTROLS = {"gap": CLOSED, "curl": 0.0, "follow": 0.0, "turn": 0.0, "x": 0.0, "y": 0.0}
KNUCKLES = np.array([(0.28, -0.96, 0), (0.05, -1.0, 0), (-0.17, -0.95, 0), (-0.38, -0.85, 0)])
PINCH = np.array([0.85, -1.05, -0.2])  # where the fingertips meet
PARTING = np.array([-0.35, -0.94, 0]) / np.hypot(0.35, 0.94)
PALM_CENTRE = np.array([0.0, -0.6, -0.3])


def wave(t, rate_hz):
    return (1 - np.cos(2 * np.pi * rate_hz * t)) / 2


def taps(count, rate_hz=2.0, amplitude=1.0, last=None, closed=CLOSED, follow=0.0):
    """Taps from `amplitude` to `last`. The other fingers copy the share `follow` of the index finger."""
    sizes = np.linspace(amplitude, last or amplitude, count)

    def controls(t):
        size = sizes[np.minimum(t * rate_hz, count - 1).astype(int)]
        return {"gap": closed + size * wave(t, rate_hz), "follow": follow}

    return count / rate_hz, controls


def hold(duration_s, **controls):
    return duration_s, lambda t: controls


def held_open(duration_s, rate_hz=2.0):
    """One tap that stops at its widest."""
    top_s = 0.5 / rate_hz
    return duration_s + 2 * top_s, lambda t: {
        "gap": CLOSED + wave(t - (t - top_s).clip(0, duration_s), rate_hz)
    }


def lowered(duration_s):
    return duration_s, lambda t: {"y": 3 * np.minimum(1, 2 * np.minimum(t, duration_s - t))}


def fists(count, rate_hz=1.5, depth=1.0):
    return count / rate_hz, lambda t: {"gap": 1.2, "curl": depth * wave(t, rate_hz)}


def turns(count, rate_hz=1.5):
    return count / rate_hz, lambda t: {"gap": 1.0, "turn": 2.8 * wave(t, rate_hz)}


def tremor(duration_s, gap=0.6, fingers=0.15, wrist=0.0):
    return duration_s, lambda t: {"gap": gap + fingers * wave(t, 5), "x": wrist * wave(t, 5)}


def gestures(duration_s):
    return duration_s, lambda t: {"gap": CLOSED + wave(t, 0.9), "x": 4 * wave(t, 0.6), "y": 2 * wave(t, 0.4)}


def _shape(gap, curl, follow, turn, x, y):
    """The 21 points at each time."""
    gap, curl, follow = gap[:, None], curl[:, None], follow[:, None]
    index_move = 0.65 * gap * PARTING
    tips = [PINCH - 0.35 * gap * PARTING, PINCH + index_move]
    tips += [knuckle + [0, -0.6, -0.3] + follow * index_move for knuckle in KNUCKLES[1:]]
    points = [np.zeros_like(tips[0])]
    for root, tip in zip([np.array([0.25, -0.2, 0]), *KNUCKLES], tips, strict=True):
        curled = tip + curl * (PALM_CENTRE + root / 5 - tip)
        points += [root + share * (curled - root) for share in (0, 0.45, 0.75, 1)]
    across, up, depth = np.stack(points).T
    cos, sin = np.cos(turn)[:, None], np.sin(turn)[:, None]
    return np.stack(
        [across * cos - depth * sin + x[:, None], up + y[:, None], across * sin + depth * cos], -1
    )


def hand(
    *script, fps=30, noise=0.005, uneven=0.0, at=(4.0, 5.0), mirror=False, metric=False, seed=0, **fields
):
    """Pixels, with a palm of 100, or metres. `noise` is in palms and `uneven` in frames."""
    random = np.random.default_rng(seed)
    edges_s = [0, *accumulate(duration_s for duration_s, _ in script)]
    frames = np.arange(round(edges_s[-1] * fps))
    times_s = (frames + uneven * random.random(len(frames))) / fps
    controls = {name: np.full(len(frames), value) for name, value in CONTROLS.items()}
    for start_s, (_, act) in zip(edges_s, script, strict=False):
        during = times_s >= start_s
        for name, values in (CONTROLS | act(times_s[during] - start_s)).items():
            controls[name][during] = values
    points = _shape(**controls) * [-1 if mirror else 1, 1, 1] + [*at, 0]
    points += random.normal(0, noise, points.shape)
    positions, units = (points * 0.09, "m") if metric else (points[..., :2] * 100, "px")
    return Motion(times_s, positions, np.ones(points.shape[:2]), MEDIAPIPE_HAND, units, **fields)


def frames(motion, keep, **fields):
    arrays = {name: getattr(motion, name)[keep] for name in ("times_s", "positions", "confidence")}
    return replace(motion, **arrays, centred_m=None, **fields)


def lost(motion, start_s, end_s):
    return frames(motion, (motion.times_s < start_s) | (motion.times_s >= end_s))


def spiked(motion, times_s, length=1):
    """The index tip jumps a palm away for `length` frames."""
    positions = motion.positions.copy()
    for first in np.searchsorted(motion.times_s, times_s):
        positions[first : first + length, 8, 1] -= 100
    return replace(motion, positions=positions)


def examine(*motions, **given):
    return TAPPING.examine(motions, Given(**given))


def outcome(*motions, **given):
    (only,) = examine(*motions, **given).outcomes
    return only


def times_of(findings, kind):
    return np.array([event.time_s for event in findings.events if event.kind == kind])
