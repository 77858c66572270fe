"""Geometry for inline SVG plots.

Places are percentages of the plot's width and height, and only the lines are stretched to fit.
So one drawing serves a phone and a sheet of paper, and its text and marks keep their size.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.report.wording import number
from kinegrade.signals.series import runs

LINE_UNITS = 2000  # lines are drawn in whole units of a square this wide
COLUMNS = 400  # a line keeps its lowest and highest point in each


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    upward: bool = False  # SVG counts down from the top

    @classmethod
    def around(cls, values: Floats) -> Self:
        """A vertical axis with a little room beyond the values, of which at least one is finite."""
        finite = values[np.isfinite(values)]
        low, high = float(finite.min()), float(finite.max())
        margin = 0.08 * (high - low) if not math.isclose(low, high, abs_tol=1e-6) else max(abs(low) / 10, 0.1)
        return cls(low - margin, high + margin, upward=True)

    def share(self, values: Floats) -> Floats:
        along = (values - self.low) / (self.high - self.low)
        return 1 - along if self.upward else along

    def place(self, value: float) -> float:
        """The percentage at which a value is drawn, kept inside the plot."""
        along = min(max((value - self.low) / (self.high - self.low), 0.0), 1.0)
        return round(100 * (1 - along if self.upward else along), 2)

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """The places and labels of round values."""
        least_step = (self.high - self.low) / most
        power = 10.0 ** math.floor(math.log10(least_step))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least_step)
        decimals = max(0, -math.floor(math.log10(step) + 1e-9))
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(self.place(count * step), number(count * step, decimals)) for count in counts]


def line(xs: Floats, ys: Floats, x_axis: Axis, y_axis: Axis) -> str:
    """SVG path data for increasing `xs`, broken wherever `ys` is NaN. Thinning keeps every peak's height."""
    first, last = np.searchsorted(xs, [x_axis.low, x_axis.high])
    shown = slice(max(first - 1, 0), last + 1)  # with a point beyond each edge, so that the line reaches it
    across, down = x_axis.share(xs[shown]), y_axis.share(ys[shown])
    pieces = []
    for run in runs(np.isfinite(down)):
        points = np.column_stack([across[run], down[run]])
        whole = np.round(_extremes(points) * LINE_UNITS).astype(int)
        steps = np.diff(whole, axis=0).ravel().tolist() or [0, 0]  # a lone point shows as a dot
        pieces.append(f"M{whole[0, 0]} {whole[0, 1]}l{' '.join(map(str, steps))}")
    return "".join(pieces).replace(" -", "-")


def _extremes(points: Floats) -> Floats:
    """The two ends, and the lowest and highest point in each column."""
    column = np.floor(points[:, 0] * COLUMNS)
    by_height = np.lexsort((points[:, 1], column))
    starts = np.flatnonzero(np.diff(column, prepend=-np.inf))
    ends = np.append(starts[1:], len(points)) - 1
    return points[np.unique(np.concatenate([[0, len(points) - 1], by_height[starts], by_height[ends]]))]
