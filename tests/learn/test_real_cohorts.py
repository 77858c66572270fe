"""The figures of docs/models.md, on one seed. benchmarks/methods.py gives them over five."""

import numpy as np
from sklearn.metrics import f1_score

from kinegrade.core.grade import Grade
from kinegrade.evaluation.runs import cross_validate
from kinegrade.learn.training import Recipe
from kinegrade.stats.splits import subject_folds
from kinegrade.workflows.dataset import load_dataset
from kinegrade.workflows.train import validated_model


def test_auto_grades_park_as_well_as_documented(data):
    folder = data / "tapping/park"
    park = load_dataset(folder / "cohort.csv", features=folder / "features.csv", scale="updrs")
    _, given, low, high = cross_validate(
        park, Recipe(), subject_folds(park.subjects, park.grades)
    ).predictions
    assert np.abs(given - park.grades).mean() <= 0.55
    assert 0.87 < ((low <= park.grades) & (park.grades <= high)).mean() < 0.94


def test_auto_tells_the_stages_of_side_view_walks_apart_and_grades_every_one(data):
    walks = load_dataset(data / "gait/side_view/cohort.csv", exam="gait", skeleton="body25", scale="0,1,2,3")
    model, run = validated_model(walks, Recipe())
    assert f1_score(walks.grades, run.predictions.grades, average="macro") >= 0.72
    assert [type(each) for each in model.grade_rows(walks)] == [Grade] * 90
