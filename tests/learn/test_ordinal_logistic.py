import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learn.cohorts import proportional
from sklearn.linear_model import LogisticRegression

from kinegrade.core.errors import UsageError
from kinegrade.core.scale import UPDRS, Scale
from kinegrade.learn.ordinal_logistic import OrdinalLogistic


def fit(samples, grades, weights=None, scale=UPDRS, penalty=0.0, clip_percent=0.0):
    method = OrdinalLogistic(scale, penalty=penalty, clip_percent=clip_percent)
    return method.fit(samples, grades, np.arange(len(grades)), sample_weight=weights)


def in_own_units(method):
    knots, levels = method.scaling_.knots, method.scaling_.levels
    weights = method.odds_.weights * (levels[1] - levels[0]) / (knots[1] - knots[0])
    return weights, method.odds_.thresholds + weights @ knots[0] - method.odds_.weights @ levels[0]


@pytest.mark.parametrize(
    ("case", "source"),
    [("housing_freq", "housing")]
    + [
        (f"{name}_{weights}", name.replace("hearth", "hearth_numeric"))
        for name in ("housing_long", "wine", "hearth")
        for weights in ("unweighted", "invfreq")
    ],
)
def test_matches_r(data, case, source):
    folder = data / "reference/r/polr"
    reference = json.loads((folder / f"{case}.json").read_text())
    clm, table = reference["clm"], pd.read_csv(folder / f"{source}.csv")
    expected = pd.read_csv(folder / f"{case}_probs.csv")
    grades = table[reference["formula"].split()[0]].astype(str).map(reference["levels"].index).to_numpy()
    samples = pd.get_dummies(table, prefix_sep="")[list(clm["coef"])].to_numpy(float)
    scale = Scale(case, tuple(range(len(reference["levels"]))), tuple(reference["levels"]))
    method = fit(samples, grades, expected.weight.to_numpy(float), scale)
    weights, thresholds = in_own_units(method)
    np.testing.assert_allclose(weights, list(clm["coef"].values()), atol=1e-6, rtol=0)
    np.testing.assert_allclose(thresholds, list(clm["zeta"].values()), atol=1e-6, rtol=0)
    np.testing.assert_allclose(method.predict_proba(samples), expected[reference["levels"]], atol=1e-5)


def test_recovers_the_model_that_made_the_data():
    weights, thresholds = in_own_units(fit(*proportional(20_000)))
    np.testing.assert_allclose([*weights, *thresholds], [1.5, -0.5, -2, -0.5, 1, 2.5], atol=0.06)


def test_with_two_grades_it_is_penalised_logistic_regression():
    samples, grades = proportional()
    z, worse = (samples - samples.mean(axis=0)) / samples.std(axis=0), (grades > 2).astype(int)
    peer = LogisticRegression(C=1 / (2 * 2.5), tol=1e-10).fit(z, worse)
    ours = fit(samples, worse, penalty=2.5).predict_proba(samples)
    np.testing.assert_allclose(ours, np.c_[peer.predict_proba(z), np.zeros((200, 3))], atol=1e-6)


@given(st.integers(0, 1000))
def test_a_weight_is_a_count_of_rows(seed):
    samples, grades = proportional(60, seed)
    counts = np.random.default_rng(seed).integers(0, 4, 60)
    repeated = fit(samples.repeat(counts, axis=0), grades.repeat(counts))
    weighted = fit(samples, grades, counts.astype(float))
    both = samples[counts > 0]
    np.testing.assert_allclose(weighted.predict_proba(both), repeated.predict_proba(both), atol=1e-8)


@pytest.mark.parametrize("penalty", [0, 2.5])
def test_units_and_a_constant_measure_change_nothing(penalty):
    samples, grades = proportional()
    other = np.c_[samples * [1e6, -1e-6] + 5, np.full(200, 0.1)]
    expected = fit(samples, grades, penalty=penalty).predict_proba(samples)
    np.testing.assert_allclose(fit(other, grades, penalty=penalty).predict_proba(other), expected, atol=1e-8)


def test_a_wild_value_counts_as_the_clipping_limit():
    samples, grades = proportional()
    method = fit(samples, grades, clip_percent=5)
    wild, limit = method.predict_proba(np.array([[1e9, 0], [np.percentile(samples[:, 0], 95), 0]]))
    np.testing.assert_allclose(wild, limit)


def test_more_measures_than_recordings_give_the_penalised_optimum():
    z = np.random.default_rng(0).normal(size=(20, 50))
    z, worse = (z - z.mean(axis=0)) / z.std(axis=0), np.arange(20) % 2
    peer = LogisticRegression(C=1 / (2 * 2.5), tol=1e-10).fit(z, worse)
    np.testing.assert_allclose(fit(z, worse, penalty=2.5).odds_.weights, peer.coef_[0], atol=1e-6)


@pytest.mark.parametrize("grades", [[0, 0, 0, 1, 1, 1], [0, 1, 0, 1, 1, 1]], ids=["complete", "quasi"])
def test_perfect_separation_needs_a_penalty(grades):
    samples = np.array([[0.0], [0], [0], [1], [1], [1]])
    with pytest.raises(UsageError, match="Raise the penalty"):
        fit(samples, np.array(grades))
    assert fit(samples, np.array(grades), penalty=1e-4).predict_proba(samples)[-1, 1] > 0.99


@pytest.mark.parametrize(
    ("values", "grades", "weights", "message"),
    [
        ([1, 2, 3], [0, 1, 7], None, "Grade 7 is not on the scale"),
        ([1, 2, 3], [0, 1, 2], np.array([1, -1, 1]), "weight is negative"),
    ],
)
def test_bad_training_data_is_named(values, grades, weights, message):
    with pytest.raises(UsageError, match=message):
        fit(np.array(values, float)[:, None], np.array(grades), weights)
