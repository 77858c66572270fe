"""A cohort made ready for learning: a row of numbers and a grade for each recording."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.scale import Scale

UNGRADED = np.iinfo(np.int32).min


@dataclass(frozen=True)
class Input:
    """One predictor."""

    name: str  # an exam's measure, a features table's column or a covariate
    label: str  # as it reads inside a sentence
    unit: str = ""
    log: bool = False


@dataclass(frozen=True)
class LeftOut:
    """A recording of the cohort that gave no predictors."""

    recording: str
    grade: int | None
    reason: str


@dataclass(frozen=True, eq=False)
class Dataset:
    scale: Scale
    exam: str | None  # None where the predictors came from a features table
    inputs: tuple[Input, ...]
    values: Floats  # (recordings, inputs), NaN where missing
    grades: Ints  # UNGRADED occurs only in a dataset that was loaded for prediction
    # A row a recording, as text, blank where unknown: recording, subject, then the cohort's other columns.
    # From an exam, also `view` and `source` (a `Motion.source`).
    cohort: pd.DataFrame
    ratings: Floats | None = None  # (recordings, raters): each rater's first grade, NaN for none
    raters: tuple[str, ...] = ()
    refused: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()  # sentences for reports: where the grades came from, what was left out

    @property
    def subjects(self) -> NDArray[np.str_]:
        return self.cohort["subject"].to_numpy(str)

    def take(self, rows: Ints) -> Self:
        return replace(
            self,
            values=self.values[rows],
            grades=self.grades[rows],
            cohort=self.cohort.iloc[rows].reset_index(drop=True),
            ratings=None if self.ratings is None else self.ratings[rows],
            refused=(),
        )
