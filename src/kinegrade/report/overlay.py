"""Skeletons drawn on the video itself, for checking the tracking. These pictures show the patient."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path

import cv2
import numpy as np

from kinegrade.core.arrays import Pixels
from kinegrade.core.motion import Motion
from kinegrade.io.frame import Frame
from kinegrade.io.video import Video
from kinegrade.io.video_writer import write_video

VIDEO_PX = 1280
STILL_PX = 640
MIN_CONFIDENCE = 0.2
BLUE, ORANGE, WHITE, GREY, BLACK = (86, 180, 233), (230, 159, 0), (255, 255, 255), (150, 150, 150), (0, 0, 0)


def write_overlay(video: Video, motions: Sequence[Motion], picked: Collection[str], path: Path) -> None:
    """The picked tracks are in colour, left in blue and right in orange, and the others in grey."""
    write_video(((frame.time_s, _drawn(frame, motions, picked, VIDEO_PX)) for frame in video.frames()), path)


def still(source: Path, time_s: float, motions: Sequence[Motion], picked: Collection[str]) -> bytes:
    """The overlay at one moment, as a JPEG."""
    picture = _drawn(next(Video(source, time_s, time_s).frames()), motions, picked, STILL_PX)
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()


def _drawn(frame: Frame, motions: Sequence[Motion], picked: Collection[str], max_side_px: int) -> Pixels:
    picture = frame.picture(max_side_px)
    shrink = np.divide(picture.shape[1::-1], frame.size_px)
    for motion in motions:
        index = np.searchsorted(motion.times_s, frame.time_s)
        if index == len(motion.times_s) or not math.isclose(motion.times_s[index], frame.time_s):
            continue
        sure = np.flatnonzero(motion.confidence[index] > MIN_CONFIDENCE).tolist()
        spots = {
            point: tuple(round(px) for px in motion.positions[index, point, :2] * shrink) for point in sure
        }
        for a, b in motion.skeleton.edges:
            if a in spots and b in spots:
                colour = _colour(motion, a, b) if motion.track in picked else GREY
                cv2.line(picture, spots[a], spots[b], colour, 2, cv2.LINE_AA)
        if spots:
            x, y = min(spots.values(), key=lambda spot: spot[1])
            for colour, thickness in ((BLACK, 5), (WHITE, 2)):
                cv2.putText(
                    picture,
                    motion.track,
                    (x, max(y - 15, 25)),
                    cv2.FONT_HERSHEY_SIMPLEX,
                    0.9,
                    colour,
                    thickness,
                )
    return picture


def _colour(motion: Motion, a: int, b: int) -> tuple[int, int, int]:
    sides = {motion.side or motion.skeleton.points[point].split("_")[0] for point in (a, b)}
    return BLUE if sides == {"left"} else ORANGE if sides == {"right"} else WHITE
