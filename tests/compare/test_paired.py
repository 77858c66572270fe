import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from kinegrade.stats.paired import holm, mean_change, measurement_error


@given(st.integers(2, 60), st.integers(0, 999))
def test_the_interval_and_test_are_scipys(count, seed):
    before, after = np.random.default_rng(seed).normal([[0], [0.5]], 1, (2, count))
    found, reference = mean_change(after - before), stats.ttest_rel(after, before)
    assert found.p == pytest.approx(reference.pvalue, rel=1e-9)
    assert found.estimate[1:] == pytest.approx(reference.confidence_interval(), rel=1e-9)


def test_identical_changes_get_the_sign_test_and_no_interval():
    found = mean_change(np.full(7, -0.1))
    assert found.p == pytest.approx(stats.binomtest(0, 7).pvalue)
    assert np.isnan(found.estimate[1:]).all()
    assert mean_change(np.zeros(7)).p == 1
    assert np.isnan(mean_change(np.ones(1)).p)


def test_holm_by_hand():
    adjusted = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6, 0.7]))
    assert adjusted == pytest.approx([0.12, np.nan, 0.05, 0.12, 1, 1], nan_ok=True)


def test_measurement_error_by_hand():
    # Squares about each set's mean: 2, 8 and 0, on 1, 2 and 0 degrees of freedom.
    error = measurement_error(np.array([1.0, 3, 10, 12, 14, 50]), np.array([0, 0, 1, 1, 1, 2]))
    assert error == pytest.approx((np.sqrt(10 / 3), 3))
    assert error.smallest_detectable_change == pytest.approx(2.7718 * error.sem, rel=1e-4)
    assert measurement_error(np.array([1.0, 2]), np.array([0, 1])) is None
    assert measurement_error(np.array([0.1, 0.1, 0.1]), np.array([0, 0, 0])) is None


def test_error_alone_exceeds_the_limit_one_time_in_twenty():
    values = np.random.default_rng(0).normal(0, 3, (20_000, 4))
    error = measurement_error(values[:, :3].ravel(), np.arange(len(values)).repeat(3))
    exceeded = error.is_exceeded(values[:, 3] - values[:, :3].mean(axis=1), 3, 1)
    assert exceeded.mean() == pytest.approx(0.05, abs=0.005)
