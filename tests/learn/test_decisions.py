from dataclasses import dataclass

import numpy as np
import pytest

from kinegrade.core.scale import UPDRS
from kinegrade.learn.decisions import calibrate, conformal_cut, grade_ranges, median_grades
from kinegrade.learn.ordinal_logistic import OrdinalLogistic


@pytest.mark.parametrize(
    ("probabilities", "cut", "grade", "ends"),
    [
        ([0.4, 0.05, 0.3, 0.25, 0], 0.2, 2, (0, 3)),  # spans an improbable grade
        ([0.45, 0.1, 0.15, 0.15, 0.15], 0.3, 1, (0, 1)),  # holds the median, improbable as it is
        ([0.2] * 5, 0.9, 2, (2, 2)),
        ([0, 0, 0, 0, 1], 0, 4, (0, 4)),
    ],
)
def test_median_and_range(probabilities, cut, grade, ends):
    given = median_grades(np.array([probabilities]), UPDRS)
    assert given == grade
    assert grade_ranges(np.array([probabilities]), given, cut, UPDRS) == ends


@pytest.mark.parametrize(("count", "cut"), [(8, 0), (9, 0.01), (18, 0.01), (19, 0.02), (59, 0.06)])
def test_the_cut_is_the_conformal_order_statistic(count, cut):
    of_true = np.arange(count, 0, -1) / 100
    probabilities = np.c_[1 - of_true, of_true, np.zeros((count, 3))]
    assert conformal_cut(probabilities, np.ones(count, int), UPDRS) == cut


def coverage(seed):
    random = np.random.default_rng(seed)
    samples = random.normal(size=(6000, 1))
    grades = np.digitize(2 * samples[:, 0] + random.logistic(size=6000), [-3, -1, 1, 3])
    method, training = OrdinalLogistic(UPDRS), (samples[:500], grades[:500], np.arange(500))
    cut = calibrate(method, *training)
    probabilities = method.fit(*training).predict_proba(samples[500:])
    low, high = grade_ranges(probabilities, median_grades(probabilities, UPDRS), cut, UPDRS)
    return ((low <= grades[500:]) & (grades[500:] <= high)).mean()


def test_ranges_hold_nine_in_ten_new_grades_on_average_over_cohorts():
    assert np.mean([coverage(seed) for seed in range(20)]) == pytest.approx(0.9, abs=0.01)


def test_calibration_never_scores_a_subject_it_trained_on():
    @dataclass(eq=False)
    class Memory(OrdinalLogistic):
        def fit(self, samples, grades, subjects, ratings=None):
            assert (ratings[:, 0] == grades).all()
            self.known_ = dict(zip(samples[:, 0], np.eye(5)[grades], strict=True))
            return self

        def predict_proba(self, samples):
            return np.array([self.known_.get(value, np.full(5, 0.2)) for value in samples[:, 0]])

    subjects = np.repeat(np.arange(30), 3)
    grades = subjects % 5
    assert calibrate(Memory(UPDRS), subjects[:, None], grades, subjects, grades[:, None]) == 0.2
