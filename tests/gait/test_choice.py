"""Whose walk is measured, and when none is."""

from dataclasses import replace

import numpy as np
import pytest
from gait.walker import columns, outcome
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from kinegrade.core.errors import Refusal
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import COCO17, MEDIAPIPE_HAND, skeleton_of
from kinegrade.exams.exam import Given
from kinegrade.exams.gait import GAIT
from kinegrade.simulation.walker import Walker, film


def track(name, walker, delay_s=0.0, distance_m=7.0):
    motion = film(walker.motion(), distance_m)
    return replace(motion, track=name, times_s=motion.times_s + delay_s)


def runner():
    return Walker(0.8, 0.35, stance=0.35, lift_m=0.3).walk(8)


def test_the_walker_is_picked_and_every_bout_listed():
    motions = [
        track("stands", Walker(sway_m=0.05).stand(15)),
        track("follows", Walker().stand(2).walk(5).stand(10)),
        track("runs", runner()),
        track("far off", Walker().walk(24), distance_m=20),
        track("patient", Walker(0.35, 0.6).walk(10).turn().walk(10)),
    ]
    (found,), bouts = GAIT.examine(motions, Given())
    assert found.motion.track == "patient"
    assert [(bout.activity, bout.track) for bout in bouts if bout.measured] == [
        (activity, "patient") for activity in ("walk", "turn", "walk")
    ]
    others = {(bout.activity, bout.track) for bout in bouts if not bout.measured}
    assert others == {("walk", "follows"), ("run", "runs"), ("walk", "far off")}


@pytest.mark.parametrize("heading_deg", [0, 90])
def test_laps_are_one_measurement(heading_deg):
    walker = Walker().walk(8).turn().walk(8).turn().stand(5).walk(8).turn().walk(8)
    (found,), bouts = GAIT.examine([film(walker.motion(heading_deg=heading_deg))], Given())
    assert [bout.activity for bout in bouts if bout.measured] == ["walk", "turn"] * 3 + ["walk"]
    assert found.measures["halt_count"] == 0


def test_two_walkers_need_a_track():
    motions = track("1", Walker().walk(10)), track("2", Walker(0.5, 0.6).walk(10))
    assert "--track" in outcome(*motions).remedy
    assert "--start" not in outcome(*motions, span=True).remedy


def test_walks_far_apart_need_a_span():
    motion = track("1", Walker().walk(10).turn().stand(60).walk(10))
    refusal = outcome(motion)
    assert "--start and --end" in refusal.remedy
    assert "from 0.7" in refusal.cause and "from 68." in refusal.cause
    assert outcome(motion, span=True).measures["step_count"] == approx(20, abs=1)


def test_a_walker_who_comes_back_under_another_track_is_joined():
    whole = track("1", Walker().walk(10).turn().walk(10))
    found = outcome(whole.between(0, 5.5), replace(whole.between(8.5, 15), track="2"))
    assert found.measures["step_count"] == approx(18, abs=2)
    assert np.ptp(found.motion.times_s) > 12 and (np.diff(found.motion.times_s) > 0).all()


def test_the_next_person_to_cross_is_not_joined():
    refusal = outcome(track("1", Walker().walk(10)), track("2", Walker().walk(10), delay_s=8))
    assert "More than one person" in refusal.cause


@pytest.mark.parametrize("heading_deg", [0, 90])
@pytest.mark.parametrize(
    "person",
    [
        Walker().stand(10),
        Walker(sway_m=0.12).stand(10),
        Walker(0.0, lift_m=0.04).walk(16),  # shifts from foot to foot
        Walker(0.3).stand(5).walk(2).stand(5),
        Walker().turn(4, 8, 2 * np.pi),
    ],
)
def test_staying_in_place_is_no_walk(person, heading_deg):
    assert "Nobody walks" in outcome(film(person.motion(heading_deg=heading_deg), noise_px=3)).cause


def test_a_camera_that_pans_over_someone_standing():
    motion = film(Walker().stand(10).motion())
    motion.positions[..., 0] += 50 * motion.times_s[:, None]
    assert "Nobody walks" in outcome(motion).cause


def test_sitting():
    motion = Walker().stand(10).motion()
    knees = motion.positions[:, columns(motion, "knee")]
    motion.positions[:, columns(motion, "hip")] = knees - [0.42, 0, 0]
    assert "not upright" in outcome(film(motion)).cause


def test_running():
    assert "runs" in outcome(track("1", runner())).cause


def test_feet_out_of_frame_whether_doubted_or_guessed():
    motion = film(Walker().walk(10).motion())
    assert "feet are out of frame" in outcome(replace(motion, frame_size_px=(1920, 660))).cause
    motion.confidence[:, columns(motion, "ankle", "heel", "toe")] = 0.05
    assert "feet are out of frame" in outcome(motion).cause


@pytest.mark.parametrize("end_s", [0, 0.1, 1.8])
def test_too_short(end_s):
    assert "too short" in outcome(film(Walker().walk(10).motion()).between(0, end_s)).cause


def test_poor_tracking():
    motion = Walker().walk(10).motion()
    assert "Tracking is too poor" in outcome(film(motion, noise_px=40)).cause
    assert "Tracking is too poor" in outcome(replace(motion, confidence=motion.confidence * 0)).cause


def test_wrong_keypoints_or_times():
    motion = Walker().walk(10).motion()
    assert "hand" in outcome(replace(motion, skeleton=MEDIAPIPE_HAND)).cause
    assert "left_knee" in outcome(replace(motion, skeleton=skeleton_of(["nose", "left_hip"]))).cause
    assert "in seconds" in outcome(replace(motion, times_s=motion.times_s * 1e6)).remedy


def test_a_stray_timestamp_costs_nothing():
    motion = Walker().walk(10).motion()
    motion.times_s[-1] = 1e12
    assert outcome(motion).measures["step_count"] == 10


@settings(max_examples=60)
@given(
    seed=st.integers(0, 10_000),
    frames=st.integers(1, 200),
    missing=st.sampled_from([0, 0.05, 0.5, 1]),
    spread=st.sampled_from([0, 0.01, 100]),
    axes=st.sampled_from([2, 3]),
)
def test_junk_is_refused(seed, frames, missing, spread, axes):
    random = np.random.default_rng(seed)
    positions = 0.5 + spread * random.normal(size=(frames, 17, axes))
    positions[random.random((frames, 17)) < missing] = np.nan
    times_s = np.cumsum(random.uniform(0.01, 0.06, frames))
    motion = Motion(times_s, positions, random.random((frames, 17)), COCO17, "m" if axes == 3 else "px")
    assert isinstance(outcome(motion), Refusal)


def test_a_track_that_leaps_between_bystanders_is_no_shuffle():
    motion = film(Walker().stand(30).motion())
    motion.positions[..., 0] += 200 * (motion.times_s[:, None] // 8)
    assert isinstance(outcome(motion), Refusal)


def test_the_walkers_cut_off_feet_are_named_though_a_bystander_is_in_full_view():
    patient = track("2", Walker().walk(10))
    patient.confidence[:, columns(patient, "ankle", "heel", "toe")] = 0.05
    assert "track 2's feet are out of frame" in outcome(track("1", Walker().stand(10)), patient).cause


def test_a_laboratorys_axes_are_named_as_the_cause():
    motion = Walker().walk(10).motion()
    z_up = replace(motion, positions=motion.positions[..., [0, 2, 1]] * [1, 1, -1])
    assert "camera axes" in outcome(z_up).remedy
