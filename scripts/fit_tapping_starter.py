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

from kinegrade.core.dataset import Dataset, Input
from kinegrade.core.scale import UPDRS
from kinegrade.learn.training import Recipe
from kinegrade.workflows.train import validated_model

SHIPPED = Path(__file__).parents[1] / "src/kinegrade/exams/tapping/starter.kgmodel"
RECIPE = Recipe("ordinal-logistic", {"penalty": 2.5, "clip_percent": 1})
# Each measure, and how PARK's columns give it. "Trimmed" leaves out the first and last tap.
INPUTS = {
    Input("park_amplitude_deg", "median opening angle", "degrees", log=True): "amplitude_median_trimmed",
    Input(
        "park_amplitude_cv", "variation in opening angle"
    ): "amplitude_stdev_trimmed / amplitude_mean_trimmed",
    Input("park_period_s", "median time between taps", "s", log=True): "period_median_trimmed",
    Input("park_period_cv", "variation in time between taps"): "period_stdev_trimmed / period_mean_trimmed",
}


def fit_starter(folder):
    park = pd.read_csv(folder / "cohort.csv").merge(pd.read_csv(folder / "features.csv"), validate="1:1")
    values = np.column_stack([park.eval(formula) for formula in INPUTS.values()])
    cohort = park[["recording", "subject"]].assign(view="", source="video")
    dataset = Dataset(UPDRS, "tapping", tuple(INPUTS), values, park.grade.to_numpy(), cohort)
    model, run = validated_model(dataset, RECIPE)
    card = replace(
        model.card,
        title="Finger-tapping starter model",
        population=population(park),
        method=f"It reads the size and timing of the taps and how much each varies. {model.card.method}",
        limits=(*limits(park, run.predictions.grades), *model.card.limits),
    )
    return replace(model, label="tapping-starter", card=card)


def population(park):
    counts = ", ".join(str((park.grade == grade).sum()) for grade in UPDRS.grades)
    return (
        f"{len(park)} webcam videos of {park.subject.nunique()} people with and without Parkinson's disease, "
        f"aged {park.age.min():.0f} to {park.age.max():.0f}, from the PARK study (Islam et al. 2023, MIT "
        f"licence). Each has the median grade of three experts; grades 0 to 4 number {counts}."
    )


def limits(park, given):
    severe, undiagnosed = park.grade >= 3, park.grade[park.diagnosed == "no"]
    return (
        "On 32 hands from another clinic, its only outside test, it did no better than giving every hand the "
        "same grade. Read the measures, and test it on your own patients before you use its grades.",
        f"It under-grades severe hands: {(given < park.grade)[severe].sum()} of the {severe.sum()} that the "
        "experts graded 3 or 4 got a lower grade, and their ranges miss more often.",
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
    print(model.name, model.card, sep="\n")
