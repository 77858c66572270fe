"""A track made ready for gait: cleaned, evenly sampled, and placed on the floor in leg lengths."""

from dataclasses import dataclass

import numpy as np

from kinegrade.core.arrays import Bools, Floats
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import SIDES
from kinegrade.exams.gait.swaps import unswap
from kinegrade.signals.series import resample, running_median, smooth, time_grid

RATE_HZ = 30
SECOND = RATE_HZ + 1  # frames in a centred window of one second
MAX_GAP_S = 0.3
SMOOTHING_FRAMES = 1.2
MIN_CONFIDENCE = 0.2
CLEAR_CONFIDENCE = 0.5

LEG_JOINTS = ("hip", "knee", "ankle", "heel", "toe")
ARM_JOINTS = ("shoulder", "elbow", "wrist")
JOINTS = LEG_JOINTS + ARM_JOINTS

SEATED_THIGH_DROP = 0.55  # of the shank's; a deep crouch still gives 0.7
STILL_CAMERA_LEGS_PER_S = 0.08  # a planted foot seems to drift this fast from tracking noise alone
USUAL_DISTANCE_LEGS = 6.0  # from the camera, where the frame size is unknown
USUAL_FOCAL_LENGTH = 0.8  # of the frame's longer side: a phone's main camera


@dataclass(frozen=True, eq=False)
class Body:
    """Every array has a row for each of `times_s`."""

    motion: Motion
    times_s: Floats
    joints: dict[str, Floats]  # (frames, 2 sides, axes), in leg lengths from the middle of the hips
    leg: Floats  # thigh plus shank, in the motion's units
    path: Floats  # (frames, 2): the feet over the floor, across the picture and in depth, in leg lengths
    camera_speed: Floats  # leg lengths a second
    tracked: Bools  # hips, knees and ankles are there
    upright: Bools  # tracked, and not sitting or lying
    cut_off: Bools  # the trunk is there, but the feet are out of frame or hidden
    swapped_share: float
    square: bool  # whether x and y have the same unit

    def frames(self, start_s: float, end_s: float) -> slice:
        return slice(np.searchsorted(self.times_s, start_s), np.searchsorted(self.times_s, end_s, "right"))

    def apart(self, joint: str) -> Floats:
        """The left joint less the right."""
        return self.joints[joint][:, 0] - self.joints[joint][:, 1]


def prepare(motion: Motion) -> Body:
    times_s, points, square = _trusted_points(motion)
    rough_leg = median(_leg_length(points)) or 1.0
    legs, swapped = unswap(times_s, points[:, : len(LEG_JOINTS)], rough_leg)
    arms, _ = unswap(times_s, points[:, len(LEG_JOINTS) :], rough_leg)

    grid_s = time_grid(times_s, RATE_HZ)
    points = resample(times_s, np.concatenate([legs, arms], axis=1), grid_s, MAX_GAP_S)
    points = smooth(running_median(points, 3), SMOOTHING_FRAMES)
    hip, knee, ankle = points[:, 0], points[:, 1], points[:, 2]
    leg = _leg_length(points)
    tracked = leg > 0
    thigh_drop, shank_drop = (knee - hip)[..., 1].max(axis=1), (ankle - knee)[..., 1].max(axis=1)
    upright = tracked & (thigh_drop > SEATED_THIGH_DROP * shank_drop) & (thigh_drop + shank_drop > leg / 2)
    leg = smooth(running_median(np.where(upright, leg, np.nan), SECOND), RATE_HZ / 4)
    leg = np.full(len(leg), rough_leg) if motion.is_3d or not upright.any() else bridged(leg)

    centred = (points - hip.mean(axis=1)[:, None, None]) / leg[:, None, None, None]
    centred[~upright] = np.nan
    joints = dict(zip(JOINTS, centred.swapaxes(0, 1), strict=True))
    path, camera_speed = _floor_path(motion, np.where(upright[:, None, None], ankle, np.nan), leg, square)
    has_trunk = np.isfinite(points[:, [0, JOINTS.index("shoulder")]]).any(axis=(1, 2, 3))
    cut_off = has_trunk & ~np.isfinite(ankle).all(axis=(1, 2))
    return Body(
        motion, grid_s, joints, leg, path, camera_speed, tracked, upright, cut_off, swapped.mean(), square
    )


def median(values: Floats) -> float | None:
    """The median of the values that are there."""
    known = values[np.isfinite(values)]
    return float(np.median(known)) if known.size else None


def bridged(values: Floats) -> Floats:
    """A series with every gap filled by a straight line."""
    known = np.flatnonzero(np.isfinite(values))
    return np.interp(np.arange(len(values)), known, values[known]) if known.size else np.zeros(len(values))


def _trusted_points(motion: Motion) -> tuple[Floats, Floats, bool]:
    """Times at about `RATE_HZ` or less, points (frames, joints, sides, axes), and `Body.square`."""
    ticks = np.floor((motion.times_s - motion.times_s[0]) * RATE_HZ + 0.25)
    keep = np.unique(ticks, return_index=True)[1] if frame_rate_hz(motion) > 1.2 * RATE_HZ else slice(None)

    def above(confidence: float) -> Floats:
        pairs = [[motion.point(f"{side}_{joint}", confidence)[keep] for side in SIDES] for joint in JOINTS]
        return np.moveaxis(np.array(pairs), 2, 0)

    points = above(MIN_CONFIDENCE)
    # From the side, trackers doubt the far leg because it is hidden, yet place it well.
    twin_is_clear = np.isfinite(above(CLEAR_CONFIDENCE))[:, :, ::-1]
    twin_is_clear[:, JOINTS.index("elbow") :] = False
    points = np.where(twin_is_clear, above(0.0), points)
    points[(points == 0).all(axis=3) | ~np.isfinite(points).all(axis=3)] = (
        np.nan
    )  # some write 0, 0 for missing
    if motion.units == "m":
        return motion.times_s[keep], points, True

    hips = points[:, 0][np.isfinite(points[:, 0])]
    fractions = hips.size > 0 and np.mean(abs(hips - 0.5) < 0.6) > 0.8
    if fractions:
        points = points * (motion.frame_size_px or 1)
    if size := motion.frame_size_px or (fractions and (1, 1)):
        points[((points < 0) | (points > size)).any(axis=3)] = np.nan  # trackers guess on beyond the edge
    return motion.times_s[keep], points, bool(motion.frame_size_px or not fractions)


def frame_rate_hz(motion: Motion) -> float:
    return 1 / (median(np.diff(motion.times_s)) or np.inf)


def _leg_length(points: Floats) -> Floats:
    return np.linalg.norm(np.diff(points[:, :3], axis=1), axis=3).sum(axis=1).mean(axis=1)


def _floor_path(motion: Motion, ankles: Floats, leg: Floats, square: bool) -> tuple[Floats, Floats]:
    """`Body.path` and `Body.camera_speed`.

    One foot is always planted, so any steady movement of the slower foot is the camera's. Taking it out
    serves a panning camera, a treadmill and 3D poses centred on the hips alike.
    """
    level = ankles[..., ::2]  # x, and z where it is measured
    moves = np.diff(level, axis=0, prepend=level[:1]) / leg[:, None, None]
    slower = np.linalg.norm(moves, axis=2).argmin(axis=1)
    drift = smooth(running_median(moves[np.arange(len(moves)), slower], SECOND), RATE_HZ / 10)
    camera_speed = np.linalg.norm(drift, axis=1) * RATE_HZ
    moving = running_median(camera_speed, 3 * RATE_HZ + 1) > STILL_CAMERA_LEGS_PER_S
    feet = np.column_stack([bridged(axis) for axis in level.mean(axis=1).T])
    advance = np.diff(feet, axis=0, prepend=feet[:1]) / leg[:, None]
    path = np.cumsum(advance - np.where(moving[:, None], drift, 0), axis=0)
    if not motion.is_3d:
        # Depth shows only as size. It is good for telling passes and views apart, never for a length.
        distance = USUAL_DISTANCE_LEGS
        if motion.frame_size_px and motion.units == "px" and square:
            distance = max(distance, USUAL_FOCAL_LENGTH * max(motion.frame_size_px) / float(np.median(leg)))
        path = np.column_stack([path, -distance * np.log(leg / leg[0])])
    return path, np.where(moving, camera_speed, 0.0)
