"""A hand's 21 points, from MediaPipe Hands."""

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.core.skeleton import MEDIAPIPE_HAND, Side
from kinegrade.io.frame import Frame
from kinegrade.tracking.crop import Crop, Points, as_points, extent
from kinegrade.tracking.detector import Detector
from kinegrade.tracking.finder import MIN_PRESENCE, Sighting, point_rows
from kinegrade.tracking.network import Network

INPUT_PX = 224
DEPTH_SCALE = 2.5  # the network's z is on a smaller scale than its x
MIN_SIDE_MARGIN = 0.3  # 65 votes to 35
KNUCKLES = [5, 9, 13]
STEADY_POINTS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]  # without the fingers' ends


class HandFinder:
    skeleton = MEDIAPIPE_HAND
    window_shares: tuple[float, ...] = (1, 2, 0.5, 0.25)  # the detector misses a hand that fills its window

    def __init__(self) -> None:
        self._detector = Detector("palm_detection_full.tflite", 192, 0, {8: 2, 16: 6})
        self.network = Network(
            "hand_landmark_full.tflite", ["Identity", "Identity_1", "Identity_2", "Identity_3"]
        )

    def detect(self, frame: Frame, window: Crop) -> list[Crop]:
        crops = []
        for centre, size_px, keypoints in self._detector(frame, window):
            up = np.exp(1j * np.angle(keypoints[2] - keypoints[0]))
            crops.append(Crop.upright(centre + up * size_px / 2, up, 2.6 * size_px))
        return crops

    def locate(self, frame: Frame, crop: Crop) -> Sighting | None:
        image = frame.cut(crop.matrix(INPUT_PX), (INPUT_PX, INPUT_PX))
        rows, (presence,), rightness, centred_m = self.network(image)
        if presence < MIN_PRESENCE:
            return None
        rows = rows.reshape(-1, 3)
        points = crop.to_frame(as_points(rows), INPUT_PX)
        depth_px = rows[:, 2] * DEPTH_SCALE * crop.side_px / INPUT_PX
        return Sighting(
            point_rows(
                frame, crop, points, depth_px, np.full(len(points), presence), centred_m.reshape(-1, 3)
            ),
            presence,
            _framing(points),
            look=2 * rightness - 1,
        )

    def side(self, look: Floats) -> Side | None:
        """A vote over the whole track, as single frames are often wrong. A split vote names no side."""
        return "right" if look[0] > MIN_SIDE_MARGIN else "left" if look[0] < -MIN_SIDE_MARGIN else None


def _framing(points: Points) -> Crop:
    up = np.exp(1j * np.angle(points[KNUCKLES] @ [0.25, 0.5, 0.25] - points[0]))
    level = points[STEADY_POINTS] / (up * 1j)
    size = extent(level)
    centre = complex(level.real.min(), level.imag.min()) + size / 2 - 0.1j * size.imag
    return Crop.upright(centre * up * 1j, up, 2 * max(size.real, size.imag))
