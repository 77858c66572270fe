"""Whether predictions depend on something else that the cohort table records, such as age or site."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.errors import UsageError
from kinegrade.evaluation.runs import Run
from kinegrade.evaluation.scores import Constant, best_constant, estimates
from kinegrade.io.cells import decimal_mark, is_blank, parse_number, shown
from kinegrade.learn.decisions import Predictions
from kinegrade.stats.intervals import Estimate
from kinegrade.stats.significance import Slope, adjusted_slope, anova_p, subject_means

MAX_GROUPS = 50
MAX_NUMBER = 1e100  # its square must not overflow
NOT_GIVEN = "(blank)"


@dataclass(frozen=True)
class Subgroup:
    column: str
    value: str
    n: int
    subjects: int
    metrics: dict[str, Estimate]
    constant: dict[str, Constant]


@dataclass(frozen=True)
class CovariateTests:
    """The two tests of Lu et al. 2021, on one row for each subject."""

    column: str
    subjects: int  # with a value
    anova_grade: int  # the true grade that most subjects have
    anova_p: float  # whether, within that grade, the covariate differs between predicted grades
    slope: Slope  # grades predicted for each unit of the covariate, at the same true grade


def group_rows(cohort: pd.DataFrame, column: str) -> dict[str, Ints]:
    """The rows that hold each value of a column."""
    cells = _cells(cohort, column)
    groups = cells.groupby(cells.mask(cells.map(is_blank), NOT_GIVEN)).indices
    if len(groups) > MAX_GROUPS:
        raise UsageError(
            f"{shown(column)} has {len(groups)} different values, and --by takes up to {MAX_GROUPS}. "
            "Add a column of bands, or test a number with --covariate."
        )
    return groups


def numbers(cohort: pd.DataFrame, column: str) -> Floats:
    """A column's numbers, NaN where blank."""
    cells = _cells(cohort, column)
    mark = decimal_mark(cells)
    try:
        values = np.array([parse_number(cell, mark) for cell in cells])
    except UsageError as error:
        raise UsageError(f"Covariate {shown(column)}: {error} For groups, use --by.") from None
    if (np.abs(values) > MAX_NUMBER).any():
        raise UsageError(f"Covariate {shown(column)} has a number beyond {MAX_NUMBER:g}. Correct it.")
    if np.isnan(values).all():
        raise UsageError(f"Covariate {shown(column)} holds no numbers. Fill it in, or name another column.")
    return values


def default_covariates(cohort: pd.DataFrame) -> dict[str, Floats]:
    """Age, where the cohort has it as numbers. Nobody asked for it, so age bands are no error."""
    try:
        return {"age": numbers(cohort, "age")}
    except UsageError:
        return {}


def subgroups(run: Run, column: str, groups: dict[str, Ints], seed: int) -> Iterable[Subgroup]:
    scale = run.dataset.scale
    for value, rows in groups.items():
        true, subjects = run.dataset.grades[rows], run.dataset.subjects[rows]
        scores = estimates(
            true, Predictions._make(each[rows] for each in run.predictions), subjects, scale, seed
        )
        yield Subgroup(column, value, len(rows), len(set(subjects)), scores, best_constant(true, scale))


def covariate_tests(run: Run, column: str, values: Floats) -> CovariateTests:
    known, grades = np.isfinite(values), run.dataset.scale.grades
    true, given = np.searchsorted(grades, [run.dataset.grades[known], run.predictions.grades[known]])
    values, subjects = values[known], run.dataset.subjects[known]
    commonest = int(np.argmax([len(set(subjects[true == rank])) for rank in range(len(grades))]))
    alike = true == commonest
    usual_answer = np.floor(subject_means(given[alike], subjects[alike]) + 0.5)
    return CovariateTests(
        column,
        len(set(subjects)),
        grades[commonest],
        anova_p(subject_means(values[alike], subjects[alike]), usual_answer),
        adjusted_slope(*(subject_means(each, subjects) for each in (given, values, true))),
    )


def _cells(cohort: pd.DataFrame, column: str) -> pd.Series:
    if column not in cohort:
        raise UsageError(f"The cohort has no column {shown(column)}. It has {', '.join(cohort.columns)}.")
    return cohort[column]
