"""A body's 33 points, from BlazePose."""

import numpy as np
from scipy.special import expit

from kinegrade.core.arrays import Floats
from kinegrade.core.skeleton import MEDIAPIPE_POSE
from kinegrade.io.frame import Frame
from kinegrade.tracking.crop import Crop, Points, as_points
from kinegrade.tracking.detector import Detector
from kinegrade.tracking.finder import MIN_PRESENCE, Sighting, in_frame, point_rows
from kinegrade.tracking.network import Network

INPUT_PX = 256
POINTS = 33  # two more follow, which frame the body: the hips' centre and a point above the head
# The network goes on seeing a body in the smeared edge after someone leaves, and in any tiny, blurred crop.
MIN_SHARE_IN_FRAME = 0.25
MIN_CROP_PX = 80
HEAT_STRIDE_PX = 4
HEAT_REACH = np.arange(-3, 4)  # cells on each side of a point's own
SHOULDERS, HIPS, KNEES = [11, 12], [23, 24], [25, 26]
OTHER_CLOTHES = 0.3  # colours further apart than this are seldom one person's, whatever the light


class BodyFinder:
    skeleton = MEDIAPIPE_POSE
    window_shares: tuple[float, ...] = (
        1,
        0.5,
        0.25,
    )  # the detector needs a body a third as tall as its window

    def __init__(self) -> None:
        self._detector = Detector("pose_detection.tflite", 224, -1, {8: 2, 16: 2, 32: 6})
        # Identity_2 is a silhouette, which we do not use and which takes over a third of the time.
        self.network = Network(
            "pose_landmark_full.tflite", ["Identity", "Identity_1", "Identity_3", "Identity_4"]
        )

    def detect(self, frame: Frame, window: Crop) -> list[Crop]:
        return [_framing(*found.keypoints[:2]) for found in self._detector(frame, window)]

    def locate(self, frame: Frame, crop: Crop) -> Sighting | None:
        image = frame.cut(crop.matrix(INPUT_PX), (INPUT_PX, INPUT_PX))
        rows, (presence,), heat, centred_m = self.network(image)
        if presence < MIN_PRESENCE:
            return None
        rows = rows.reshape(-1, 5)[: POINTS + 2]  # x, y, z, and the logits of visible and of in the picture
        in_crop = _refined(as_points(rows), heat)
        points = crop.to_frame(in_crop, INPUT_PX)
        points, framing = points[:POINTS], _framing(*points[POINTS:])
        if in_frame(frame, points).mean() < MIN_SHARE_IN_FRAME or framing.side_px < MIN_CROP_PX:
            return None
        depth_px, confidence = rows[:POINTS, 2] * crop.side_px / INPUT_PX, expit(rows[:POINTS, 3])
        table = point_rows(frame, crop, points, depth_px, confidence, centred_m.reshape(-1, 3)[:POINTS])
        return Sighting(table, presence, framing, look=_clothes(image, in_crop) / OTHER_CLOTHES)

    def side(self, look: Floats) -> None:
        return None


def _framing(hips: complex, top: complex) -> Crop:
    return Crop.upright(hips, top - hips, 2.5 * abs(top - hips))


def _refined(points: Points, heat: Floats) -> Points:
    """Move each point to the centre of the heat around it, where there is enough."""
    columns = (points.real / HEAT_STRIDE_PX).astype(int)[:, None, None] + HEAT_REACH
    rows = (points.imag / HEAT_STRIDE_PX).astype(int)[:, None, None] + HEAT_REACH[:, None]
    last = len(heat) - 1
    inside = (columns >= 0) & (columns <= last) & (rows >= 0) & (rows <= last)
    channels = np.arange(len(points))[:, None, None]
    weights = expit(heat[rows.clip(0, last), columns.clip(0, last), channels]) * inside
    hot = inside[:, 3, 3] & (weights.max(axis=(1, 2)) >= 0.5)
    total = (weights * (columns + 1j * rows)).sum(axis=(1, 2)) * HEAT_STRIDE_PX
    return np.divide(total, weights.sum(axis=(1, 2)), out=points.astype(complex), where=hot)


def _clothes(image: Floats, points: Points) -> Floats:
    """The mean colours of the trunk and of the thighs."""
    along = np.linspace(0.2, 0.8, 12)[:, None, None]
    tops, bottoms = points[[SHOULDERS, HIPS]], points[[HIPS[::-1], KNEES]]  # a cross on the trunk
    spots = tops + along * (bottoms - tops)
    rows, columns = np.clip([spots.imag, spots.real], 0, INPUT_PX - 1).astype(int)
    return image[rows, columns].mean(axis=(0, 2)).ravel()
