"""From a dataset and a recipe to a model, with the awkward cohorts that labs have."""

from dataclasses import replace

import numpy as np
import pytest
from learn.cohorts import dataset, proportional
from sklearn.svm import SVR

from kinegrade.core.errors import UsageError
from kinegrade.core.scale import UPDRS
from kinegrade.learn.registry import METHODS
from kinegrade.learn.scaling import Scaling
from kinegrade.learn.scores import svm_scores
from kinegrade.learn.targets import target_counts
from kinegrade.learn.training import Recipe, fit_model

every_method = pytest.mark.parametrize("method", [*METHODS, "ordinal-logistic:stepwise"])


def error(method, values, grades, trained=100):
    cohort = dataset(values, grades)
    model = fit_model(cohort.take(np.arange(trained)), Recipe(method))
    return np.abs(model.predict(cohort).grades - grades)[trained:].mean()


def test_settings_are_read_as_typed_and_the_label_gives_them_back():
    recipe = Recipe("Ordinal-Logistic: penalty=0.5, stepwise, weights=balanced, clip-percent=0")
    settings = {"penalty": 0.5, "stepwise": True, "weights": "balanced", "clip_percent": 0}
    assert recipe == Recipe("ordinal-logistic", settings) == Recipe(recipe.label) == replace(recipe)
    assert Recipe().label == "auto"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "forest"}, "no method 'forest'. Choose from auto, "),
        ({"method": "svm:penalty=1"}, "no svm setting 'penalty'. Choose from weights, cost, gamma"),
        ({"method": "svm:cost=0"}, "above 0"),
        ({"method": "svm:cost=nan"}, "Give a number"),
        ({"method": "svm:cost"}, "Give a number"),
        ({"method": "svm:weights=heavy"}, "none, balanced"),
        ({"method": "ordinal-logistic:penalty=-1"}, "Give a number"),
        ({"method": "ordinal-logistic:stepwise=maybe"}, "Choose from true"),
        ({"method": "ordinal-logistic:clip_percent=50"}, "smaller clip_percent"),
        ({"decide": "mean"}, "median, most-probable, frequency"),
        ({"targets": "hard"}, "vote, soft"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_wrong_recipe_names_the_choices(options, message):
    with pytest.raises(UsageError, match=message):
        Recipe(**options)


def test_soft_and_balanced_targets_by_hand():
    grades, ratings = np.array([0, 0, 2]), np.array([[0, 0, 2, 2], [np.nan] * 4, [2, np.nan, 2, 2]])
    soft, balanced = (target_counts(UPDRS, grades, r, w) for r, w in ((ratings, "none"), (None, "balanced")))
    assert soft[:, [0, 2]].tolist() == [[0.5, 0.5], [1, 0], [0, 1]]
    assert balanced[:, [0, 2]].tolist() == [[0.75, 0], [0.75, 0], [0, 1.5]]


@pytest.mark.parametrize("method", METHODS)
def test_soft_targets_learn_the_raters_split_and_the_vote_does_not(method):
    side = np.arange(120) % 2
    ratings = np.where(side[:, None], [2, 2, 2, 3], [0, 0, 0, 0])
    cohort = dataset(side[:, None] * 1.0, 2 * side, ratings=ratings * 1.0)
    vote, soft = (
        fit_model(cohort, Recipe(method, targets=t)).predict(cohort)[0][1] for t in ("vote", "soft")
    )
    assert vote[3] == 0
    assert soft[3] == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize("method", METHODS)
def test_balanced_weights_find_more_of_a_rare_grade(method):
    values, grades = proportional(300)
    cohort = dataset(values, (grades == 4).astype(int))
    plain, balanced = (
        fit_model(cohort, Recipe(method + end)).predict(cohort) for end in ("", ":weights=balanced")
    )
    assert balanced.grades[grades == 4].mean() > plain.grades[grades == 4].mean() + 0.2


def test_the_svm_is_scikit_learns():
    z, grades = proportional()
    peer = SVR(C=3, gamma=0.5 / 2, epsilon=0.1, tol=0.01).fit(z, grades)
    new = proportional(2500, seed=1)[0]
    np.testing.assert_allclose(
        svm_scores(z, np.eye(5)[grades], [0.1, 0.5], [3])(new)[:, 1], peer.predict(new), atol=0.02
    )


def test_a_large_cohort_fitted_in_parts_is_graded_as_well():
    values, grades = proportional(3000)
    assert error("svm", values, grades, 1300) < error("ordinal-logistic", values, grades, 1300) + 0.03


def test_auto_does_as_well_as_the_method_that_suits_the_data():
    values, grades = proportional(1000)
    assert error("auto", values, grades, 200) < error("ordinal-logistic", values, grades, 200) + 0.03
    assert "picked ordinal-logistic" in fit_model(dataset(values[:200], grades[:200]), Recipe()).card.method
    either_way = np.digitize(np.abs(values[:, 0]), [0.4, 0.8, 1.3])
    assert error("auto", values, either_way, 200) < error("svm", values, either_way, 200) + 0.03 < 0.25
    assert error("ordinal-logistic", values, either_way, 200) > 0.8


@pytest.mark.parametrize("method", METHODS)
def test_recognising_subjects_earns_no_confidence(method):
    random = np.random.default_rng(0)
    values = random.normal(size=(40, 30)).repeat(4, axis=0) + random.normal(0, 0.01, (160, 30))
    grades = random.integers(0, 5, 40).repeat(4)
    held_out = METHODS[method](UPDRS).fit_held_out(values, grades, np.arange(160) // 4)
    assert held_out[np.arange(160), grades].mean() < 0.3


@every_method
def test_constant_empty_infinite_and_repeated_features_do_no_harm(method):
    values, grades = proportional(600)
    rare = np.where(np.arange(600) == 3, 1.0, 0)
    awkward = np.c_[values, values[:, 0], np.ones(600), np.full(600, np.nan), rare]
    awkward[::15, 1], awkward[7, 0] = np.nan, np.inf
    assert error(method, awkward, grades) < error(method, values, grades) + 0.06
    card = fit_model(dataset(awkward[:100], grades[:100]), Recipe(method)).card
    assert card.limits[-1].endswith("constant or nearly empty in training: x3, x4.")


@every_method
def test_more_features_than_rows(method):
    random = np.random.default_rng(0)
    grades = np.arange(200) % 5
    values = grades[:, None] * random.normal(size=300) + random.normal(0, 1.5, (200, 300))
    assert error(method, values, grades, trained=30) < 0.4


@every_method
@pytest.mark.parametrize("rule", ["median", "frequency"])
def test_separated_grades_and_a_grade_that_one_subject_has(method, rule):
    grades = np.repeat([0, 1, 3], [14, 14, 2])
    cohort = dataset(grades[:, None] + np.linspace(0, 0.1, 30)[:, None], grades, per_subject=2)
    model = fit_model(cohort, Recipe(method, decide=rule))
    given = model.predict(cohort).grades
    assert (given[:10] == 0).all() and (given[-1] >= 1) and 2 not in given
    assert "Grade 3 was learned from only 1 subject." in model.card.limits


@every_method
def test_three_subjects_give_a_model_whose_range_promises_nothing(method):
    cohort = dataset(np.array([[0.0], [0.1], [1]]), [0, 0, 1])  # an inner fold has one grade
    predictions = fit_model(cohort, Recipe(method)).predict(cohort)
    np.testing.assert_allclose(predictions.probabilities.sum(axis=1), 1)
    assert (predictions.low == 0).all() and (predictions.high == 4).all()


@pytest.mark.parametrize(
    ("cohort", "recipe", "message"),
    [
        (dataset(np.eye(4), [0, 1, 0, 1], per_subject=2), Recipe(), "at least 3 subjects"),
        (dataset(np.eye(4), [2, 2, 2, 2]), Recipe(), "has grade 2"),
        (dataset(np.ones((4, 2)), [0, 1, 0, 1]), Recipe(), "constant or nearly empty"),
        (dataset(np.eye(4), [0, 1, 0, 1]), Recipe(targets="soft"), "Give --ratings"),
        (dataset(np.eye(4), [0, 1, 0, 1]), Recipe("ordinal-logistic:penalty=0"), "Raise the penalty"),
    ],
)
def test_what_cannot_be_learned_is_named(cohort, recipe, message):
    with pytest.raises(UsageError, match=message):
        fit_model(cohort, recipe)


@pytest.mark.parametrize("scaling", [Scaling.ranked, Scaling.clipped])
def test_a_missing_measure_is_estimated_from_its_relatives(scaling):
    random = np.random.default_rng(0)
    values = random.normal(size=(200, 1)) * [1, -30] + random.normal(0, 0.1, (200, 2))
    z = scaling(values)(np.array([[2, np.nan], [2, -60], [np.nan, np.nan]]))
    assert z[0, 1] == pytest.approx(z[1, 1], rel=0.25)
    assert z[2].tolist() == [0, 0]


def test_a_rare_event_survives_clipping():
    halts = np.r_[np.zeros(299), 4][:, None]
    for scaling in (Scaling.ranked(halts), Scaling.clipped(halts, 1)):
        assert scaling(halts).std() == pytest.approx(1)


@pytest.mark.parametrize(("frontal", "views"), [(2, ("side",)), (30, ("frontal", "side"))])
def test_a_stray_view_is_not_a_view_that_the_model_knows(frontal, views):
    view = np.where(np.arange(100) < frontal, "frontal", "side")
    assert fit_model(dataset(*proportional(100), exam="gait", view=view), Recipe()).views == views
