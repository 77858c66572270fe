"""Where to point the detector.

It is costly, and blind to what is small in its picture. So it looks through windows of several sizes in
turn, at whatever moves, is not explained by a track, and has not been looked at lately.
"""

from collections.abc import Sequence
from itertools import cycle

import cv2
import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.io.frame import Frame
from kinegrade.tracking.crop import Crop

THUMBNAIL_PX = 128
NOISE = 0.03  # smaller changes of brightness are ignored
STILL_INTEREST = 1e-4  # so that a still place gets its turn
MIDDLE_SHARE = 0.6  # a subject nearer a window's edge is partly outside it
MARGIN = 0.15  # of a subject's size, for the flesh around their points


class Search:
    def __init__(self, window_shares: Sequence[float]) -> None:
        self._shares = cycle(window_shares)
        self._waits: dict[float, Floats] = {}  # for each size, the turns since it last looked at each place

    def next_window(self, frame: Frame, earlier: Frame, known: Sequence[Floats]) -> Crop:
        """The most promising window of the next size, given the points of the subjects already known."""
        change = _unexplained_change(frame, earlier, known)
        share = next(self._shares)
        waits = self._waits.setdefault(share, np.zeros_like(change))
        waits += 1
        height, width = change.shape
        side = share * max(height, width)
        reach = int(side * MIDDLE_SHARE / 2)
        interest = cv2.GaussianBlur((change + STILL_INTEREST) * waits**2, (2 * reach + 1,) * 2, reach / 2)
        row, column = np.unravel_index(interest.argmax(), interest.shape)
        x, y = _inside(int(column), side, width), _inside(int(row), side, height)
        waits[max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1] = 0
        px_per_cell = frame.size_px[0] / width
        return Crop(complex(x, y) * px_per_cell, side * px_per_cell)


def _unexplained_change(frame: Frame, earlier: Frame, known: Sequence[Floats]) -> Floats:
    now, before = frame.thumbnail(THUMBNAIL_PX), earlier.thumbnail(THUMBNAIL_PX)
    (right, down), _ = cv2.phaseCorrelate(before, now)  # a hand-held camera's drift
    drift = np.array([[1, 0, right], [0, 1, down]])
    steadied = cv2.warpAffine(before, drift, now.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    change = np.maximum(np.minimum(np.abs(now - steadied), np.abs(now - before)) - NOISE, 0)
    for points in known:
        cells = points[:, :2] * now.shape[1] / frame.size_px[0]
        margin = MARGIN * np.ptp(cells, axis=0).max()
        left, top = np.maximum(cells.min(axis=0) - margin, 0).astype(int)
        right, bottom = np.maximum(cells.max(axis=0) + margin + 1, 0).astype(int)
        change[top:bottom, left:right] = 0
    return change


def _inside(centre: float, side: float, length: int) -> float:
    """The nearest centre at which a window wastes least of itself outside the frame."""
    half = min(side, length) / 2
    return min(max(centre, half), length - half)
