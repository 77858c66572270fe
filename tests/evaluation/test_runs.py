from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np
import pytest
from evaluation.cohorts import dataset

from kinegrade import UsageError
from kinegrade.evaluation.card import validation_figures
from kinegrade.evaluation.runs import cross_validate
from kinegrade.evaluation.scores import Scorer
from kinegrade.evaluation.splits import split_dataset
from kinegrade.learn.training import Recipe
from kinegrade.stats.splits import site_folds

LOGISTIC = Recipe("ordinal-logistic")


def telling(subjects=24, **columns):
    subject = np.arange(subjects).repeat(2)
    values = np.random.default_rng(0).normal(size=(len(subject), 2)) + subject[:, None] % 3
    return dataset(values, subject % 3, subject, **columns)


def scores(run):
    return Scorer(run.dataset.grades, run.predictions, run.dataset.scale).values()


def test_a_subject_on_both_sides_is_an_error():
    data, even = telling(), np.arange(0, 48, 2)
    with pytest.raises(UsageError, match="Subject 0 is in both the training and the test part of fold 1"):
        cross_validate(data, LOGISTIC, [(even, even + 1), (even + 1, even)])


def test_folds_that_skip_a_recording_are_an_error():
    with pytest.raises(UsageError, match="exactly once"):
        cross_validate(telling(), LOGISTIC, split_dataset(telling()).folds[1:])


def test_a_subject_seen_at_two_sites_never_trains_for_either():
    folds = site_folds(["a", "b", "b", "c"], ["x", "x", "y", "y"])
    assert [(list(train), list(test)) for train, test in folds] == [([3], [0, 1]), ([0], [2, 3])]
    with pytest.raises(UsageError, match="Every subject was seen at the site x"):
        site_folds(["a", "a"], ["x", "y"])


@pytest.mark.parametrize(
    ("split", "folds", "count"), [("folds", None, 10), ("folds", 99, 24), ("subject", None, 24)]
)
def test_the_number_of_folds(split, folds, count):
    assert len(split_dataset(telling(), split, folds).folds) == count


def test_a_feature_that_names_the_subject_cannot_leak():
    random = np.random.default_rng(0)
    subjects = np.arange(60).repeat(4)
    signature = random.normal(size=(60, 40))[subjects] + random.normal(0, 0.01, (240, 40))
    honest, leaky = (dataset(signature, subjects % 2, names) for names in (subjects, range(240)))
    honest, leaky = (
        scores(cross_validate(each, Recipe("svm"), split_dataset(each, folds=5).folds))
        for each in (honest, leaky)
    )
    assert leaky["accuracy"] > 0.95
    assert honest["accuracy"] < 0.65


@pytest.mark.parametrize("method", ["auto", "ordinal-logistic:stepwise"])
def test_nothing_about_a_fold_reaches_its_own_model(method):
    """Change the grades of a test fold and the measures of all but one of it: that one's answer stays."""
    data, recipe = telling(), Recipe(method, decide="frequency")
    folds = split_dataset(data, folds=3).folds
    kept, *others = test = folds[0][1]
    grades, values = data.grades.copy(), data.values.copy()
    grades[test], values[others] = 2 - grades[test], 100 * values[others]
    before, after = (
        cross_validate(each, recipe, folds).predictions
        for each in (data, replace(data, grades=grades, values=values))
    )
    for old, new in zip(before, after, strict=True):
        assert new[kept] == pytest.approx(old[kept], abs=1e-12)


def test_every_executor_gives_the_same_run():
    data = telling()
    folds = split_dataset(data, folds=3).folds
    alone = cross_validate(data, LOGISTIC, folds)
    for executor in (ThreadPoolExecutor(3), ProcessPoolExecutor(1, get_context("spawn"))):
        with executor:
            run = cross_validate(data, LOGISTIC, folds, executor)
        assert all(map(np.array_equal, alone.predictions, run.predictions))
    assert all((alone.fold[test] == number).all() for number, (_, test) in enumerate(folds, start=1))


def test_the_training_score_shows_overfitting():
    data = dataset(np.random.default_rng(0).normal(size=(40, 60)), np.arange(40) % 2, range(40))
    run = cross_validate(data, LOGISTIC, split_dataset(data, folds=4).folds)
    assert run.training["auroc"] > 0.95 > 0.7 > scores(run)["auroc"]


def test_card_figures_hold_the_score_and_the_constant():
    data = telling()
    run = cross_validate(data, LOGISTIC, split_dataset(data, folds=3).folds)
    figure = validation_figures(run)["Mean absolute error"]
    assert figure.startswith(f"{np.abs(run.predictions.grades - data.grades).mean():.2f} (")
    assert figure.endswith("best constant answer 0.67")
