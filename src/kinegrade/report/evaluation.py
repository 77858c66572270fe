"""The report of `evaluate`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from kinegrade.core.arrays import Bools
from kinegrade.core.dataset import Dataset
from kinegrade.core.errors import UsageError
from kinegrade.evaluation.columns import NOT_GIVEN, numbers
from kinegrade.evaluation.results import Evaluation
from kinegrade.evaluation.scores import LABELS, LABELS_BY_GRADE
from kinegrade.io.cells import is_blank
from kinegrade.report.evaluation_figures import figures
from kinegrade.report.page import write_page
from kinegrade.report.plot import Interval, forest
from kinegrade.report.wording import number
from kinegrade.stats.intervals import RESAMPLES

HEADLINE = ("mae", "qwk", "balanced_accuracy", "macro_f1", "auroc")
# A page is passed around, so it summarises only these columns, and those named in the call.
DESCRIBED = ("age", "sex", "site", "medication", "side", "view")
MAX_LEVELS, MAX_RATERS = 12, 20  # rows on the page


def write_evaluation(evaluations: Sequence[Evaluation], title: str, path: Path) -> None:
    first = evaluations[0]
    dataset = first.run.dataset
    named = [each.column for each in first.covariates] + [each.column for each in first.subgroups]
    errors = [Interval(each.method, *each.metrics["mae"]) for each in evaluations]
    errors.append(Interval("Best constant answer", first.constant["mae"].value, hollow=True))
    write_page(
        "evaluation.html",
        path,
        title=title,
        evaluations=evaluations,
        first=first,
        dataset=dataset,
        subjects=len(set(dataset.subjects)),
        cross_validated=first.run.fold is not None,
        cohort=_cohort_rows(dataset, named),
        errors=forest(errors, LABELS["mae"]),
        figures=[figures(each.run) for each in evaluations],
        choices=[Counter(card.method for card in each.run.cards).most_common(1)[0] for each in evaluations],
        missing_values=np.count_nonzero(~np.isfinite(dataset.values)),
        labels=LABELS,
        labels_by_grade=LABELS_BY_GRADE,
        headline={name: LABELS[name] for name in HEADLINE},
        resamples=RESAMPLES,
        max_raters=MAX_RATERS,
    )


def _cohort_rows(dataset: Dataset, named: Sequence[str]) -> list[tuple[str, list[object]]]:
    """A label, then a cell for each grade and one for all."""
    grades, cohort = dataset.scale.grades, dataset.cohort
    groups = [*(dataset.grades == grade for grade in grades), np.full(len(cohort), True)]
    refused = Counter(each.grade for each in dataset.refused)
    rows: list[tuple[str, list[object]]] = [
        ("Recordings evaluated", [group.sum() for group in groups]),
        ("Recordings refused", [*(refused[grade] for grade in grades), refused.total()]),
        ("Subjects evaluated", [len(set(dataset.subjects[group])) for group in groups]),
    ]
    for column in dict.fromkeys([*DESCRIBED, *named]):
        if column in cohort and not cohort[column].map(is_blank).all():
            rows += _described(cohort, column, groups)
    return rows


def _described(cohort: pd.DataFrame, column: str, groups: list[Bools]) -> list[tuple[str, list[object]]]:
    cells = cohort[column].mask(cohort[column].map(is_blank), NOT_GIVEN).to_numpy(str)
    levels = np.unique(cells)
    if column == "age" or len(levels) > MAX_LEVELS:
        try:
            values = pd.Series(numbers(cohort, column))
            summaries = [f"{number(values[g].mean(), 1)} ({number(values[g].std(), 1)})" for g in groups]
            return [(f"{column}: mean (SD)", list(summaries))]
        except UsageError:
            if len(levels) > MAX_LEVELS:
                return []
    return [(f"{column}: {level}", [(cells[group] == level).sum() for group in groups]) for level in levels]
