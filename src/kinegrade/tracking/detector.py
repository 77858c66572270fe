"""MediaPipe's single-shot detectors, which say roughly where a face or a palm is."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from kinegrade.io.frame import Frame
from kinegrade.tracking.crop import Crop, Points, as_points
from kinegrade.tracking.network import Network

MIN_OVERLAP = 0.3  # boxes that share more of their union are one detection


class Detection(NamedTuple):
    centre: complex
    size_px: float
    keypoints: Points


class Detector:
    def __init__(
        self, file_name: str, input_px: int, black: float, anchors_by_stride: Mapping[int, int]
    ) -> None:
        """`black` is the input value of a black pixel; white is 1."""
        self._network = Network(file_name)
        self._input_px = input_px
        self._black = black
        cells = {stride: np.arange(stride / 2, input_px, stride) for stride in anchors_by_stride}
        self._anchors = np.concatenate(
            [np.repeat(cells[s] + 1j * cells[s][:, None], count) for s, count in anchors_by_stride.items()]
        )

    def __call__(self, frame: Frame, window: Crop) -> list[Detection]:
        """What the window holds, surest first."""
        side = self._input_px
        image = frame.cut(window.matrix(side), (side, side), repeat_edges=False)
        rows, logits = self._network(image * (1 - self._black) + self._black)
        hits = np.flatnonzero(logits[:, 0] > 0)
        hits = hits[np.argsort(-logits[hits, 0])]
        pairs = rows[hits].reshape(len(hits), rows.shape[1] // 2, 2)  # centre, size, then keypoints
        points = window.to_frame(as_points(pairs) + self._anchors[hits, None], side)
        sizes_px = pairs[:, 1].max(axis=1) * window.side_px / side
        scores = expit(logits[hits, 0])

        detections = []
        while len(scores):
            same = _overlaps_with_first(points[:, 0], sizes_px) > MIN_OVERLAP
            same[0] = True
            mean = np.average(points[same], axis=0, weights=scores[same])
            detections.append(
                Detection(mean[0], float(np.average(sizes_px[same], weights=scores[same])), mean[2:])
            )
            points, sizes_px, scores = points[~same], sizes_px[~same], scores[~same]
        return detections


def _overlaps_with_first(centres: Points, sides: np.ndarray) -> np.ndarray:
    """Intersection over union of each square with the first."""
    offsets = centres - centres[0]
    shared = np.clip(
        (sides + sides[0]) / 2 - np.abs([offsets.real, offsets.imag]), 0, np.minimum(sides, sides[0])
    )
    area = shared.prod(axis=0)
    return area / np.maximum(sides**2 + sides[0] ** 2 - area, 1)
