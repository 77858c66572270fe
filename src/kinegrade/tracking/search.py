"""Where to point the detector. It is costly and blind to small subjects, so it looks through windows of
several sizes, at whatever has moved and is not yet explained by a track."""

from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.io.frame import Frame
from kinegrade.tracking.crop import Crop

THUMBNAIL_PX = 128
NOISE = 0.03  # smaller changes of brightness are ignored
MIN_CHANGE = 0.2  # summed over a window's middle: a few thumbnail pixels' worth
RESTLESSNESS = 1e-5  # added everywhere each time, so that still places get their turn
MARGIN = 0.15  # of a subject's size, for the flesh around their points


class Search:
    def __init__(self, window_shares: Sequence[float]) -> None:
        self._shares = deque(window_shares)
        self._unsearched: dict[float, Floats] = {}  # the change since a window of each size last looked
        self._before: Floats | None = None

    def next_window(self, frame: Frame, known: Sequence[Floats]) -> Crop | None:
        """The most promising window of the next size, given the points of the subjects already known.

        With someone known, there is none unless something else has moved.
        """
        change = self._change(frame, known)
        for share in self._shares:
            self._unsearched[share] = self._unsearched.get(share, 0) + change
        share = self._shares[0]
        self._shares.rotate(-1)

        unsearched = self._unsearched[share]
        height, width = unsearched.shape
        side = share * max(height, width)
        middle = int(side * 0.3) * 2 + 1  # a subject nearer a window's edge is partly outside it
        sums = cv2.boxFilter(
            unsearched, -1, (middle, middle), normalize=False, borderType=cv2.BORDER_CONSTANT
        )
        _, most, _, (column, row) = cv2.minMaxLoc(cv2.blur(sums, (middle, middle)))
        if known and most < MIN_CHANGE:
            return None
        reach = middle // 2
        unsearched[max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1] = 0
        centre = complex(_inside(column + 0.5, side, width), _inside(row + 0.5, side, height))
        px_per_cell = frame.size_px[0] / width
        return Crop(centre * px_per_cell, side * px_per_cell)

    def _change(self, frame: Frame, known: Sequence[Floats]) -> Floats:
        now = frame.thumbnail(THUMBNAIL_PX)
        before = now if self._before is None else self._before
        self._before = now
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
        return change + RESTLESSNESS


def _inside(centre: float, side: float, length: int) -> float:
    """The nearest centre at which a window wastes least of itself outside the frame."""
    half = min(side, length) / 2
    return min(max(centre, half), length - half)
