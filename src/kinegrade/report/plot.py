"""Geometry for inline SVG plots.

Places are percentages of the plot's width and height, and only the lines are stretched to fit.
So one drawing serves a phone and a sheet of paper, and its text and marks keep their size.

`heat_map`, `chart` and `forest` each build what the macro of the same name in figures.html draws.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from kinegrade.core.arrays import Floats
from kinegrade.report.wording import number
from kinegrade.signals.series import runs

LINE_UNITS = 2000  # lines are drawn in whole units of a square this wide
COLUMNS = 400  # a line keeps its lowest and highest point in each
SHADES = 6  # of a heat map, besides white; page.css colours them


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    upward: bool = False  # SVG counts down from the top

    @classmethod
    def around(cls, values: Floats, upward: bool = True) -> Self:
        """An axis with a little room beyond the finite values."""
        finite = values[np.isfinite(values)]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
        margin = 0.08 * (high - low) if not math.isclose(low, high, abs_tol=1e-6) else max(abs(low) / 10, 0.1)
        return cls(low - margin, high + margin, upward)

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
        pieces.append(_path(_extremes(np.column_stack([across[run], down[run]]))))
    return "".join(pieces)


def _path(points: Floats) -> str:
    """SVG path data through points given as shares of the plot."""
    whole = np.round(points * LINE_UNITS).astype(int)
    steps = np.diff(whole, axis=0)
    moves = steps[steps.any(axis=1)].ravel().tolist() or [0, 0]  # a lone point shows as a dot
    return f"M{whole[0, 0]} {whole[0, 1]}l{' '.join(map(str, moves))}".replace(" -", "-")


def _extremes(points: Floats) -> Floats:
    """The two ends, and the lowest and highest point in each column."""
    column = np.floor(points[:, 0] * COLUMNS)
    by_height = np.lexsort((points[:, 1], column))
    starts = np.flatnonzero(np.diff(column, prepend=-np.inf))
    ends = np.append(starts[1:], len(points)) - 1
    return points[np.unique(np.concatenate([[0, len(points) - 1], by_height[starts], by_height[ends]]))]


class Cell(NamedTuple):
    text: str
    shade: int


class HeatMap(NamedTuple):
    row_title: str
    column_title: str
    columns: Sequence[str]
    rows: list[tuple[str, list[Cell]]]


def heat_map(
    values: ArrayLike,
    rows: Sequence[str],
    columns: Sequence[str],
    row_title: str = "",
    column_title: str = "",
    *,
    decimals: int = 0,
    darkness: ArrayLike | None = None,
    texts: Sequence[Sequence[str]] | None = None,
) -> HeatMap:
    """A table of `values`, or of `texts` in their place. NaN leaves a cell blank.

    `darkness` runs from 0 (white) to 1 for each cell. By default it is the cell's share of its row,
    which suits a confusion matrix.
    """
    cells = np.asarray(values, dtype=float)
    if darkness is None:
        totals = np.nansum(cells, axis=1, keepdims=True)
        darkness = cells / np.where(totals > 0, totals, 1)
    shades = np.ceil(SHADES * np.nan_to_num(np.asarray(darkness, dtype=float)).clip(0, 1)).astype(int)
    if texts is None:
        texts = [["" if math.isnan(value) else number(value, decimals) for value in row] for row in cells]
    lines = [list(map(Cell, *row)) for row in zip(texts, shades.tolist(), strict=True)]
    return HeatMap(row_title, column_title, columns, list(zip(rows, lines, strict=True)))


class Series(NamedTuple):
    """Points in the order they are joined. NaN breaks the line. Series with one label share a pen."""

    label: str
    xs: ArrayLike
    ys: ArrayLike
    line: bool = True
    points: bool = False
    guide: bool = False  # drawn grey and dashed, as for chance or perfect calibration
    name: str = ""  # shown under the pointer


class Stroke(NamedTuple):
    series: Series
    pen: int
    path: str
    marks: list[tuple[float, float]]


class Chart(NamedTuple):
    x_title: str
    y_title: str
    x_axis: Axis
    y_axis: Axis
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    strokes: list[Stroke]
    legend: list[Stroke]


def chart(
    series: Sequence[Series],
    x_title: str,
    y_title: str,
    *,
    x_range: tuple[float, float] | None = None,
    y_range: tuple[float, float] | None = None,
    x_labels: Sequence[str] = (),
    y_labels: Sequence[str] = (),
) -> Chart:
    """Lines and points on two axes. Labels name the places 0, 1, 2... of an axis of categories or grades."""
    points = [np.column_stack([np.asarray(each.xs, float), np.asarray(each.ys, float)]) for each in series]
    xs, ys = np.concatenate([np.empty((0, 2)), *points]).T
    x_axis, x_ticks = _axis(xs, x_range, x_labels, upward=False)
    y_axis, y_ticks = _axis(ys, y_range, y_labels, upward=True)
    pens = {label: pen for pen, label in enumerate(dict.fromkeys(s.label for s in series if not s.guide))}
    strokes = []
    for each, own in zip(series, points, strict=True):
        known = np.isfinite(own).all(axis=1)
        shares = np.column_stack([x_axis.share(own[:, 0]), y_axis.share(own[:, 1])])
        path = "".join(_path(shares[run]) for run in runs(known)) if each.line else ""
        marks = [(x_axis.place(x), y_axis.place(y)) for x, y in own[known].tolist()] if each.points else []
        strokes.append(Stroke(each, pens.get(each.label, 0), path, list(dict.fromkeys(marks))))
    legend = {stroke.series.label: stroke for stroke in strokes if stroke.series.label}
    return Chart(x_title, y_title, x_axis, y_axis, x_ticks, y_ticks, strokes, list(legend.values()))


def _axis(
    values: Floats, limits: tuple[float, float] | None, labels: Sequence[str], upward: bool
) -> tuple[Axis, list[tuple[float, str]]]:
    if labels:
        axis = Axis(*(limits or (-0.5, len(labels) - 0.5)), upward)
        return axis, [(axis.place(index), label) for index, label in enumerate(labels)]
    axis = Axis(*limits, upward) if limits else Axis.around(values, upward)
    return axis, axis.ticks(5)


class Interval(NamedTuple):
    """An estimate and its limits. Whatever is NaN is not drawn."""

    label: str
    value: float
    low: float = math.nan
    high: float = math.nan
    hollow: bool = False  # for a figure given only for comparison


class Forest(NamedTuple):
    title: str
    axis: Axis
    reference: float | None
    decimals: int
    intervals: Sequence[Interval]


def forest(
    intervals: Sequence[Interval],
    title: str,
    *,
    reference: float | None = None,
    limits: tuple[float, float] | None = None,
    decimals: int = 2,
) -> Forest:
    """A row for each interval, on one axis, with a line at `reference` (no effect, or chance)."""
    values = [reference, *(end for each in intervals for end in (each.value, each.low, each.high))]
    axis, _ = _axis(np.array(values, dtype=float), limits, (), upward=False)
    return Forest(title, axis, reference, decimals, intervals)
