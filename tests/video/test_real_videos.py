"""The whole path from real video to measures, against model-labelled positions, steps and taps."""

import json

import cv2
import numpy as np
import pytest
from video.films import film, pictures_of

import kinegrade


def labels(data, name):
    return json.loads((data / f"videos/{name}.labels.json").read_text())


def only(path, exam, **options):
    (assessment,) = kinegrade.assess(path, exam, **options)
    return assessment


def turned_back(stream):
    stream.set_display_rotation(-90)


@pytest.fixture(scope="module")
def walk(data):
    return only(data / "videos/walk.mp4", "gait")


@pytest.fixture(scope="module")
def tapping(data):
    return only(data / "videos/tapping.mp4", "tapping")


def test_the_walker_is_picked_and_followed(data, walk):
    known = labels(data, "walk")
    (walker,) = (motion for motion in walk.motions if motion.track == walk.findings.motion.track)
    walker = walker.between(49.5 / 30, 190.5 / 30)
    assert walker.seen.sum() == 141
    hips = (walker.point("left_hip") + walker.point("right_hip")) / 2 / walker.frame_size_px
    assert hips[::10] == pytest.approx(np.array(list(known["walker_hips"].values())), abs=0.03)
    assert np.nanmedian(np.ptp(walker.centred_m[..., 1], axis=1)) == pytest.approx(1.5, abs=0.3)
    assert walk.measures["cadence_steps_per_min"] == pytest.approx(97, abs=3)


def test_the_openings_are_found(data, tapping):
    known_s = np.array(labels(data, "tapping")["opening_times_s"])
    found_s = np.array([event.time_s for event in tapping.findings.events if event.kind == "opening"])
    near = np.abs(found_s[:, None] - known_s) <= 0.15
    assert near.any(axis=0).sum() >= 16
    assert (~near.any(axis=1)).sum() <= 1
    assert tapping.side == "right"
    assert tapping.grade


def test_a_turned_and_shrunk_walk_gives_the_same_steps(data, walk, tmp_path):
    pictures = (
        np.rot90(cv2.resize(picture, (960, 540))) for picture in pictures_of(data / "videos/walk.mp4")
    )
    copy = only(film(tmp_path / "a.mp4", pictures, prepare=turned_back), "gait")
    assert copy.measures["step_count"] == walk.measures["step_count"]
    cadence = walk.measures["cadence_steps_per_min"]
    assert copy.measures["cadence_steps_per_min"] == pytest.approx(cadence, rel=0.03)


def test_turned_shrunk_tapping_at_half_the_rate_gives_the_same_taps(data, tapping, tmp_path):
    pictures = (
        np.rot90(cv2.resize(picture, (360, 640))) for picture in pictures_of(data / "videos/tapping.mp4", 2)
    )
    copy = only(film(tmp_path / "a.mp4", pictures, prepare=turned_back), "tapping")
    assert copy.measures["tap_count"] == tapping.measures["tap_count"]
    assert copy.measures["tap_rate_hz"] == pytest.approx(tapping.measures["tap_rate_hz"], rel=0.03)


def test_a_small_tapping_hand_is_picked_over_a_resting_one(data, tapping, tmp_path):
    person = cv2.resize(pictures_of(data / "videos/signing_sorry.mkv")[0], (1280, 960))

    def beside_the_person(hand):
        scene = person.copy()
        scene[300:460, 330:420] = cv2.resize(hand, (90, 160), interpolation=cv2.INTER_AREA)
        return scene

    path = film(tmp_path / "a.mp4", map(beside_the_person, pictures_of(data / "videos/tapping.mp4", 2)))
    small = only(path, "tapping")
    assert len(small.motions) > 1
    assert small.side == "right"
    assert small.measures["tap_count"] == pytest.approx(tapping.measures["tap_count"], abs=1)


def test_people_standing_still_get_no_gait_measures(data):
    standing = only(data / "videos/people_at_table.mp4", "gait", start_s=25, end_s=42)
    assert standing.motions
    assert standing.status == "refused"


def test_signing_gets_no_tapping_grade(data):
    assessments = kinegrade.assess(sorted(data.glob("videos/signing_*.mkv")), "tapping")
    assert [each.status for each in assessments] == ["refused"] * 3
