"""Skeletons for the page: packed frames for assets/player.js, and still poses for print."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import SIDES
from kinegrade.report.page import as_base64

MIN_CONFIDENCE = 0.3  # below this, trackers place a point by guessing
MAX_RATE_HZ = 60.0  # screens show no more
BUDGET_BYTES = 1_600_000  # ten minutes of one body at 30 frames a second; more is thinned evenly
HEADER_BYTES = 16  # a frame's time, centre and size
HOLD_S = 0.1  # a pose further than this from the clock is not shown
SCENE_WIDTH = 1000.0  # the scene's units, whatever the motions' own
SCENE_SHAPES = (0.3, 1.0)  # its least and greatest height over width
CLOSE_UP_ROOM = 1.4  # a close-up's width over the pose's size
LEVELS = 254  # a coordinate is one byte within its pose's square, and 255 means missing


class Pose(NamedTuple):
    """One track at one time, in the scene's units."""

    track: "Track"
    time_s: float
    bones: dict[str, str]  # SVG path data for each side
    centre: list[float]
    size: float
    top: float


@dataclass(frozen=True, eq=False)
class Track:
    """The frames of a motion that are shown, in the scene's units."""

    motion: Motion
    picked: bool
    times_s: Floats
    points: Floats  # (frames, points, 2); each frame has at least one

    @property
    def bones(self) -> dict[str, list[tuple[int, int]]]:
        """Edges by side. A hand's all take the hand's side, and a point that none joins is a dot."""
        skeleton = self.motion.skeleton
        bones: dict[str, list[tuple[int, int]]] = {}
        loose = set(range(len(skeleton.points))).difference(*skeleton.edges)
        for edge in (*skeleton.edges, *((point, point) for point in sorted(loose))):
            names = [skeleton.points[end] for end in edge]
            sides = (side for side in SIDES if all(name.startswith(side) for name in names))
            bones.setdefault(next(sides, self.motion.side or "middle"), []).append(edge)
        return bones

    def pose(self, time_s: float) -> Pose:
        frame = int(np.abs(self.times_s - time_s).argmin())
        points = self.points[frame]
        known = np.isfinite(points[:, 0])
        centre, size = _squares(points)
        bones = {
            side: "".join(
                "M{:.2f} {:.2f} {:.2f} {:.2f}".format(*points[a], *points[b])
                for a, b in edges
                if known[a] and known[b]
            )
            for side, edges in self.bones.items()
        }
        top = float(points[known, 1].min())
        return Pose(self, float(self.times_s[frame]), bones, centre.tolist(), float(size), top)

    def clearest_s(self, span: Motion) -> float:
        """The time nearest the middle of `span` at which the most points are seen."""
        start_s, end_s = span.times_s[[0, -1]]
        inside = (self.times_s >= start_s) & (self.times_s <= end_s)
        seen = np.isfinite(self.points[:, :, 0]).sum(axis=1)
        off_middle_s = np.abs(self.times_s - (start_s + end_s) / 2)
        return float(self.times_s[np.lexsort((off_middle_s, -seen, ~inside))[0]])


class CloseUp(NamedTuple):
    tracks: list[Track]  # it follows the first of these that is in view
    still: Pose


@dataclass(frozen=True, eq=False)
class Animation:
    tracks: list[Track]  # the picked ones last, so that they are drawn on top
    close_ups: list[CloseUp]
    height: float
    rate_hz: float

    width = SCENE_WIDTH
    close_up_room = CLOSE_UP_ROOM

    @property
    def start_s(self) -> float:
        return min(float(track.times_s[0]) for track in self.tracks)

    @property
    def end_s(self) -> float:
        return max(float(track.times_s[-1]) for track in self.tracks)

    @property
    def hold_s(self) -> float:
        return max(HOLD_S, 1 / self.rate_hz)

    @property
    def scene(self) -> list[Pose]:
        """Everyone in view at the time of the first close-up."""
        time_s = self.close_ups[0].still.time_s
        poses = (track.pose(time_s) for track in self.tracks)
        return [pose for pose in poses if abs(pose.time_s - time_s) <= self.hold_s]

    def to_json(self) -> dict[str, Any]:
        return {
            "start": self.start_s,
            "end": self.end_s,
            "poster": self.close_ups[0].still.time_s,
            "hold": self.hold_s,
            "width": self.width,
            "height": self.height,
            "room": self.close_up_room,
            "levels": LEVELS,
            "tracks": [_packed(track, self.start_s) for track in self.tracks],
        }


def animation(motions: Sequence[Motion], picked: Mapping[Motion, Sequence[str]]) -> Animation | None:
    """All `motions` in one scene, or None if no point was seen.

    `picked` gives each span measured, with the names of the tracks that it came from.
    """
    measured = {name for names in picked.values() for name in names}
    rate_hz = _affordable_rate_hz(motions)
    shown = [(motion, *_frames(motion, rate_hz)) for motion in motions]
    shown = [(motion, times_s, points) for motion, times_s, points in shown if len(times_s)]
    if not shown:
        return None
    lead, _, lead_points = max(shown, key=lambda each: (each[0].track in measured, len(each[1])))
    facing = _facing(lead_points)
    flat = [points @ facing for *_, points in shown]
    corner, (width, height) = _bounds(flat, lead.frame_size_px if lead.units == "px" else None)
    scale = SCENE_WIDTH / width
    tracks = [
        Track(motion, motion.track in measured, times_s, (points - corner) * scale)
        for (motion, times_s, _), points in zip(shown, flat, strict=True)
    ]
    by_name = {track.motion.track: track for track in tracks}
    groups = {span: [by_name[name] for name in names if name in by_name] for span, names in picked.items()}
    groups = {span: group for span, group in groups.items() if group} or {lead: [by_name[lead.track]]}
    close_ups = [CloseUp(group, group[0].pose(group[0].clearest_s(span))) for span, group in groups.items()]
    return Animation(sorted(tracks, key=lambda track: track.picked), close_ups, height * scale, rate_hz)


def _ticks(times_s: Floats, rate_hz: float) -> Ints:
    """The index of the first frame in each tick of a clock."""
    return np.unique(np.floor(times_s * rate_hz + 0.25), return_index=True)[1]  # 0.25: clear of rounding


def _affordable_rate_hz(motions: Sequence[Motion]) -> float:
    """The highest of 60, 30, 20, 15 and so on frames a second that fits the budget, but at least one."""
    seen = [(m.times_s[m.seen], HEADER_BYTES + 2 * len(m.skeleton.points)) for m in motions]
    for divisor in range(1, int(MAX_RATE_HZ)):
        rate_hz = MAX_RATE_HZ / divisor
        if sum(len(_ticks(times_s, rate_hz)) * frame_bytes for times_s, frame_bytes in seen) <= BUDGET_BYTES:
            return rate_hz
    return 1.0


def _frames(motion: Motion, rate_hz: float) -> tuple[Floats, Floats]:
    """The times and confident points of real frames: nothing is interpolated."""
    positions = motion.positions[:, :, : 3 if motion.is_3d else 2]
    usable = (motion.confidence >= MIN_CONFIDENCE) & np.isfinite(positions).all(axis=2)
    frames = np.flatnonzero(usable.any(axis=1))
    frames = frames[_ticks(motion.times_s[frames], rate_hz)]
    return motion.times_s[frames], np.where(usable[frames, :, None], positions[frames].astype(float), np.nan)


def _facing(points: Floats) -> Floats:
    """The projection. 3D is seen level and across its longest extent: a walk from the side."""
    if points.shape[2] == 2:
        return np.eye(2)
    ground = points[np.isfinite(points[:, :, 0])][:, [0, 2]]
    ground = ground - ground.mean(axis=0)
    x, z = np.linalg.eigh(ground.T @ ground).eigenvectors[:, -1]
    sign = np.copysign(1.0, x)
    return np.array([[sign * x, 0.0], [0.0, 1.0], [sign * z, 0.0]])


def _bounds(tracks: Sequence[Floats], frame_size_px: tuple[int, int] | None) -> tuple[Floats, Floats]:
    """The scene's corner and size: the video's frame, or else the space that the points move in."""
    if frame_size_px:
        return np.zeros(2), np.array(frame_size_px, float)
    # Quantiles, because one wild point must not shrink everyone to a dot.
    extents = np.concatenate([np.nanquantile(points, [0.001, 0.999], axis=(0, 1)) for points in tracks])
    low, high = extents.min(axis=0), extents.max(axis=0)
    width, height = (high - low) + (0.2 * (high - low).min() or 1.0)
    flattest, tallest = SCENE_SHAPES
    size = np.array([max(width, height / tallest), max(height, width * flattest)])
    return (low + high - size) / 2, size


def _squares(points: Floats) -> tuple[Floats, Floats]:
    """The centre and side of the square around each pose."""
    low, high = np.nanmin(points, axis=-2), np.nanmax(points, axis=-2)
    return (low + high) / 2, np.maximum((high - low).max(axis=-1), 1.0)


def _packed(track: Track, start_s: float) -> dict[str, Any]:
    """Coordinates are relative to each pose's own square, so a distant walker is as sharp as a near one."""
    centres, sizes = _squares(track.points)
    levels = ((track.points - centres[:, None]) / sizes[:, None, None] + 0.5) * LEVELS
    headers = np.column_stack([track.times_s - start_s, centres, sizes])
    return {
        "name": track.motion.track,
        "picked": track.picked,
        "bones": track.bones,
        "headers": as_base64(headers.astype("<f4").tobytes()),
        "points": as_base64(np.nan_to_num(levels.round(), nan=LEVELS + 1).astype(np.uint8).tobytes()),
    }
