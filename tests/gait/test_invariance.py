"""Changes to a recording that must not change what is found."""

from dataclasses import replace

import numpy as np
import pytest
from gait.walker import columns, given_measures, mirrored, outcome
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from kinegrade.signals.zigzag import zigzag
from kinegrade.simulation.walker import Walker, film

COUNTS = ("step_count", "halt_count")
RATES = ("cadence_steps_per_min", "speed_legs_per_s", "stance_pct")


def exam(heading_deg, fps=30):
    walker = Walker(0.45, arms_m=(0.3, 0.1)).walk(6).stand(2).walk(6).turn().walk(12)
    return film(walker.motion(fps, heading_deg))


def assert_alike(one, other):
    one, other = given_measures(one), given_measures(other)
    assert [one[name] for name in COUNTS] == [other[name] for name in COUNTS]
    assert [one.get(name, 0) for name in RATES] == approx([other.get(name, 0) for name in RATES], rel=0.03)


def keep(motion, frames):
    return replace(
        motion,
        times_s=motion.times_s[frames],
        positions=motion.positions[frames],
        confidence=motion.confidence[frames],
    )


def with_legs_swapped(motion, frames):
    legs = columns(motion, "knee", "ankle", "heel", "toe")
    twins = np.array(motion.skeleton.mirror_order)[legs]
    positions = motion.positions.copy()
    positions[np.ix_(frames, legs)] = motion.positions[np.ix_(frames, twins)]
    return replace(motion, positions=positions)


@pytest.mark.parametrize("heading_deg", [0, 45, 90])
def test_a_mirror_swaps_the_sides_and_nothing_else(heading_deg):
    found, mirror = outcome(exam(heading_deg)), outcome(mirrored(exam(heading_deg)))
    assert mirror.measures == approx(found.measures)
    assert [(e.kind, e.side == "left", approx(e.time_s)) for e in found.events] == [
        (e.kind, e.side == "right", e.time_s) for e in mirror.events
    ]


@settings(max_examples=8)
@given(scale=st.floats(0.1, 10), shift=st.floats(-3000, 3000), heading_deg=st.sampled_from([0, 90]))
def test_scale_and_shift(scale, shift, heading_deg):
    motion = replace(exam(heading_deg), frame_size_px=None)
    moved = replace(motion, positions=motion.positions * scale + shift, times_s=motion.times_s + abs(shift))
    assert_alike(outcome(moved), outcome(motion))


def test_a_picture_on_its_side():
    motion = exam(0)
    x, y = np.moveaxis(motion.positions, 2, 0)
    turned = replace(motion, positions=np.stack([1080 - y, x], axis=2), frame_size_px=(1080, 1920))
    assert outcome(turned).measures == approx(outcome(motion).measures)


@pytest.mark.parametrize("heading_deg", [0, 90])
def test_half_the_frames_or_uneven_ones(heading_deg):
    motion = exam(heading_deg, fps=60)
    assert_alike(outcome(keep(motion, slice(1, None, 2))), outcome(motion))
    uneven = np.random.default_rng(1).random(len(motion.times_s)) < 0.6
    assert_alike(outcome(keep(motion, uneven)), outcome(motion))


@pytest.mark.parametrize("pattern", ["flicker", "a whole step"])
def test_swapped_legs_are_put_right(pattern):
    motion = film(Walker().walk(12).motion())
    if pattern == "flicker":
        frames = np.flatnonzero(np.random.default_rng(2).random(len(motion.times_s)) < 0.25)
    else:  # from one crossing of the feet to the next, so that nothing jumps
        frames = np.flatnonzero((motion.times_s > 3.04) & (motion.times_s < 3.59))
    found, clean = outcome(with_legs_swapped(motion, frames)), outcome(motion)
    assert [(e.kind, e.side, approx(e.time_s, abs=0.03)) for e in clean.events] == [
        (e.kind, e.side, e.time_s) for e in found.events
    ]


def test_a_tracker_that_takes_the_back_for_the_front():
    motion = film(Walker().walk(10).motion(heading_deg=90))
    flipped = motion.positions.copy()
    flipped[60:110] = flipped[60:110, motion.skeleton.mirror_order]
    assert outcome(replace(motion, positions=flipped)).events == outcome(motion).events


def test_a_doubted_far_leg_is_used_but_a_doubted_arm_is_not():
    motion = film(Walker().walk(10).motion())
    clear = outcome(motion)
    motion.confidence[
        :, columns(motion, "left_knee", "left_ankle", "left_heel", "left_toe", "left_wrist")
    ] = 0.1
    found = outcome(motion)
    assert found.events == clear.events
    assert found.measures["arm_swing_asymmetry_pct"] is None


@given(st.lists(st.floats(-5, 5) | st.just(np.nan), max_size=40))
def test_zigzag_gives_whole_rises_and_falls(values):
    values = np.array(values, float)
    found = zigzag(values, 1.0)
    for start, stop in found:
        assert abs(values[stop] - values[start]) == np.ptp(values[start : stop + 1]) >= 1
    assert bool(found) >= bool((abs(np.diff(values)) >= 1).any())
