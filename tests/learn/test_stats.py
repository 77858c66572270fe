import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as peer

from kinegrade.core.errors import UsageError
from kinegrade.core.scale import UPDRS
from kinegrade.stats import metrics
from kinegrade.stats.intervals import bootstrap
from kinegrade.stats.splits import subject_folds


@given(st.lists(st.tuples(st.integers(0, 25), st.integers(0, 4)), max_size=80), st.integers(2, 12))
def test_each_row_is_tested_once_and_never_beside_its_subject(rows, folds):
    subjects, grades = np.array([(0, 0), (1, 0), *rows]).T
    splits = subject_folds(subjects, grades, folds)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(grades)))
    for train, test in splits:
        assert 0 < len(test) == len(grades) - len(train)
        assert not set(subjects[train]) & set(subjects[test])


def test_folds_share_out_a_rare_grade_and_follow_the_seed():
    grades = np.array([0] * 45 + [4] * 5)
    first, again, other = ([list(t) for _, t in subject_folds(range(50), grades, 5, s)] for s in (1, 1, 2))
    assert [grades[test].sum() for test in first] == [4] * 5
    assert first == again != other


def test_one_subject_cannot_be_split():
    with pytest.raises(UsageError, match="two subjects"):
        subject_folds(["a", "a"], np.array([0, 1]))


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@given(st.integers(0, 1000))
def test_metrics_match_scikit_learn_when_a_grade_is_absent(seed):
    random = np.random.default_rng(seed)
    true, answer = random.choice([0, 1, 4], 30), random.choice([0, 1, 3, 4], 30)
    confusion = metrics.confusions(true, answer, UPDRS).sum(axis=0)
    assert metrics.accuracy(confusion) == pytest.approx(peer.accuracy_score(true, answer))
    assert metrics.mean_absolute_error(confusion) == pytest.approx(peer.mean_absolute_error(true, answer))
    assert metrics.balanced_accuracy(confusion) == pytest.approx(peer.balanced_accuracy_score(true, answer))
    kappa = peer.cohen_kappa_score(true, answer, labels=UPDRS.grades, weights="quadratic")
    assert metrics.quadratic_kappa(confusion) == pytest.approx(kappa)


def subject_bootstrap(metric, tallies, subjects):
    return bootstrap(lambda drawn: {"it": metric(np.tensordot(drawn, tallies, axes=1))}, subjects)["it"]


def test_kappa_of_a_single_grade_is_undefined():
    tallies = metrics.confusions(np.array([1, 1]), np.array([1, 1]), UPDRS)
    assert np.isnan(subject_bootstrap(metrics.quadratic_kappa, tallies, ["a", "b"])).all()


@pytest.mark.parametrize("repeats", [1, 10])
def test_the_interval_is_binomial_in_subjects_however_often_each_was_filmed(repeats):
    subjects = np.repeat(np.arange(100), repeats)
    tallies = metrics.confusions(np.zeros_like(subjects), subjects % 2, UPDRS)
    assert subject_bootstrap(metrics.accuracy, tallies, subjects) == pytest.approx((0.5, 0.4, 0.6), abs=0.011)
