import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from report.samples import figure, measured

from kinegrade.core.findings import Bout, Curve, Event
from kinegrade.report.curves import MOST_STRIPS, plots
from kinegrade.report.plot import COLUMNS, LINE_UNITS, Axis, line
from kinegrade.report.wording import number, percent


def pieces(path):
    """Each unbroken piece of a line, as shares of the plot."""
    steps = (np.array(re.findall(r"-?\d+", piece), int).reshape(-1, 2) for piece in path.split("M")[1:])
    return [piece.cumsum(axis=0) / LINE_UNITS for piece in steps]


def showing(*curves, events=(), **changes):
    assessment = measured(**changes)
    return replace(assessment, findings=replace(assessment.findings, curves=curves, events=events))


def test_numbers_claim_no_more_than_is_known():
    assert [number(-0.001), number(-1.26, 1)] == ["0.00", "\N{MINUS SIGN}1.3"]
    assert number(None) == number(np.nan) == "\N{EN DASH}"
    assert [percent(p) for p in (0.004, 0.55, 0.997)] == ["<1%", "55%", ">99%"]


def test_ticks_are_round_and_in_their_places():
    assert Axis(0, 1, upward=True).ticks(2) == [(100, "0.0"), (50, "0.5"), (0, "1.0")]
    assert Axis(95, 135).ticks(4) == [(12.5, "100"), (37.5, "110"), (62.5, "120"), (87.5, "130")]


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=4))
def test_any_values_fit_an_axis_with_distinct_ticks(values):
    axis = Axis.around(np.array([*values, np.nan]))
    labels = [label for _, label in axis.ticks(5)]
    assert all(0 < axis.place(value) < 100 for value in values)
    assert 2 <= len(set(labels)) == len(labels) <= 6


def test_a_line_breaks_at_gaps_and_keeps_a_lone_point():
    ys = np.array([0, 1, np.nan, 0.5, np.nan])
    first, lone = pieces(line(np.arange(5.0), ys, Axis(0, 4), Axis(0, 1, upward=True)))
    assert first.tolist() == [[0, 1], [0.25, 0]]
    assert lone.tolist() == [[0.75, 0.5]] * 2


@given(st.integers(0, 99_999))
def test_thinning_keeps_a_spike_of_one_sample(index):
    ys = np.random.default_rng(index).uniform(0.4, 0.6, 100_000)
    ys[index] = 1
    (points,) = pieces(line(np.linspace(0, 1, len(ys)), ys, Axis(0, 1), Axis(0, 1)))
    assert len(points) <= 2 * COLUMNS + 4
    assert points[points[:, 1].argmax()] == pytest.approx([index / len(ys), 1], abs=1e-3)


def test_absent_frames_are_a_gap_too():
    times_s = np.r_[0:2:0.1, 4:6:0.1]
    (plot,) = plots([showing(Curve("Swing", "m", times_s, np.sin(times_s)))])
    assert len(pieces(plot.strips[0].traces[0].path)) == 2


def test_one_label_shares_a_plot_and_each_side_keeps_its_own_events():
    times_s = np.linspace(0, 10, 101)
    left, right = (Curve("Heel", "m", times_s, times_s, side, ("strike",)) for side in ("left", "right"))
    events = (Event("strike", "left", 2.0), Event("strike", "right", 5.0), Event("lift", "left", 7.0))
    heel, lean = plots([showing(left, Curve("Lean", "°", times_s, -times_s), right, events=events)])
    on_left, on_right = heel.strips[0].traces
    assert [(event, x) for event, x, _ in on_left.marks] == [(events[0], 20)]
    assert on_right.marks == [(events[1], 50, 50)]
    assert not lean.event_counts


def test_only_the_picked_tracks_bouts_are_shaded():
    bouts = (Bout("walk", "1", 0, 3, measured=True), Bout("turn", "1", 3, 9), Bout("walk", "2", 0, 6))
    (plot,) = plots([measured(bouts=bouts)])
    assert plot.strips[0].bands == [("turn, not measured", 50, 50), ("walk", 0, 50)]


def test_two_hands_are_drawn_to_the_same_scales():
    long_s, short_s = np.linspace(0, 10, 101), np.linspace(20, 25, 51)
    left, right = plots(
        [showing(Curve("Opening", "", long_s, long_s)), showing(Curve("Opening", "", short_s, 0 * short_s))]
    )
    assert left.axis == right.axis
    assert right.strips[0].time == Axis(20, 30)


@pytest.mark.parametrize("seconds", [20, 100, 3600])
def test_long_recordings_wrap_and_lose_no_event(seconds):
    (plot,) = plots([measured(figure(seconds=seconds, rate_hz=8))])
    assert 1 < len(plot.strips) <= MOST_STRIPS
    assert (plot.overview is not None) == (seconds > 45)
    assert sum(len(strip.traces[0].marks) for strip in plot.strips) == seconds


def test_empty_curves_are_left_out_and_one_sample_is_drawn():
    nothing = Curve("Nothing", "", np.arange(3.0), np.full(3, np.nan))
    (plot,) = plots([showing(nothing, Curve("Once", "", np.ones(1), np.ones(1)))])
    assert len(pieces(plot.strips[0].traces[0].path)) == 1
