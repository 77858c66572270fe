import json
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from tapping import clinic
from tapping.hand import examine, frames, outcome, times_of

from kinegrade.io.keypoints import read_keypoints


@pytest.fixture(scope="module")
def demo():
    """What our tracker made of tapping.mp4, at 60 frames a second."""
    return read_keypoints(files("kinegrade") / "workflows/demo_tapping.csv.gz")


def test_openings_match_the_labels(data, demo):
    labels_s = json.loads((data / "videos/tapping.labels.json").read_text())["opening_times_s"]
    found_s = times_of(outcome(*demo), "opening")
    hits = (np.abs(found_s[:, None] - labels_s) <= 0.15).any(axis=0).sum()
    assert hits >= 16
    assert len(found_s) - hits <= 1


@pytest.mark.parametrize("first", [0, 1])
def test_half_the_frames_give_the_same_count_and_rate(demo, first):
    whole = outcome(*demo).measures
    half = outcome(*(frames(motion, slice(first, None, 2)) for motion in demo)).measures
    assert half["tap_count"] == whole["tap_count"]
    for name in ("tap_rate_hz", "amplitude_palms"):
        assert half[name] == pytest.approx(whole[name], rel=0.03)


@pytest.mark.parametrize("conversion", clinic.CONVERSIONS)
def test_clinic_hands_get_the_starter_models_measures(data, conversion):
    folder = data / "tapping/keypoints"
    names = pd.read_csv(folder / "index.csv").dropna().file
    recordings = [clinic.findings_by_side(folder / name, conversion) for name in names]
    assert (
        sum(hand.measures["park_period_s"] is not None for found in recordings for hand in found.values())
        >= 32
    )
    for found in filter(None, recordings):
        assert found["right"].motion.times_s[-1] < found["left"].motion.times_s[0]  # they tap in turn


def test_mirroring_clinic_recordings_changes_nothing(data):
    for path in sorted((data / "tapping/keypoints").glob("*_on_*.gz")):
        motions = clinic.by_list_order(path)
        mirrored = [replace(motion, positions=motion.positions * [-1, 1] + [1280, 0]) for motion in motions]
        for found, twin in zip(examine(*motions).outcomes, examine(*mirrored).outcomes, strict=True):
            assert twin.measures == pytest.approx(found.measures)


def test_a_hand_that_the_tracker_keeps_turning_over_is_refused(data):
    motions = clinic.by_list_order(data / "tapping/keypoints/google_31876_off_fingertap.csv.gz")
    assert "Tracking is too poor" in str(outcome(*motions))
