"""What a reader must know before trusting the figures."""

from collections import Counter

import pandas as pd

from kinegrade.core.dataset import Dataset
from kinegrade.learn.model import Model

FEW_SUBJECTS = 20  # below this, percentile intervals are too narrow
FEW_IN_GRADE = 5


def is_simulated(table: pd.DataFrame) -> bool:
    return "simulated" in table and bool(table["simulated"].str.lower().isin(["yes", "true", "1"]).any())


def cohort_cautions(dataset: Dataset) -> list[str]:
    cautions, cohort, subjects = [], dataset.cohort, dataset.subjects
    if is_simulated(cohort):
        cautions.append("The cohort is marked as simulated. These figures say nothing about patients.")
    if (count := len(set(subjects))) < FEW_SUBJECTS:
        cautions.append(
            f"With fewer than {FEW_SUBJECTS} subjects ({count}), even the intervals are too hopeful."
        )
    scale = dataset.scale
    rare = [
        f"grade {label} has {count or 'none'}"
        for grade, label in zip(scale.grades, scale.labels, strict=True)
        if (count := len(set(subjects[dataset.grades == grade]))) < FEW_IN_GRADE
    ]
    if rare:
        cautions.append(f"Too few subjects to judge some grades: {', '.join(rare)}.")
    return cautions


def model_cautions(dataset: Dataset, model: Model) -> list[str]:
    """`assess` would refuse another view or source. Here they are what is being tested."""
    origins = dataset.cohort[["view", "source"]].to_numpy() if dataset.exam else []
    mismatches = Counter(filter(None, (model.mismatch(None, view, source) for view, source in origins)))
    return [
        "A model file names no subjects, so kinegrade cannot check that these are new to it. "
        "If it was trained on any of them, the figures are too good.",
        *(
            f"Tested outside what the model was made for, on {count} of the recordings. {mismatch}"
            for mismatch, count in mismatches.items()
        ),
    ]
