"""What the tracker needs from the networks for one part of the body."""

from typing import NamedTuple, Protocol

import numpy as np

from kinegrade.core.arrays import Bools, Floats
from kinegrade.core.skeleton import Side, Skeleton
from kinegrade.io.frame import Frame
from kinegrade.tracking.crop import Crop, Points, as_points

MIN_PRESENCE = 0.5


class Sighting(NamedTuple):
    """One person or hand in one frame."""

    points: Floats  # a row for each: x, y and depth in pixels, confidence, then centred x, y, z in metres
    presence: float
    crop: Crop  # the one that frames these points best
    look: Floats  # a few numbers that differ by under 1 for one subject, and often by more between two


class Finder(Protocol):
    skeleton: Skeleton
    window_shares: tuple[float, ...]  # the sizes of window to search, as shares of the frame's longer side

    def detect(self, frame: Frame, window: Crop) -> list[Crop]:
        """Crops around whatever in the window may be a subject."""

    def locate(self, frame: Frame, crop: Crop) -> Sighting | None:
        """The subject in the crop, if there is one."""

    def side(self, look: Floats) -> Side | None:
        """Which side a subject with this mean look is."""


def point_rows(
    frame: Frame, crop: Crop, points: Points, depth_px: Floats, confidence: Floats, centred_m: Floats
) -> Floats:
    """`Sighting.points`. The network's 3D points are turned from the crop's axes to the camera's."""
    flat_m = as_points(centred_m) * crop.across / crop.side_px
    confidence = confidence * in_frame(frame, points)  # the networks guess at points outside it
    columns = [points.real, points.imag, depth_px, confidence, flat_m.real, flat_m.imag, centred_m[:, 2]]
    return np.stack(columns, axis=1, dtype=np.float32)


def in_frame(frame: Frame, points: Points) -> Bools:
    width, height = frame.size_px
    return (points.real >= 0) & (points.real <= width) & (points.imag >= 0) & (points.imag <= height)
