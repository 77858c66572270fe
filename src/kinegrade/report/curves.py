"""An exam's curves with their events and bouts, wrapped into strips like an ECG."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kinegrade.core.assessment import Assessment
from kinegrade.core.findings import Bout, Curve, Event
from kinegrade.core.skeleton import Side
from kinegrade.report.picked import picked_tracks
from kinegrade.report.plot import Axis, line

STRIP_S = 15.0  # the fastest tapping is still a row of separate peaks
MOST_STRIPS = 40  # beyond this the strips lengthen, so that the page does not grow
MOST_STRIPS_OPEN = 3  # beyond this they fold away under an overview
MOST_OVERVIEW_MARKS = 150  # more would hide the line
GAP_INTERVALS = 5  # this many usual intervals with no sample is a gap, not a dropped frame


class Trace(NamedTuple):
    path: str
    marks: list[tuple[Event, float, float]]  # with their places


class Band(NamedTuple):
    name: str
    left: float
    width: float


class Strip(NamedTuple):
    time: Axis
    traces: list[Trace]  # one for each of the plot's curves
    bands: list[Band]


@dataclass(frozen=True)
class Plot:
    assessment: Assessment
    curves: list[Curve]
    axis: Axis
    strips: list[Strip]
    overview: Strip | None
    event_counts: dict[tuple[str, Side | None], int]
    band_names: list[str]


def plots(assessments: Sequence[Assessment]) -> list[Plot]:
    """A plot for each assessment and label. Two hands get the same scales, so that they can be compared."""
    drawable = [
        (assessment, findings, [_with_gaps(c) for c in findings.curves if np.isfinite(c.values).any()])
        for assessment in assessments
        if (findings := assessment.findings)
    ]
    every_curve = [curve for *_, curves in drawable for curve in curves]
    if not every_curve:
        return []
    longest_s = max(_extent(curves).high - _extent(curves).low for *_, curves in drawable if curves)
    strip_s = longest_s / min(math.ceil(longest_s / STRIP_S), MOST_STRIPS)
    result = []
    for assessment, findings, curves in drawable:
        tracks = picked_tracks(findings, assessments)
        bouts = [bout for bout in assessment.bouts if bout.track in tracks]
        bouts.sort(key=lambda bout: bout.start_s - bout.end_s)  # a turn is painted over the walk it overlaps
        for label in dict.fromkeys(curve.label for curve in curves):
            axis = Axis.around(np.concatenate([c.values for c in every_curve if c.label == label]))
            shared = [curve for curve in curves if curve.label == label]
            result.append(_plot(assessment, shared, findings.events, bouts, axis, _extent(curves), strip_s))
    return result


def _with_gaps(curve: Curve) -> Curve:
    """Absent frames become NaN, like any other gap."""
    intervals_s = np.diff(curve.times_s)
    if not len(intervals_s):
        return curve
    before = np.flatnonzero(intervals_s > GAP_INTERVALS * np.median(intervals_s))
    return replace(
        curve,
        times_s=np.insert(curve.times_s, before + 1, curve.times_s[before] + intervals_s[before] / 2),
        values=np.insert(curve.values, before + 1, np.nan),
    )


def _extent(curves: Sequence[Curve]) -> Axis:
    known_s = np.concatenate([curve.times_s[np.isfinite(curve.values)] for curve in curves])
    start_s = float(known_s.min())
    return Axis(start_s, max(float(known_s.max()), start_s + 1))


def _plot(
    assessment: Assessment,
    curves: list[Curve],
    events: Sequence[Event],
    bouts: Sequence[Bout],
    axis: Axis,
    extent: Axis,
    strip_s: float,
) -> Plot:
    def strip(time: Axis, marks: Sequence[list[tuple[Event, float]]]) -> Strip:
        traces = [
            Trace(
                line(curve.times_s, curve.values, time, axis),
                [
                    (event, time.place(event.time_s), axis.place(value))
                    for event, value in own
                    if time.low <= event.time_s <= time.high
                ],
            )
            for curve, own in zip(curves, marks, strict=True)
        ]
        return Strip(time, traces, _bands(bouts, time))

    marks = [_marks(curve, events) for curve in curves]
    count = math.ceil((extent.high - extent.low) / strip_s - 1e-6)
    edges_s = [extent.low + index * strip_s for index in range(count + 1)]
    strips = [strip(Axis(start_s, end_s), marks) for start_s, end_s in pairwise(edges_s)]
    strips = [each for each in strips if any(trace.path for trace in each.traces)]
    counts = Counter((event.kind, event.side) for own in marks for event, _ in own)
    overview_marks = marks if counts.total() <= MOST_OVERVIEW_MARKS else [[] for _ in curves]
    return Plot(
        assessment,
        curves,
        axis,
        strips,
        overview=strip(extent, overview_marks) if len(strips) > MOST_STRIPS_OPEN else None,
        event_counts=counts,
        band_names=list(dict.fromkeys(band.name for band in _bands(bouts, Axis(edges_s[0], edges_s[-1])))),
    )


def _marks(curve: Curve, events: Sequence[Event]) -> list[tuple[Event, float]]:
    """The events read from this curve, each with the curve's value then."""
    own = [
        event
        for event in events
        if event.kind in curve.marks and (event.side == curve.side or None in (event.side, curve.side))
    ]
    known = np.isfinite(curve.values)
    values = np.interp([event.time_s for event in own], curve.times_s[known], curve.values[known])
    return list(zip(own, values.tolist(), strict=True))


def _bands(bouts: Sequence[Bout], time: Axis) -> list[Band]:
    bands = []
    for bout in bouts:
        left, right = time.place(bout.start_s), time.place(bout.end_s)
        if right > left:
            name = bout.activity if bout.measured else f"{bout.activity}, not measured"
            bands.append(Band(name, left, round(right - left, 2)))
    return bands
