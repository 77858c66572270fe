"""Fit the starter model for finger tapping, and print its card.

The data are the PARK table of Islam et al. 2023 (github.com/ROC-HCI/finger-tapping-severity, MIT licence), as
a folder with cohort.csv (recording, subject, age, diagnosed, grade) and features.csv (recording, then the
authors' columns).
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from kinegrade.core.scale import UPDRS
from kinegrade.learn.decisions import RANGE_MISS_PERCENT, calibrate, grade_ranges, median_grades
from kinegrade.learn.inputs import Input, transformed
from kinegrade.learn.model import Card, Model
from kinegrade.learn.ordinal_logistic import OrdinalLogistic
from kinegrade.stats import metrics
from kinegrade.stats.intervals import subject_bootstrap
from kinegrade.stats.splits import subject_folds

SHIPPED = Path(__file__).parents[1] / "src/kinegrade/exams/tapping/starter.kgmodel"
METHOD = OrdinalLogistic(UPDRS, penalty=2.5, clip_percent=1.0)
# Each measure, and how PARK's columns give it. "Trimmed" leaves out the first and last tap.
INPUTS = {
    Input("park_amplitude_deg", "median opening angle", "degrees", log=True): "amplitude_median_trimmed",
    Input(
        "park_amplitude_cv", "variation in opening angle"
    ): "amplitude_stdev_trimmed / amplitude_mean_trimmed",
    Input("park_period_s", "median time between taps", "s", log=True): "period_median_trimmed",
    Input("park_period_cv", "variation in time between taps"): "period_stdev_trimmed / period_mean_trimmed",
}
METRICS = {
    "Mean absolute error, in grades": metrics.mean_absolute_error,
    "Quadratic weighted kappa": metrics.quadratic_kappa,
    "Accuracy": metrics.accuracy,
    "Balanced accuracy": metrics.balanced_accuracy,
}


def fit_starter(folder):
    park = pd.read_csv(folder / "cohort.csv").merge(pd.read_csv(folder / "features.csv"), validate="1:1")
    values = np.column_stack([park.eval(formula) for formula in INPUTS.values()])
    grades, subjects = park.grade.to_numpy(), park.subject.to_numpy()
    given, low, high = cross_validate(transformed(INPUTS, values), grades, subjects)
    card = Card(
        title="Finger-tapping starter model",
        experimental=True,
        population=population(park),
        validation=figures(grades, subjects, given, low, high),
        method=(
            "Ordinal logistic regression on the size and timing of the taps and how much each varies. "
            "The grade is the median of the probabilities. The range is calibrated on held-out people "
            f"to hold the experts' grade {100 - RANGE_MISS_PERCENT}% of the time."
        ),
        limits=limits(park, given),
    )
    return Model.fit(
        METHOD,
        values,
        grades,
        subjects,
        label="tapping-starter",
        exam="tapping",
        units="px",
        inputs=INPUTS,
        card=card,
    )


def cross_validate(samples, grades, subjects):
    """Each recording's grade and range, from a model fitted and calibrated without its subject."""
    given, low, high = np.empty((3, len(grades)), int)
    for train, test in subject_folds(subjects, grades):
        training = samples[train], grades[train], subjects[train]
        probabilities = replace(METHOD).fit(*training).predict_proba(samples[test])
        given[test] = median_grades(probabilities, UPDRS)
        low[test], high[test] = grade_ranges(probabilities, given[test], calibrate(METHOD, *training), UPDRS)
    return given, low, high


def population(park):
    counts = ", ".join(str((park.grade == grade).sum()) for grade in UPDRS.grades)
    return (
        f"{len(park)} webcam videos of {park.subject.nunique()} people with and without Parkinson's disease, "
        f"aged {park.age.min():.0f} to {park.age.max():.0f}, from the PARK study (Islam et al. 2023, MIT "
        f"licence). Each has the median grade of three experts; grades 0 to 4 number {counts}."
    )


def figures(grades, subjects, given, low, high):
    constant = int(np.median(grades))
    ours, constants = (metrics.confusions(grades, g, UPDRS) for g in (given, np.full_like(grades, constant)))
    rows = {"Tested by": "ten-fold cross-validation, split by person; 95% intervals from resampling people"}
    for label, metric in METRICS.items():
        rows[label] = "{:.2f} ({:.2f} to {:.2f}); always answering {} gives {:.2f}".format(
            *subject_bootstrap(metric, ours, subjects), constant, metric(constants.sum(axis=0))
        )
    held = (low <= grades) & (grades <= high)
    coverage = subject_bootstrap(
        lambda sums: sums[..., 0] / sums[..., 1], np.c_[held, np.ones(len(held))], subjects
    )
    rows["Range holds the experts' grade"] = "{:.0%} ({:.0%} to {:.0%})".format(*coverage)
    rows["The same, by the experts' grade"] = "; ".join(
        f"grade {grade}: {held[grades == grade].sum()} of {(grades == grade).sum()}" for grade in UPDRS.grades
    )
    rows["Grades in a range, on average"] = f"{(high - low + 1).mean():.1f}"
    return rows


def limits(park, given):
    severe, undiagnosed = park.grade >= 3, park.grade[park.diagnosed == "no"]
    return (
        f"It under-grades severe hands: {(given < park.grade)[severe].sum()} of the {severe.sum()} that the "
        "experts graded 3 or 4 got a lower grade, and their ranges miss more often.",
        "The figures and the range hold only for people and cameras like those it was trained on. "
        "Expect larger errors and more misses elsewhere.",
        "It was fitted on the study's own table of measures, which comes without the videos, so kinegrade's "
        "measures follow the same definitions but could not be checked against that table.",
        "It does not read speed or decrement, and it leaves out taps that do not close.",
        f"A grade is not a diagnosis: the experts graded {(undiagnosed > 0).sum()} of {len(undiagnosed)} "
        "videos of people without a diagnosis above 0.",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED)
    arguments = parser.parse_args()
    model = fit_starter(arguments.folder)
    model.save(arguments.output)
    validation = (f"{label}: {figure}" for label, figure in model.card.validation.items())
    print(model.name, model.card.population, *validation, *model.card.limits, sep="\n")
