"""Known answers from a simulated walker, in each view."""

from dataclasses import replace

import numpy as np
import pytest
from gait.walker import columns, given_measures, outcome
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from kinegrade.core.skeleton import SKELETONS
from kinegrade.exams.gait import GAIT
from kinegrade.simulation.walker import HEIGHT_M, LEG_M, Walker, film

LENGTHS = ("step_length_m", "speed_m_per_s", "step_length_legs", "arm_swing_legs", "trunk_lean_deg")
VIEWS = {
    "3d": lambda walker: walker.motion(heading_deg=130),
    "side": lambda walker: film(walker.motion()),
    "oblique": lambda walker: film(walker.motion(heading_deg=45)),
    "frontal": lambda walker: film(walker.motion(heading_deg=90)),
}


def out_and_back():
    return Walker(arms_m=(0.3, 0.15), lean_deg=10).walk(9).turn(2.0, steps=4).walk(9)


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_gives_cadence_and_plain_numbers(view):
    found = outcome(VIEWS[view](out_and_back()), height_m=HEIGHT_M)
    assert found.view == view
    assert found.measures["cadence_steps_per_min"] == approx(60 / 0.55, rel=0.02)
    assert found.measures["step_count"] == approx(18, abs=2)
    assert found.measures["halt_count"] == 0
    assert list(found.measures) == [measure.name for measure in GAIT.measures]
    assert all(v is None or (type(v) in (int, float) and np.isfinite(v)) for v in found.measures.values())
    (curve,) = found.curves
    strikes_s = [event.time_s for event in found.events if event.kind in curve.marks]
    assert curve.times_s[0] <= min(strikes_s) and max(strikes_s) <= curve.times_s[-1]


@pytest.mark.parametrize("view", ["3d", "side"])
def test_lengths_and_angles(view):
    measures = outcome(VIEWS[view](out_and_back()), height_m=HEIGHT_M).measures
    assert measures["step_length_m"] == approx(0.6, rel=0.02)
    assert measures["speed_m_per_s"] == approx(0.6 / 0.55, rel=0.02)
    assert measures["foot_lift_legs"] == approx(0.12 / LEG_M, rel=0.15)
    assert measures["arm_swing_legs"] == approx(0.3 / LEG_M, rel=0.05)
    assert measures["arm_swing_asymmetry_pct"] == approx(50, abs=3)
    assert measures["trunk_lean_deg"] == approx(10, abs=1)


@pytest.mark.parametrize("view", ["oblique", "frontal"])
def test_views_that_foreshorten_give_no_lengths(view):
    found = outcome(VIEWS[view](out_and_back()), height_m=HEIGHT_M)
    assert [found.measures[name] for name in LENGTHS] == [None] * len(LENGTHS)
    assert (found.measures["stance_pct"] is None) == (view == "frontal")
    assert next(check for check in found.quality if check.label == "View").advice


def test_metres_need_a_height_or_metric_input():
    motion = Walker().walk(10).motion()
    assert outcome(film(motion)).measures["speed_m_per_s"] is None
    flat = replace(motion, positions=motion.positions[..., :2])
    assert outcome(flat, height_m=1.2).measures["step_length_m"] == approx(0.6, rel=0.02)


@pytest.mark.parametrize("view", ["3d", "side", "oblique"])
@pytest.mark.parametrize("kind", ["heel_strike", "toe_off"])
def test_events_fall_on_the_right_foot(view, kind):
    walker = Walker().walk(10)
    found = [(e.side, e.time_s) for e in outcome(VIEWS[view](walker)).events if e.kind == kind]
    assert found[-9:] == [(side, approx(time_s, abs=0.06)) for side, time_s in walker.events(kind)[-9:]]


@pytest.mark.parametrize("heading_deg", [90, -90])
def test_frontal_strikes_fall_on_the_right_foot(heading_deg):
    walker = Walker().walk(10)
    events = outcome(film(walker.motion(heading_deg=heading_deg))).events
    assert len(events) >= 8
    for event in events:
        assert min(abs(event.time_s - t) for side, t in walker.events(event.kind) if side == event.side) < 0.3


def test_stance_follows_the_truth():
    for stance in (0.6, 0.7, 0.8):
        measures = outcome(film(Walker(0.4, 0.7, stance).walk(12).motion())).measures
        assert -2 < measures["stance_pct"] - 100 * stance < 8  # simulated feet set off and land gently
        assert measures["double_support_pct"] == approx(2 * measures["stance_pct"] - 100)


def test_variability_counts_irregularity_but_not_a_limp():
    uneven_s = np.random.default_rng(0).normal(0.6, 0.05, 30)
    uneven, limping = (
        outcome(Walker(0.3, 0.45).walk(30, times_s).motion()).measures
        for times_s in (uneven_s, [0.5, 0.7] * 15)
    )
    assert uneven["step_time_variability_pct"] == approx(100 * uneven_s.std() / uneven_s.mean(), abs=1.5)
    assert limping["step_time_variability_pct"] < 2
    assert limping["cadence_steps_per_min"] == approx(100, rel=0.01)


@pytest.mark.parametrize("view", ["3d", "side", "frontal"])
@pytest.mark.parametrize(("turn_s", "steps"), [(2.0, 4), (5.0, 9)])
def test_turns(view, turn_s, steps):
    measures = outcome(VIEWS[view](Walker(0.4).walk(12).turn(turn_s, steps).walk(12))).measures
    assert measures["turn_time_s"] == approx(turn_s, rel=0.15)
    assert measures["turn_steps"] == approx(steps, abs=2)


@pytest.mark.parametrize("view", VIEWS)
def test_halts_are_counted_and_left_out_of_cadence(view):
    walker = Walker(0.25, 0.6, 0.7, 0.05).walk(8).stand(3).walk(8).stand(40).walk(8)
    measures = outcome(VIEWS[view](walker)).measures
    assert (measures["halt_count"], measures["halt_time_s"]) == (2, approx(43, abs=2))
    assert measures["cadence_steps_per_min"] == approx(100, rel=0.02)


def test_lost_tracking_is_no_halt():
    motion = film(Walker(0.4).walk(16).motion())
    motion.positions[(motion.times_s > 4) & (motion.times_s < 5.6)] = np.nan
    found = outcome(motion)
    assert found.measures["halt_count"] == 0
    assert found.measures["cadence_steps_per_min"] == approx(60 / 0.55, rel=0.02)
    assert next(check for check in found.quality if check.label == "Legs tracked").advice


@pytest.mark.parametrize(("step_m", "step_s", "steps"), [(0.08, 0.35, 40), (0.06, 0.8, 6), (0.1, 3.0, 8)])
def test_a_patient_who_barely_steps_is_measured(step_m, step_s, steps):
    found = outcome(film(Walker(step_m, step_s, 0.75, 0.01).walk(steps).motion()), height_m=HEIGHT_M)
    assert found.measures["cadence_steps_per_min"] == approx(60 / step_s, rel=0.03)
    assert found.measures["step_length_m"] == approx(step_m, rel=0.1)
    assert "barely steps" in found.remarks[0]


@pytest.mark.parametrize("heading_deg", [0, 90])
def test_steps_lost_in_noise_give_a_finding_without_a_cadence(heading_deg):
    found = outcome(film(Walker(0.02, 0.3, 0.7, 0.003).walk(120).motion(heading_deg=heading_deg), noise_px=4))
    assert found.measures["cadence_steps_per_min"] is None
    assert "too small" in found.remarks[0]


def test_a_moving_camera_or_centred_poses_keep_the_speed():
    motion = Walker().walk(9).motion()
    hips = motion.positions[:, columns(motion, "hip")].mean(axis=1, keepdims=True)
    for moving in (film(motion, pan=True), replace(motion, positions=motion.positions - hips)):
        assert outcome(moving, height_m=HEIGHT_M).measures["speed_m_per_s"] == approx(0.6 / 0.55, rel=0.05)
    assert outcome(film(motion, pan=True)).quality[-1].result == "moves with the walker"


def test_fractions_of_a_frame_give_lengths_only_with_its_shape():
    motion = film(Walker().walk(10).motion())
    fractions = replace(motion, positions=motion.positions / motion.frame_size_px)
    assert outcome(fractions).measures == approx(outcome(motion).measures)
    shapeless = outcome(replace(fractions, frame_size_px=None)).measures
    assert shapeless["step_length_legs"] is None
    assert shapeless["cadence_steps_per_min"] == approx(60 / 0.55, rel=0.02)


@pytest.mark.parametrize("name", ["body25", "coco17", "h36m17", "mediapipe-pose"])
def test_skeletons(name):
    motion, skeleton = film(Walker().walk(10).motion()), SKELETONS[name]
    renamed = (point.replace("big_toe", "toe").replace("foot_index", "toe") for point in skeleton.points)
    positions = np.stack([motion.point(point) for point in renamed], axis=1)
    converted = replace(
        motion, positions=positions, confidence=np.ones(positions.shape[:2]), skeleton=skeleton
    )
    assert given_measures(outcome(converted)) == approx(given_measures(outcome(motion)), rel=0.02, abs=0.1)


@settings(max_examples=15)
@given(
    step_m=st.floats(0.15, 0.7),
    step_s=st.floats(0.42, 1.2),
    heading_deg=st.floats(0, 360),
    fps=st.sampled_from([10, 24, 30, 50, 240]),
)
def test_any_3d_walk(step_m, step_s, heading_deg, fps):
    measures = outcome(Walker(step_m, step_s).walk(10).motion(fps, heading_deg)).measures
    assert measures["cadence_steps_per_min"] == approx(60 / step_s, rel=0.02)
    assert measures["step_length_m"] == approx(step_m, rel=0.03)


def test_steps_with_no_rhythm_give_no_cadence():
    found = outcome(Walker(0.15, 0.4).walk(0, [0.4] * 10 + [2.0] * 12).motion())
    assert found.measures["cadence_steps_per_min"] is None
    assert found.measures["speed_m_per_s"] == approx(22 * 0.15 / 28, rel=0.1)
    assert "no steady rhythm" in found.remarks[0]


@pytest.mark.parametrize("waits_s", [0, 3])
def test_a_turn_out_of_the_picture_is_not_timed(waits_s):
    motion = film(Walker().walk(12).turn().stand(waits_s).walk(12).motion(), distance_m=12)
    across = motion.point("left_hip")[:, 0]
    outside = across > across.max() - 60
    # As the walker leaves, the tracker sees the shoulders a little from behind.
    leaving = np.exp(-(((motion.times_s - motion.times_s[outside][0] + 0.5) / 0.2) ** 2))
    motion.positions[:, columns(motion, "left_shoulder"), 0] += 40 * leaving[:, None]
    motion.positions[outside] = np.nan
    measures = outcome(motion).measures
    assert (measures["turn_time_s"], measures["turn_steps"]) == (None, None)


@pytest.mark.parametrize("factor", [0.1, 1000])
def test_wrong_units_give_no_metres(factor):
    motion = Walker().walk(10).motion()
    found = outcome(replace(motion, positions=motion.positions * factor))
    assert (found.measures["step_length_m"], found.measures["speed_m_per_s"]) == (None, None)
    assert found.measures["step_length_legs"] == approx(outcome(motion).measures["step_length_legs"])
    assert "--units" in " ".join(found.remarks)
