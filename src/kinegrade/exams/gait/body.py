"""A track made ready for gait: cleaned, evenly sampled, and placed on the floor in leg lengths."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kinegrade.core.arrays import Bools, Floats
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import SIDES
from kinegrade.signals.series import resample, running_median, runs, smooth, time_grid

RATE_HZ = 30
SECOND = RATE_HZ + 1  # frames in a centred window of one second
MAX_GAP_S = 0.3
SMOOTHING_FRAMES = 1.2
MIN_CONFIDENCE = 0.2
CLEAR_CONFIDENCE = 0.5
FOOT = ("ankle", "heel", "toe")
JOINTS = ("hip", "knee", *FOOT, "shoulder", "wrist")

MAX_JITTER_LEGS = 0.15  # the usual change of velocity from frame to frame; no body moves so
SEATED_THIGH_DROP = 0.55  # of the shank's; a deep crouch still gives 0.7
STILL_CAMERA_LEGS_PER_S = 0.02
ANKLE_CREEP = 0.08  # of the walking speed: a planted foot's ankle rolls forward about this fast
MIN_CAMERA_MOVE_S = 1.5  # as smoothed; anything briefer is feet that slip at the edge of the picture
USUAL_DISTANCE_LEGS = 6.0  # from the camera, where the frame size is unknown
USUAL_FOCAL_LENGTH = 0.8  # of the frame's longer side: a phone's main camera


@dataclass(frozen=True, eq=False)
class Body:
    motion: Motion
    square: bool  # whether x and y have the same unit
    samples_s: Floats
    samples: dict[str, Floats]  # (samples, 2 sides, axes), in leg lengths from the middle of the hips
    times_s: Floats  # even; the arrays from here on have a row for each
    leg: Floats  # thigh plus shank, in the motion's units
    path: Floats  # (frames, 2): the feet over the floor, across the picture and in depth, in leg lengths
    camera_moves: Bools
    tracked: Bools  # hips, knees and ankles are there, and do not jump about
    upright: Bools  # tracked, and not sitting or lying
    cut_off: Bools  # the trunk is there, but the feet are out of frame or hidden
    swapped_s: Floats = field(default_factory=lambda: np.empty(0))  # when the feet had to be relabelled

    @cached_property
    def joints(self) -> dict[str, Floats]:
        """`samples`, smoothed and on `times_s`."""
        return {
            joint: np.where(self.upright[:, None, None], _even(self.samples_s, points, self.times_s), np.nan)
            for joint, points in self.samples.items()
        }

    def frames(self, start_s: float, end_s: float) -> slice:
        return slice(np.searchsorted(self.times_s, start_s), np.searchsorted(self.times_s, end_s, "right"))

    def rows(self, frames: slice) -> slice:
        """The samples that lie within some frames."""
        return slice(*np.searchsorted(self.samples_s, self.times_s[[frames.start, frames.stop - 1]]))

    def apart(self, joint: str, frames: slice) -> Floats:
        """The left joint less the right."""
        return self.joints[joint][frames, 0] - self.joints[joint][frames, 1]


def prepare(motion: Motion) -> Body:
    """Nothing here depends on which side is which, as trackers often swap them."""
    samples_s, points, square = _trusted_points(motion)
    points = points if motion.is_3d else _stood_up(points)
    grid_s = time_grid(samples_s, RATE_HZ)
    hips = points[:, 0].mean(axis=1)
    bones = np.diff(points[:, :3], axis=1)
    leg = _even(samples_s, np.linalg.norm(bones, axis=3).sum(axis=1).mean(axis=1), grid_s)
    thigh_drop, shank_drop = _even(samples_s, bones[..., 1].max(axis=2), grid_s).T
    jerks = np.linalg.norm(np.diff(points[:, :3].mean(axis=2), 2, axis=0), axis=2).mean(axis=1)
    jitter = running_median(resample(samples_s[1:-1], jerks, grid_s, MAX_GAP_S), SECOND)
    tracked = (leg > 0) & ~(jitter > MAX_JITTER_LEGS * leg)
    upright = tracked & (thigh_drop > SEATED_THIGH_DROP * shank_drop) & (thigh_drop + shank_drop > leg / 2)
    leg = smooth(running_median(np.where(upright, leg, np.nan), SECOND), RATE_HZ / 4)
    leg = bridged(leg) if upright.any() and not motion.is_3d else np.full(len(leg), median(leg) or 1.0)

    centred = (points - hips[:, None, None]) / np.interp(samples_s, grid_s, leg)[:, None, None, None]
    samples = dict(zip(JOINTS, centred.swapaxes(0, 1), strict=True))
    ankles = points[:, JOINTS.index("ankle")]
    ankles[np.isnan(ankles).any(axis=(1, 2))] = np.nan
    ankles = _even(samples_s, np.sort(ankles, axis=1), grid_s)
    path, camera_moves = _floor_path(motion, np.where(upright[:, None, None], ankles, np.nan), leg)
    trunk = np.fmax.reduce(points[..., 0][:, [0, JOINTS.index("shoulder")]], axis=(1, 2))
    cut_off = np.isfinite(resample(samples_s, trunk, grid_s, MAX_GAP_S)) & np.isnan(ankles[:, 0, 0])
    return Body(
        motion, square, samples_s, samples, grid_s, leg, path, camera_moves, tracked, upright, cut_off
    )


def median(values: Floats) -> float | None:
    """The median of the values that are there."""
    known = values[np.isfinite(values)]
    return float(np.median(known)) if known.size else None


def bridged(values: Floats) -> Floats:
    """A series with every gap filled by a straight line."""
    known = np.flatnonzero(np.isfinite(values))
    return np.interp(np.arange(len(values)), known, values[known]) if known.size else np.zeros(len(values))


def frame_rate_hz(motion: Motion) -> float:
    return 1 / (median(np.diff(motion.times_s)) or np.inf)


def _even(samples_s: Floats, values: Floats, grid_s: Floats) -> Floats:
    return smooth(running_median(resample(samples_s, values, grid_s, MAX_GAP_S), 3), SMOOTHING_FRAMES)


def _trusted_points(motion: Motion) -> tuple[Floats, Floats, bool]:
    """Times at about `RATE_HZ` or less, points (samples, joints, sides, axes), and `Body.square`."""
    ticks = np.floor((motion.times_s - motion.times_s[0]) * RATE_HZ + 0.25)
    keep = np.unique(ticks, return_index=True)[1] if frame_rate_hz(motion) > 1.2 * RATE_HZ else slice(None)

    def above(confidence: float) -> Floats:
        pairs = [[motion.point(f"{side}_{joint}", confidence)[keep] for side in SIDES] for joint in JOINTS]
        return np.moveaxis(np.array(pairs), 2, 0)

    # From the side, trackers doubt the hidden far leg, yet place it well. The far arm they only guess.
    clear = above(CLEAR_CONFIDENCE)
    points = np.where(np.isfinite(clear[:, :, ::-1]), above(0.0), above(MIN_CONFIDENCE))
    points[:, JOINTS.index("wrist")] = clear[:, JOINTS.index("wrist")]
    unset = (points == 0).all(axis=3)  # some tools write zeros for a missing point
    points[unset | ~np.isfinite(points).all(axis=3)] = np.nan
    if motion.units == "m":
        return motion.times_s[keep], points, True

    hips = points[:, 0][np.isfinite(points[:, 0])]
    fractions = hips.size > 0 and np.mean(abs(hips - 0.5) < 0.6) > 0.8
    if fractions:
        points = points * (motion.frame_size_px or 1)
    if size := motion.frame_size_px or (fractions and (1, 1)):
        points[((points < 0) | (points > size)).any(axis=3)] = np.nan  # trackers guess on beyond the edge
    return motion.times_s[keep], points, bool(motion.frame_size_px or not fractions)


def _stood_up(points: Floats) -> Floats:
    """The picture turned by quarters until the legs point down: videos can lose their rotation tag."""
    x, y = (median(axis) or 0 for axis in (points[:, 2] - points[:, 0]).reshape(-1, 2).T)
    turns = np.array([[[1, 0], [0, 1]], [[0, 1], [-1, 0]], [[-1, 0], [0, -1]], [[0, -1], [1, 0]]])
    return points @ turns[np.argmax([y, x, -y, -x])]


def _floor_path(motion: Motion, ankles: Floats, leg: Floats) -> tuple[Floats, Bools]:
    """`Body.path` and `Body.camera_moves`.

    Feet are planted most of the time, so their commonest movement is the camera's. Taking it out
    serves a panning camera, a treadmill and 3D poses centred on the hips alike.
    """
    level = ankles[..., ::2]  # x, and z where it is measured
    moves = np.diff(level, axis=0, prepend=level[:1]) / leg[:, None, None]
    drift = smooth(np.where(np.isfinite(moves[:, 0]), _running_mode(moves), np.nan), RATE_HZ / 10)
    own = moves - drift[:, None]
    camera_speed, own_speed = (
        np.linalg.norm(smooth(v, RATE_HZ / 2), axis=1) for v in (drift, own.mean(axis=1))
    )
    noise = median(np.linalg.norm(own, axis=2).min(axis=1)) or 0
    camera_moves = camera_speed > STILL_CAMERA_LEGS_PER_S / RATE_HZ + 2 * noise + ANKLE_CREEP * own_speed
    for run in runs(camera_moves):
        camera_moves[run] = run.stop - run.start >= MIN_CAMERA_MOVE_S * RATE_HZ
    feet = np.column_stack([bridged(axis) for axis in level.mean(axis=1).T])
    advance = np.diff(feet, axis=0, prepend=feet[:1]) / leg[:, None]
    path = np.cumsum(advance - np.where(camera_moves[:, None], drift, 0), axis=0)
    if not motion.is_3d:
        # Depth shows only as size. It is good for telling passes and views apart, never for a length.
        distance = USUAL_DISTANCE_LEGS
        if motion.frame_size_px and motion.units == "px" and leg.min() > 1:
            distance = max(distance, USUAL_FOCAL_LENGTH * max(motion.frame_size_px) / float(np.median(leg)))
        path = np.column_stack([path, -distance * np.log(leg / leg[0])])
    return path, camera_moves


def _running_mode(moves: Floats) -> Floats:
    """For each axis, the mean of the densest quarter of both feet's moves in each second."""
    padded = np.pad(moves, [(SECOND // 2, SECOND // 2), (0, 0), (0, 0)], constant_values=np.nan)
    pooled = np.concatenate(
        [sliding_window_view(foot, SECOND, axis=0) for foot in padded.swapaxes(0, 1)], axis=2
    )
    quarters = sliding_window_view(np.sort(pooled), SECOND // 2, axis=2)
    widths = quarters[..., -1] - quarters[..., 0]
    densest = (
        widths <= np.fmin.reduce(widths, axis=2, keepdims=True) + 1e-9
    )  # all ties, to favour no direction
    return np.sum(quarters.mean(axis=3), axis=2, where=densest) / np.maximum(densest.sum(axis=2), 1)
