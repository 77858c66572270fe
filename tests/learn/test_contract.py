"""What every method in the registry must do."""

import json

import numpy as np
import pytest
from sklearn.base import clone

from kinegrade.core.scale import UPDRS, Scale
from kinegrade.learn.decisions import Decision
from kinegrade.learn.registry import METHODS

# From each recording's severity to samples of each kind. A method with a new need adds a line.
SAMPLES = {"measures": lambda severity, random: np.c_[severity, random.normal(size=(len(severity), 2))]}


def median_grades(probabilities, scale):
    return Decision("median", (), 0)(probabilities, scale).grades


@pytest.fixture(params=METHODS)
def method(request):
    return METHODS[request.param](UPDRS)


def cohort(method, ranks=(0, 1, 2, 3, 4), seed=0):
    """Samples, grades, subjects, and three raters' ratings with gaps."""
    random = np.random.default_rng(seed)
    rank = np.resize(np.repeat(ranks, 2), 120)
    grades = np.array(method.scale.grades)[rank]
    ratings = np.where(random.random((120, 3)) < 0.2, np.nan, grades[:, None])
    samples = SAMPLES[method.needs](rank + random.normal(0, 0.3, 120), random)
    return samples, grades, np.repeat([f"s{number}" for number in range(60)], 2), ratings


@pytest.mark.parametrize("with_ratings", [True, False])
def test_learns_to_grade_new_recordings(method, with_ratings):
    assert method.fit(*cohort(method)[: 4 if with_ratings else 3]) is method
    samples, grades, *_ = cohort(method, seed=1)
    assert np.abs(median_grades(method.predict_proba(samples), UPDRS) - grades).mean() < 0.35


@pytest.mark.parametrize("ranks", [(0, 1, 2, 3, 4), (1, 2, 3), (0, 4), (0, 1, 3)])
def test_probabilities_cover_the_whole_scale_whatever_grades_were_seen(method, ranks):
    method.set_params(scale=Scale("gapped", (1, 2, 3, 6, 7), tuple("abcde")))
    samples, grades, subjects, ratings = cohort(method, ranks)
    probabilities = method.fit(samples, grades, subjects, ratings).predict_proba(samples)
    assert probabilities.shape == (120, 5)
    assert probabilities.min() >= 0
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (median_grades(probabilities, method.scale) == grades).mean() > 0.7


def test_a_recording_gets_the_same_answer_alone_as_in_a_batch(method):
    samples = cohort(method, seed=1)[0]
    method.fit(*cohort(method))
    np.testing.assert_allclose(method.predict_proba(samples[[7]]), method.predict_proba(samples)[[7]])


def test_a_clone_fits_alike_and_a_refit_forgets(method):
    training = cohort(method)
    method.fit(*cohort(method, (0, 1), seed=2))
    copy = clone(method)
    assert not any(name.endswith("_") for name in vars(copy))
    np.testing.assert_array_equal(
        *(each.fit(*training).predict_proba(training[0]) for each in (copy, method))
    )


def test_settings_and_arrays_restore_it(method):
    training = cohort(method, (1, 3))
    arrays = method.fit(*training).to_arrays()
    assert all(array.dtype.kind in "biuf" for array in arrays.values())
    settings = {name: value for name, value in method.get_params().items() if name != "scale"}
    restored = type(method)(UPDRS, **json.loads(json.dumps(settings))).from_arrays(arrays)
    np.testing.assert_array_equal(restored.predict_proba(training[0]), method.predict_proba(training[0]))


def test_held_out_probabilities_come_with_the_same_fit(method):
    samples, grades, *_ = training = cohort(method)
    held_out = method.fit_held_out(*training)
    np.testing.assert_allclose(held_out.sum(axis=1), 1)
    assert np.abs(median_grades(held_out, UPDRS) - grades).mean() < 0.35
    np.testing.assert_array_equal(
        method.predict_proba(samples), clone(method).fit(*training).predict_proba(samples)
    )


def test_a_fold_with_one_grade_gives_that_grade(method):
    training = cohort(method, (2,))
    assert (method.fit(*training).predict_proba(training[0])[:, 2] == 1).all()


def test_an_unknown_setting_is_an_error(method):
    with pytest.raises(ValueError, match="no setting colour"):
        method.set_params(colour="red")
