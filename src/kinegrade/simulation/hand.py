"""A simulated hand whose movements are known.

A script is a list of acts. Each act is a function of time that gives some of the hand's controls.
Lengths are in palms, with the wrist at the origin and the fingers up.
"""

from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import Any

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import MEDIAPIPE_HAND

Controls = Mapping[str, Floats | float]
Act = tuple[float, Callable[[Floats], Controls]]  # its duration, and the controls at each time from its start

CLOSED = 0.1
CONTROLS = {"gap": CLOSED, "curl": 0.0, "follow": 0.0, "turn": 0.0, "x": 0.0, "y": 0.0}
KNUCKLES = np.array([(0.28, -0.96, 0), (0.05, -1.0, 0), (-0.17, -0.95, 0), (-0.38, -0.85, 0)])
PINCH = np.array([0.85, -1.05, -0.2])  # where the fingertips meet
PARTING = np.array([-0.35, -0.94, 0]) / np.hypot(0.35, 0.94)
PALM_CENTRE = np.array([0.0, -0.6, -0.3])


def wave(t: Floats, rate_hz: float) -> Floats:
    return (1 - np.cos(2 * np.pi * rate_hz * t)) / 2


def taps(
    count: int,
    rate_hz: float = 2.0,
    amplitude: float = 1.0,
    last: float | None = None,
    closed: float = CLOSED,
    follow: float = 0.0,
) -> Act:
    """Taps from `amplitude` to `last`. The other fingers copy the share `follow` of the index finger."""
    sizes = np.linspace(amplitude, last or amplitude, count)

    def controls(t: Floats) -> Controls:
        size = sizes[np.minimum(t * rate_hz, count - 1).astype(int)]
        return {"gap": closed + size * wave(t, rate_hz), "follow": follow}

    return count / rate_hz, controls


def hold(duration_s: float, **controls: float) -> Act:
    return duration_s, lambda t: controls


def _shape(gap: Floats, curl: Floats, follow: Floats, turn: Floats, x: Floats, y: Floats) -> Floats:
    """The 21 points at each time."""
    gap, curl, follow = gap[:, None], curl[:, None], follow[:, None]
    index_move = 0.65 * gap * PARTING
    tips = [PINCH - 0.35 * gap * PARTING, PINCH + index_move]
    tips += [knuckle + np.array([0, -0.6, -0.3]) + follow * index_move for knuckle in KNUCKLES[1:]]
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
    *script: Act,
    fps: float = 30,
    noise: float = 0.005,
    uneven: float = 0.0,
    at: tuple[float, float] = (4.0, 5.0),
    turned: float = 0.0,
    mirror: bool = False,
    metric: bool = False,
    seed: int = 0,
    **fields: Any,
) -> Motion:
    """Pixels, with a palm of 100, or metres. `noise` is in palms, `uneven` in frames, `turned` in radians."""
    random = np.random.default_rng(seed)
    edges_s = [0, *accumulate(duration_s for duration_s, _ in script)]
    frames = np.arange(round(edges_s[-1] * fps))
    times_s = (frames + uneven * random.random(len(frames))) / fps
    controls = {name: np.full(len(frames), value) for name, value in CONTROLS.items()}
    for start_s, (_, act) in zip(edges_s, script, strict=False):
        during = times_s >= start_s
        for name, values in {**CONTROLS, **act(times_s[during] - start_s)}.items():
            controls[name][during] = values
    controls["turn"] += turned
    points = _shape(**controls) * [-1 if mirror else 1, 1, 1] + [*at, 0]
    points += random.normal(0, noise, points.shape)
    positions = points * 0.09 if metric else points[..., :2] * 100
    return Motion(
        times_s, positions, np.ones(points.shape[:2]), MEDIAPIPE_HAND, "m" if metric else "px", **fields
    )
