from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learn.cohorts import dataset, proportional

from kinegrade.core.scale import UPDRS, Scale
from kinegrade.learn.decisions import RULES, Decision
from kinegrade.learn.ordinal_logistic import OrdinalLogistic
from kinegrade.learn.training import Recipe, fit_model


@pytest.mark.parametrize(
    ("rule", "probabilities", "cut", "answer"),
    [
        ("median", [0.4, 0.05, 0.3, 0.25, 0], 0.2, (2, 0, 3)),  # spans an improbable grade
        ("median", [0.45, 0.1, 0.15, 0.15, 0.15], 0.3, (1, 0, 1)),  # holds the median, improbable as it is
        ("median", [0.2] * 5, 0.9, (2, 2, 2)),
        ("median", [0, 0, 0, 0, 1], 0, (4, 0, 4)),
        ("most-probable", [0.4, 0.05, 0.3, 0.25, 0], 0.35, (0, 0, 0)),
        ("frequency", [0.4, 0.05, 0.3, 0.25, 0], 0.35, (3, 0, 3)),  # the expected grade is 1.4
    ],
)
def test_grade_and_range(rule, probabilities, cut, answer):
    assert Decision(rule, (0.5, 1, 1.3, 2), cut)(np.array([probabilities]), UPDRS)[1:] == answer


@pytest.mark.parametrize(("count", "cut"), [(8, 0), (9, 0.005), (18, 0.005), (19, 0.01), (59, 0.03)])
def test_the_cut_is_the_conformal_order_statistic(count, cut):
    of_true = np.arange(count, 0, -1) / 200
    probabilities = np.c_[1 - of_true, of_true, np.zeros((count, 3))]
    assert Decision.fit("median", probabilities, np.ones(count, int), UPDRS).range_cut == cut


@given(st.integers(0, 1000), st.sets(st.sampled_from([1, 2, 3, 6, 7]), min_size=2))
def test_frequency_borders_give_back_the_training_counts_and_no_unseen_grade(seed, seen):
    random, scale = np.random.default_rng(seed), Scale("gapped", (1, 2, 3, 6, 7), tuple("abcde"))
    probabilities, true = random.dirichlet(np.ones(5), 50), random.choice(sorted(seen), 50)
    decision = Decision.fit("frequency", probabilities, true, scale)
    assert sorted(decision(probabilities, scale).grades) == sorted(true)
    assert set(decision(np.r_[np.eye(5), random.dirichlet(np.ones(5), 50)], scale).grades) <= set(true)


@pytest.mark.parametrize(("method", "rule"), [("svm", "median"), *(("ordinal-logistic", r) for r in RULES)])
def test_ranges_hold_nine_in_ten_new_grades_on_average_over_cohorts(method, rule):
    def coverage(seed):
        everyone = dataset(*proportional(1600, seed, noise_columns=6))
        model = fit_model(everyone.take(np.arange(100)), Recipe(method, decide=rule))
        new = everyone.take(np.arange(100, 1600))
        _, _, low, high = model.predict(new)
        return ((low <= new.grades) & (new.grades <= high)).mean()

    assert 0.885 < np.mean([coverage(seed) for seed in range(20)]) < 0.925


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
    assert (Memory(UPDRS).fit_held_out(subjects[:, None], grades, subjects, grades[:, None]) == 0.2).all()
