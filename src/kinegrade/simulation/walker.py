"""A simulated walker whose footfalls are known, and cameras to film it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import uniform_filter1d

from kinegrade.core.arrays import Floats
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import SIDES, Side, skeleton_of

HEIGHT_M = 1.75
LEG_M = 0.49 * HEIGHT_M
ANKLE_HEIGHT_M = 0.07
RATE_HZ = 240
UP = np.array([0.0, -1.0, 0.0])


def ahead(yaw: Floats | float) -> Floats:
    return np.stack([np.cos(yaw), np.zeros_like(yaw), np.sin(yaw)], axis=-1)


def leftward(yaw: Floats | float) -> Floats:
    return ahead(yaw + np.pi / 2)


class Footfall(NamedTuple):
    foot: int
    toe_off_s: float
    heel_strike_s: float
    where: Floats


@dataclass
class Walker:
    """Starts at the origin facing along x. Chain `walk`, `turn` and `stand`, then take `motion()`."""

    step_m: float = 0.6
    step_s: float = 0.55
    stance: float = 0.62
    lift_m: float = 0.12
    arms_m: tuple[float, float] = (0.3, 0.3)  # each wrist's range, left and right
    lean_deg: float = 0.0
    sway_m: float = 0.0
    now_s: float = 0.5
    place: Floats = field(default_factory=lambda: np.zeros(3))
    yaws: list[tuple[float, float]] = field(default_factory=lambda: [(0.0, 0.0)])  # time, angle
    footfalls: list[Footfall] = field(default_factory=list)

    def _step(self, duration_s: float, yaw: float) -> None:
        foot = len(self.footfalls) % 2
        self.now_s += duration_s
        swing_s = 2 * (1 - self.stance) * min(duration_s, self.step_s)
        where = self.place + (0.06, -0.06)[foot] * leftward(yaw)
        self.footfalls.append(Footfall(foot, self.now_s - swing_s, self.now_s, where))

    def walk(self, steps: int, times_s: Iterable[float] | None = None) -> Self:
        for duration_s in times_s if times_s is not None else [self.step_s] * steps:
            self.place = self.place + self.step_m * ahead(self.yaws[-1][1])
            self._step(duration_s, self.yaws[-1][1])
        return self

    def turn(self, duration_s: float = 2.0, steps: int = 4, angle: float = np.pi) -> Self:
        yaw = self.yaws[-1][1]
        self.yaws += [(self.now_s, yaw), (self.now_s + duration_s, yaw + angle)]
        for step in range(steps):
            self._step(duration_s / steps, yaw + angle * (step + 1) / steps)
        return self

    def stand(self, duration_s: float) -> Self:
        self.now_s += duration_s
        return self

    def events(self, kind: str) -> list[tuple[Side, float]]:
        return [(SIDES[foot], on if kind == "heel_strike" else off) for foot, off, on, _ in self.footfalls]

    def motion(self, fps: float = 30, heading_deg: float = 0, elbows: bool = False) -> Motion:
        """Metric 3D on camera axes, centred on the middle of the path."""
        times_s = np.arange(0, self.now_s + 0.5, 1 / RATE_HZ)
        yaw = np.interp(times_s, *np.transpose(self.yaws))
        front, left = ahead(yaw), leftward(yaw)
        floor = np.stack([np.tile(side * 0.06 * left[0], (len(yaw), 1)) for side in (1, -1)])
        lifts = np.zeros((2, len(yaw), 1))
        for foot, off_s, on_s, where in self.footfalls:
            first = int(off_s * RATE_HZ)
            phase = np.clip((times_s[first:] - off_s) / (on_s - off_s), 0, 1)[:, None]
            floor[foot, first:] += (where - floor[foot, -1]) * (1 - np.cos(np.pi * phase)) / 2
            lifts[foot, first:] += self.lift_m * np.sin(np.pi * phase) ** 2
        ankles = floor + (lifts + ANKLE_HEIGHT_M) * UP
        pelvis = uniform_filter1d(floor.mean(axis=0), round(self.step_s * RATE_HZ), axis=0, mode="nearest")
        pelvis += self.sway_m * np.sin(2 * times_s)[:, None] * (front + left)
        reach = np.linalg.norm(floor - pelvis, axis=2).max(axis=0)[:, None] + 0.03
        pelvis += (ANKLE_HEIGHT_M + np.sqrt((0.99 * LEG_M) ** 2 - reach**2)) * UP
        lean = np.radians(self.lean_deg)
        neck = pelvis + 0.5 * (np.cos(lean) * UP + np.sin(lean) * front)
        lead = np.sum((floor[0] - floor[1]) * front, axis=1, keepdims=True) / max(self.step_m, 0.01)

        points = {"nose": neck + 0.2 * UP + 0.1 * front}
        for name, sign, ankle, arm_m in zip(SIDES, (1, -1), ankles, self.arms_m, strict=True):
            hip, shoulder = pelvis + sign * 0.09 * left, neck + sign * 0.18 * left
            span = np.linalg.norm(ankle - hip, axis=1, keepdims=True)
            bend = np.sqrt(np.maximum(LEG_M**2 - span**2, 0)) / 2 * np.cross(left, hip - ankle) / span
            swing = -sign * lead * arm_m / 2
            wrist = shoulder + swing * front - np.sqrt(0.55**2 - swing**2) * UP
            joints = {
                "hip": hip,
                "knee": (hip + ankle) / 2 + bend * np.sign(np.sum(bend * front, axis=1, keepdims=True)),
                "ankle": ankle,
                "heel": ankle - 0.05 * front - 0.05 * UP,
                "toe": ankle + 0.17 * front - 0.05 * UP,
                "shoulder": shoulder,
                "wrist": wrist,
            }
            if elbows:  # no measure needs them, but a drawing's arms do
                joints["elbow"] = (shoulder + wrist) / 2 - 0.04 * front
            points |= {f"{name}_{joint}": path for joint, path in joints.items()}
        skeleton = skeleton_of(points)
        positions = np.stack([points[name] for name in skeleton.points], axis=1)
        positions[..., ::2] -= (pelvis.min(axis=0) + pelvis.max(axis=0))[::2] / 2
        heading = np.radians(heading_deg)
        positions = positions @ np.array([ahead(heading), -UP, leftward(heading)])
        frames = np.arange(0, len(times_s) - 1, RATE_HZ / fps).round().astype(int)
        return Motion(times_s[frames], positions[frames], np.ones(positions[frames].shape[:2]), skeleton, "m")


def film(
    motion: Motion, distance_m: float = 7.0, noise_px: float = 1.0, pan: bool = False, seed: int = 0
) -> Motion:
    """Through a level pinhole camera 1 m above the floor, which may turn to follow the walker."""
    x, y, z = np.moveaxis(motion.positions + np.array([0, 1.0, distance_m]), 2, 0)
    if pan:
        aim = uniform_filter1d(np.arctan2(x, z).mean(axis=1), 15, mode="nearest")[:, None]
        x, z = x * np.cos(aim) - z * np.sin(aim), x * np.sin(aim) + z * np.cos(aim)
    pixels = 1500 * np.stack([x / z, y / z], axis=2) + [960, 540]
    pixels += np.random.default_rng(seed).normal(0, noise_px, pixels.shape)
    return replace(motion, positions=pixels, units="px", frame_size_px=(1920, 1080))
