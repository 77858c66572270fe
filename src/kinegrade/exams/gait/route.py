"""Where the person went: straight stretches, the view of each, and the turns between them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from kinegrade.core.arrays import Bools, Floats
from kinegrade.exams.gait.body import RATE_HZ, Body, bridged, median
from kinegrade.signals.series import running_median, runs, smooth

View = Literal["3d", "side", "oblique", "frontal"]

MAX_LOST_S = 2.0  # after longer than this, the person may be anywhere
STRAIGHT_LEGS = 0.7  # how far a straight stretch may stray from its line
MIN_TRAVEL_LEGS = 0.25
DEPTH_WEIGHT = 0.4  # depth from apparent size is that much less sure than movement across the picture
DEPTH_NOISE_LEGS = 0.7  # about a tenth in size, which posture alone can give
MIN_CORNER_DEG = 50
MIN_TURN_DEG = 120
SIDE_DEG = 20  # from the picture plane; lengths then shrink by at most 6%
FRONTAL_DEG = 60
FACE_ON_SHOULDERS_LEGS = 0.5  # their full width; it decides where a stretched picture bends the path
SIDE_ON_SHOULDERS_LEGS = FACE_ON_SHOULDERS_LEGS / 2
TURN_MARGIN_DEG = 30  # the trunk swings nearly this far in plain walking, as a tracker sees it
TURN_REACH_LEGS = 1.0  # a turn lies this near to the corner of the path


@dataclass(frozen=True, eq=False)
class Stretch:
    frames: slice
    heading: Floats  # a unit vector on the floor
    travel_legs: float
    view: View
    side_on: bool  # the shoulders are seen end on

    def forward(self, vectors: Floats) -> Floats:
        """How far vectors (..., axes) reach in the walking direction, as far as the view shows it."""
        if self.view == "3d":
            return vectors[..., ::2] @ self.heading
        return vectors[..., 0] * np.sign(self.heading[0])

    def progress(self, body: Body) -> Floats:
        """How far the feet have come in each frame of the stretch, in the terms of `forward`."""
        moved = body.path[self.frames] - body.path[self.frames.start]
        return moved @ self.heading if self.view in ("3d", "frontal") else self.forward(moved)


@dataclass(frozen=True, eq=False)
class Turn:
    body: Body
    start_s: float
    end_s: float
    timed: bool  # the whole rotation was seen; otherwise the span is just the time between passes
    steps: int = 0


def find_stretches(body: Body) -> list[Stretch]:
    present = body.upright.copy()
    for gap in runs(~present):
        present[gap] = (
            gap.start > 0 and gap.stop < len(present) and gap.stop - gap.start <= MAX_LOST_S * RATE_HZ
        )
    path = smooth(body.path, RATE_HZ / 6)
    weights = np.array([1, 1 if body.motion.is_3d else DEPTH_WEIGHT])
    stretches = (
        _stretch(body, slice(run.start + first, run.start + last + 1), path)
        for run in runs(present)
        for first, last in pairwise(_corners(path[run] * weights))
    )
    return [stretch for stretch in stretches if stretch]


def _corners(path: Floats) -> list[int]:
    """The ends and the sharp corners of a path, by Douglas and Peucker's splitting."""
    corners, pending = [0], [len(path) - 1]
    while pending:
        points = path[corners[-1] : pending[-1] + 1] - path[corners[-1]]
        along = np.clip(points @ points[-1] / max(points[-1] @ points[-1], 1e-12), 0, 1)
        # Measured from the furthest point so far, so that doubling back along the line counts too.
        stray = np.linalg.norm(points - np.maximum.accumulate(along)[:, None] * points[-1], axis=1)
        if stray.max() > STRAIGHT_LEGS:
            pending.append(corners[-1] + int(stray.argmax()))
        else:
            corners.append(pending.pop())
    while len(corners) > 2:
        bends = [_angle_deg(a, b) for a, b in pairwise(np.diff(path[corners], axis=0))]
        if min(bends) >= MIN_CORNER_DEG:
            break
        del corners[1 + int(np.argmin(bends))]
    return corners


def _angle_deg(a: Floats, b: Floats) -> float:
    return float(np.degrees(np.arctan2(abs(a[0] * b[1] - a[1] * b[0]), a @ b)))


def _stretch(body: Body, frames: slice, path: Floats) -> Stretch | None:
    travel = path[frames.stop - 1] - path[frames.start]
    if not body.motion.is_3d and abs(travel[0]) > abs(travel[1]):
        # Size is least sure at the edges of the picture, where a pass ends: take the trend in depth instead.
        across = path[frames, 0]
        ends = [across <= across.min() + np.ptp(across) / 3, across >= across.max() - np.ptp(across) / 3]
        run, rise = np.diff([np.median(path[frames][end], axis=0) for end in ends], axis=0)[0]
        travel[1] = travel[0] * rise / run
    if not body.motion.is_3d and abs(travel[1]) < DEPTH_NOISE_LEGS:
        travel = np.array([travel[0], 0])
    distance = float(np.linalg.norm(travel))
    if distance < MIN_TRAVEL_LEGS:
        return None
    heading = travel / distance
    shoulders = body.apart("shoulder", frames)
    width = shoulders[:, ::2] @ heading if body.motion.is_3d else shoulders[:, 0]
    side_on = abs(median(width) or 0) < SIDE_ON_SHOULDERS_LEGS
    face_on = (median(abs(width)) or 0) > FACE_ON_SHOULDERS_LEGS
    depth_deg = _angle_deg(abs(heading), np.array([1.0, 0.0]))
    view: View = "oblique"
    if body.motion.is_3d:
        view = "3d"
    elif depth_deg > FRONTAL_DEG or (face_on and depth_deg > SIDE_DEG):
        view = "frontal"
    elif depth_deg < SIDE_DEG and (side_on or body.camera_moves[frames].mean() < 0.5):
        view = "side"  # a camera that follows the walker hides the change in depth, but not the shoulders
    return Stretch(frames, heading, distance, view, side_on)


def doubles_back(before: Stretch, after: Stretch) -> bool:
    return _angle_deg(before.heading, after.heading) >= MIN_TURN_DEG


def timed_turn(body: Body, before: Stretch, after: Stretch) -> Turn | None:
    """The about-turn between two stretches, if the whole rotation of the shoulders shows."""
    frames = slice(before.frames.start, after.frames.stop)
    if before.view != after.view or before.view == "oblique":
        return None
    from_corner = np.linalg.norm(body.path[frames] - body.path[before.frames.stop - 1], axis=1)
    near = from_corner < TURN_REACH_LEGS
    if not body.upright[frames][near].all():  # as when the walker leaves the picture to turn
        return None
    yaw_deg = _yaw_deg(body.apart("shoulder", frames), before, near)
    turning = [run for run in runs(yaw_deg > TURN_MARGIN_DEG) if near[run].any()]
    turning = [run for run in turning if yaw_deg[run].max() > 90 - TURN_MARGIN_DEG]
    if not turning:
        return None
    middle = max(turning, key=lambda run: run.stop - run.start)
    # The margins at both ends are taken to pass at the rate of the middle.
    margin = round((middle.stop - middle.start) * TURN_MARGIN_DEG / (180 - 2 * TURN_MARGIN_DEG))
    first, last = frames.start + middle.start - margin, frames.start + middle.stop + margin
    if first < frames.start or last >= frames.stop or not body.upright[first:last].all():
        return None
    return Turn(body, float(body.times_s[first]), float(body.times_s[last]), timed=True)


def _yaw_deg(shoulders: Floats, stretch: Stretch, near: Bools) -> Floats:
    """How far the trunk faces off the line of walking, 0 to 90. It needs no left and right labels."""
    known = np.isfinite(shoulders[:, 0])
    if not (known & near).any():
        return np.zeros(len(shoulders))
    if stretch.view == "3d":
        width, full = abs(stretch.forward(shoulders)), np.linalg.norm(shoulders[:, ::2], axis=1)
    else:
        width = running_median(abs(shoulders[:, 0]), 7)
        full = np.nanmedian(width) if stretch.view == "frontal" else np.nanmax(width[near])
    angle = np.arccos if stretch.view == "frontal" else np.arcsin
    return bridged(np.degrees(angle(np.minimum(width / np.maximum(full, 1e-9), 1))))
