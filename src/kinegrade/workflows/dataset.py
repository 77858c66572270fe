"""From a cohort table, with an exam or a features table and any ratings, to a `Dataset`."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kinegrade.core.dataset import UNGRADED, Dataset, Input, LeftOut
from kinegrade.core.errors import UsageError
from kinegrade.core.scale import Scale
from kinegrade.io.cells import plain_name, shown
from kinegrade.io.cohort import cohort_table
from kinegrade.io.features import read_covariates, read_features
from kinegrade.io.grades import Coding, Listed
from kinegrade.io.problems import Problems
from kinegrade.io.rating_columns import KEYS
from kinegrade.io.results import label_key
from kinegrade.workflows.truth import Truth, cohort_grades, read_item

BLANK_ROW = "Its row of the features table is blank. Fill it in."


class Sources(TypedDict, total=False):
    """The options that `train`, `evaluate` and `predict` share."""

    exam: str | None
    features: str | Path | None
    ratings: str | Path | None
    grades: Sequence[str]  # the ratings' columns that hold grades
    item: str | None
    condition: str | None
    consensus: str | None
    scale: Scale | Listed | None
    merge: Listed
    missing: Listed
    columns: Mapping[str, str]
    predictors: Sequence[str]  # cohort columns; `sex=male` is 1 where that column holds that text
    skeleton: str | None
    units: str


def load_dataset(
    cohort: str | Path,
    *,
    keypoints_folder: Path | None = None,
    graded: bool = True,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Callable[[float], None] = lambda share: None,
    **sources: Unpack[Sources],
) -> Dataset:
    """Check every table first, and then measure. Without `graded`, grades and subjects are not needed."""
    if unknown := sources.keys() - Sources.__annotations__.keys():
        raise TypeError(f"Unknown options: {', '.join(sorted(unknown))}")
    path, problems = Path(cohort), Problems()
    exam, features, columns = sources.get("exam"), sources.get("features"), sources.get("columns")
    if (exam and features) or not (exam or features or sources.get("predictors")):
        raise UsageError("Give either --exam, to measure the cohort's files, or --features with a table.")
    required = ["recording", *["subject"] * graded, *["path"] * bool(exam)]
    table = everyone = cohort_table(path, required, columns, problems)
    measuring = None
    if exam:
        from kinegrade.workflows.measuring import Measuring  # a features table needs none of the exams

        measuring = Measuring(exam, path, table, problems)
        table = measuring.table
    coding = _coding(sources, measuring.exam.scale if measuring else None)
    covariates = read_covariates(path, table, sources.get("predictors") or (), problems)
    predictors, ratings = pd.DataFrame(index=table["recording"]), None
    if features:
        with problems.collect():
            predictors = read_features(Path(features), path, table["recording"], columns, problems)
    if graded:
        _check_subjects(path, table["subject"], problems)
        stated = cohort_grades(path, table, coding, problems)
        if ratings_path := sources.get("ratings"):
            with problems.collect():
                ratings = read_item(Path(ratings_path), coding, everyone["recording"], problems, sources)
    problems.raise_any()
    if graded:
        _check_columns(columns or {}, [everyone, predictors], bool(ratings))

    truth = Truth(np.full(len(table), UNGRADED))
    if graded:
        truth = Truth.of(path, table["recording"], stated, ratings, sources.get("consensus"), seed)
    dataset = Dataset(
        coding.scale,
        measuring.exam.name if measuring else None,
        tuple(Input(name, name) for name in covariates),
        covariates.to_numpy(float),
        truth.grades,
        table.assign(subject=table.get("subject", table["recording"])),
        truth.ratings,
        truth.raters,
        notes=truth.notes,
    ).take(np.flatnonzero((truth.grades != UNGRADED) | (not graded)))

    names = dataset.cohort["recording"]
    if measuring:
        reading = sources.get("skeleton"), sources.get("units", "px"), keypoints_folder
        measured = measuring.measure(names, *reading, executor, progress)
        dataset = replace(
            dataset, cohort=dataset.cohort.assign(view=measured["view"], source=measured["source"])
        )
        dataset = _with_predictors(dataset, measuring.inputs, measured, measured["reason"].to_numpy(str))
    elif features:
        predictors = predictors.loc[names]
        reasons = np.where(predictors.isna().all(axis="columns"), BLANK_ROW, "")
        dataset = _with_predictors(dataset, [Input(name, name) for name in predictors], predictors, reasons)
    if graded and not len(dataset.grades):
        first = dataset.refused[0]
        raise UsageError(f"No recording of {path} gives predictors. {first.recording}: {first.reason}")
    return dataset


def _coding(sources: Sources, exam_scale: Scale | None) -> Coding:
    if not (scale := sources.get("scale") or exam_scale):
        raise UsageError("Give the grades' --scale: updrs, house-brackmann, or a list such as 0,1,2,3.")
    return Coding.of(scale, sources.get("merge") or (), sources.get("missing") or ())


def _with_predictors(
    dataset: Dataset, inputs: Sequence[Input], table: pd.DataFrame, reasons: NDArray[np.str_]
) -> Dataset:
    """Put these predictors before the covariates, and set aside the recordings that have a reason."""
    names = [each.name for each in inputs]
    if twice := [each.name for each in dataset.inputs if each.name in names]:
        raise UsageError(f"{twice[0]} is a predictor already. Leave out --predictor {twice[0]}.")
    refused = tuple(
        LeftOut(name, None if grade == UNGRADED else grade, str(reason))
        for name, grade, reason in zip(
            dataset.cohort["recording"], dataset.grades.tolist(), reasons, strict=True
        )
        if reason
    )
    values = np.column_stack([table[names].to_numpy(float, na_value=np.nan), dataset.values])
    whole = replace(dataset, inputs=(*inputs, *dataset.inputs), values=values)
    return replace(whole.take(np.flatnonzero(reasons == "")), refused=refused)


def _check_columns(columns: Mapping[str, str], tables: Sequence[pd.DataFrame], has_ratings: bool) -> None:
    """After a slip in --column, a column that happens to have our name would be used in its place."""
    headers = {plain_name(typed) for table in tables for typed in table.attrs.get("typed", {}).values()}
    unchecked = (*KEYS, "grade") if has_ratings else ("recording",)  # wrong ids show when tables are joined
    for ours, theirs in columns.items():
        if plain_name(theirs) not in headers and plain_name(ours) not in unchecked:
            raise UsageError(f"No table has a column {shown(theirs)} to read as {ours}. Correct --column.")


def _check_subjects(path: Path, subjects: pd.Series, problems: Problems) -> None:
    """One person under two spellings could land on both sides of a split."""
    spellings: dict[str, str] = {}
    for row, subject in subjects.drop_duplicates().items():
        if (first := spellings.setdefault(label_key(subject) or subject.casefold(), subject)) != subject:
            problem = (
                f"subject {shown(subject)} differs from {shown(first)} only in letter case, spacing or form."
            )
            problems.add(path, row, f"{problem} Spell one person one way, and two people differently.")
