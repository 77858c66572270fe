"""Lengths and angles of a hand, frame by frame. None depends on which way is up."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from kinegrade.core.arrays import Bools, Floats
from kinegrade.core.motion import Motion

MIN_CONFIDENCE = 0.1
THUMB_TIP, INDEX_TIP = "thumb_tip", "index_finger_tip"
NEEDED = ("wrist", THUMB_TIP, INDEX_TIP)
INDEX_FINGER = ("index_finger_mcp", "index_finger_pip", "index_finger_dip", INDEX_TIP)
SAME_PLACE_PALMS = 2.0  # two hands held up side by side are further apart
HAND_PALMS = 2.0  # from the wrist to the tip of a straight index finger, at most
FRACTIONS_BELOW_PX = 2  # a palm this short means that the coordinates are not pixels


def point(motion: Motion, name: str) -> Floats:
    return motion.point(name, MIN_CONFIDENCE)


def length(motion: Motion, *chain: str) -> Floats:
    """The length of a chain of points."""
    links = pairwise(point(motion, name) for name in chain)
    return np.sum([np.linalg.norm(end - start, axis=1) for start, end in links], axis=0)


def palm_length(motion: Motion) -> Floats:
    """Wrist to index knuckle. The index finger, about as long, stands in where the palm is seen end-on."""
    palm, finger = length(motion, "wrist", INDEX_FINGER[0]), length(motion, *INDEX_FINGER)
    return np.fmax(np.fmax(palm, finger), length(motion, "wrist", INDEX_TIP) / HAND_PALMS)


def usable(motion: Motion) -> Bools:
    """The frames that show the points needed. Some tools write a lost hand as zeros."""
    return np.isfinite(length(motion, *NEEDED)) & (palm_length(motion) > 0)


def in_pixels(motion: Motion) -> Motion:
    """Fractions of a frame of known size, scaled so that x and y have one unit. Anything else as it is."""
    if motion.units != "px" or not motion.frame_size_px or (palm_length(motion) >= FRACTIONS_BELOW_PX).any():
        return motion
    return replace(motion, positions=motion.positions[..., :2] * motion.frame_size_px)


def _tips_from_wrist(motion: Motion) -> tuple[Floats, Floats]:
    wrist, thumb, index = (point(motion, name) for name in NEEDED)
    return thumb - wrist, index - wrist


def poses(motion: Motion) -> Floats:
    """For each frame: the palm's length, the side of the index finger that the thumb is on, and the wrist."""
    thumb, index = _tips_from_wrist(motion)
    thumb_side = thumb[:, 0] * index[:, 1] - thumb[:, 1] * index[:, 0]
    return np.column_stack([palm_length(motion), thumb_side, point(motion, "wrist")])


def usual_pose(poses: Floats) -> Floats:
    """The thumb's side is a mean, so that the frames with the fingers apart decide it."""
    pose = np.median(poses, axis=0)
    pose[1] = poses[:, 1].mean()
    return pose


def apart_palms(pose: Floats, other: Floats) -> Floats:
    return np.linalg.norm(pose[..., 2:] - other[..., 2:], axis=-1) / np.maximum(pose[..., 0], other[..., 0])


def may_be_one_hand(pose: Floats, other: Floats) -> bool:
    """Whether two poses are in one place and not mirror images, as a left and a right hand would be."""
    return bool(apart_palms(pose, other) <= SAME_PLACE_PALMS and pose[1] * other[1] >= 0)


def wrist_angle_deg(motion: Motion) -> Floats:
    """The angle at the wrist between the tips of the thumb and the index finger."""
    thumb, index = _tips_from_wrist(motion)
    lengths = np.linalg.norm(thumb, axis=1) * np.linalg.norm(index, axis=1)
    cosine = np.divide((thumb * index).sum(axis=1), lengths, out=np.ones(len(lengths)), where=lengths > 0)
    return np.degrees(np.arccos(np.clip(cosine, -1, 1)))
