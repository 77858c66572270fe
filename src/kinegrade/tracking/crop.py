"""Turned squares of a frame. Points are complex numbers, x + iy, which makes a turn a product."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinegrade.core.arrays import Floats

Points = NDArray[np.complexfloating]
HALF = 0.5 + 0.5j


class Crop(NamedTuple):
    centre: complex
    across: complex  # from its left edge to its right, so it holds both its size and its turn

    @classmethod
    def upright(cls, centre: complex, up: complex, side_px: float) -> "Crop":
        """The crop in which the direction `up` points to the top."""
        return cls(complex(centre), complex(side_px * np.exp(1j * np.angle(up * 1j))))

    @property
    def side_px(self) -> float:
        return abs(self.across)

    def distance(self, other: "Crop") -> float:
        """How far apart two crops are in place and size: 1 is a whole side away, and 0.25 twice the size."""
        apart = abs(self.centre - other.centre) / max(self.side_px, other.side_px)
        return math.hypot(apart, math.log2(self.side_px / other.side_px) / 4)

    def to_frame(self, points: Points, input_px: int) -> Points:
        """Where a network's points lie in the frame. It counts from the centre of its first pixel."""
        return self.centre + self.across * ((points + HALF) / input_px - HALF)

    def matrix(self, input_px: int) -> Floats:
        """The map that `Frame.cut` takes, for a picture `input_px` wide."""
        step, corner = self.across / input_px, self.centre - self.across * HALF
        return np.array(
            [[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag], [0, 0, 1]]
        )


def as_points(coordinates: Floats) -> Points:
    return coordinates[..., 0] + 1j * coordinates[..., 1]


def extent(points: Points) -> complex:
    """The width and height of the box around the points."""
    return complex(np.ptp(points.real), np.ptp(points.imag))
