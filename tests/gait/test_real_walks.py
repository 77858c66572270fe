"""Real walks. benchmarks/gait_accuracy.py prints the figures."""

import numpy as np
import pandas as pd
import pytest
from gait.recordings import CONVERSIONS, event_scores, frontal_walks, side_walk
from gait.walker import mirrored, outcome
from pytest import approx

from kinegrade.core.findings import Findings


@pytest.fixture(scope="module")
def cohort(data):
    table = pd.read_csv(data / "gait/side_view/cohort.csv", index_col="recording")
    return table.assign(found=[outcome(side_walk(data, recording)) for recording in table.index])


@pytest.mark.parametrize(("kind", "target"), [("heel_strike", 0.95), ("toe_off", 0.87)])
def test_events_match_the_annotations(data, cohort, kind, target):
    recall, precision, _ = event_scores(pd.read_csv(data / "gait/side_view/events.csv"), cohort.found, kind)
    assert min(recall, precision) >= target


def test_side_walks_are_measured_and_slow_with_the_stage(cohort):
    measured = cohort[[isinstance(found, Findings) for found in cohort.found]]
    assert len(measured) >= 87
    assert (measured.grade == 3).sum() == (cohort.grade == 3).sum()
    speeds = measured.found.map(lambda found: found.measures["speed_legs_per_s"]).astype(float)
    assert speeds.groupby(measured.grade).median().is_monotonic_decreasing


@pytest.mark.parametrize("conversion", ["fractions", "pixels"])
def test_frontal_walks_are_measured(data, conversion):
    outcomes = {name: outcome(CONVERSIONS[conversion](walk)) for name, walk in frontal_walks(data).items()}
    found = {name: each for name, each in outcomes.items() if isinstance(each, Findings)}
    cadences = np.array([each.measures["cadence_steps_per_min"] for each in found.values()], float)
    assert np.sum((cadences > 70) & (cadences < 150)) >= 13
    assert {each.view for each in found.values()} == {"frontal"}
    assert {"google_31710_off_gait.csv.gz", "google_31876_off_gait.csv.gz"} <= set(found)  # the worst two


@pytest.mark.parametrize("recording", ["004_NM_02", "007_PD_02_MD", "001_PD_02_SV"])
def test_a_mirror_changes_no_measure(data, cohort, recording):
    assert outcome(mirrored(side_walk(data, recording))).measures == approx(cohort.found[recording].measures)
