"""A table of results, as `assess` and `predict` write it."""

import unicodedata
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from kinegrade.core.errors import UsageError
from kinegrade.io.cells import inert, is_blank, parse_side, parse_track, plain_name
from kinegrade.io.cohort import cohort_table
from kinegrade.io.grades import Coding
from kinegrade.io.problems import Problems
from kinegrade.io.tables import read_table

FROM_COHORT = ("subject", "medication", "visit", "date", "side", "exercise", "simulated")
LABELS = ("medication", "visit", "date", "exam", "side", "view", "exercise", "status", "simulated")
TEXT = ("recording", "subject", "model", "track", "reason", *LABELS)
GRADES = ("grade", "cohort_grade")
PROBABILITY_SLACK = 0.03  # a spreadsheet may have rounded them


def read_results(
    path: Path,
    measures: Collection[str],
    coding: Coding,
    cohort: Path | None,
    columns: Mapping[str, str] | None,
) -> pd.DataFrame:
    """Every column of `TEXT`, empty where unknown, and as numbers those of `measures` that the table gives.

    `expected_grade` comes from the probabilities. Labels that differ only in letter case get one spelling.
    """
    grade_by_column = {
        f"p_{plain_name(word)}": grade
        for word in (*coding.grade_by_word, *coding.scale.labels)
        if (grade := coding.parse(word)) is not None
    }
    numeric = {*measures, *grade_by_column} - {*GRADES, *TEXT}
    try:
        table = read_table(path, ["recording" if cohort else "subject"], numeric, columns)
    except UsageError as error:
        if "header lacks subject" not in str(error):
            raise
        raise UsageError(f"{error} Or give the cohort table with --cohort.") from None
    if table.empty:
        raise UsageError(f"{path} has no rows. Give the results of assess or predict.")
    table = table.astype({name: str for name in table if name not in numeric})
    table = table.assign(**{name: "" for name in TEXT if name not in table})
    table["recording"] = [name or f"row {row}" for row, name in table["recording"].items()]

    problems = Problems()
    for name in table.columns.intersection(GRADES).intersection(list(measures)):
        table[name] = _parsed(path, table[name], coding, problems)
    if cohort:
        known = cohort_table(cohort, ["recording"], columns, problems)
        if "grade" in known and "cohort_grade" in measures:
            known["cohort_grade"] = _parsed(cohort, known["grade"], coding, problems)
        problems.raise_any()
        table = _filled(table, known)
    for row, text in table["side"].items():
        try:
            table.at[row, "side"] = parse_side(text) or ""
        except UsageError as error:
            problems.add(path, row, f"side {error}")
    problems.raise_any()

    if given := [name for name in grade_by_column if name in table]:
        total = table[given].sum(axis="columns")
        weighted = table[given].fillna(0) @ [grade_by_column[name] for name in given]
        table["expected_grade"] = weighted / total.where((total - 1).abs() < PROBABILITY_SLACK)
    numbers = table[[name for name in measures if name in table and name not in TEXT]]
    text = table[list(TEXT)].assign(**{name: _one_spelling(table[name]) for name in LABELS})
    return text.join(numbers.where(np.isfinite(numbers)))


def _filled(table: pd.DataFrame, cohort: pd.DataFrame) -> pd.DataFrame:
    """The results' own cells stand. Their names may have gained the quote that stops a formula."""
    known = cohort.set_index(cohort["recording"].map(inert)).reindex(table["recording"].map(inert))
    known.index = table.index
    for name in known.columns.intersection(FROM_COHORT):
        table[name] = table[name].mask(table[name] == "", known[name].fillna(""))
    return table.combine_first(known.filter(["cohort_grade"]))


def _parsed(path: Path, cells: pd.Series, coding: Coding, problems: Problems) -> pd.Series:
    grades = {}
    for row, text in cells.items():
        try:
            grades[row] = coding.parse(text)
        except UsageError as error:
            problems.add(path, row, f"{cells.name} {error}")
    return pd.Series(grades, cells.index, float)


def label_key(text: str) -> str:
    """The same for `ON` and `on`, for `1` and `1.0`, and for `Week 2` and `week2`."""
    plain = unicodedata.normalize("NFKC", text).strip().removesuffix(".")
    return "" if is_blank(plain) else "".join(parse_track(plain).casefold().split())


def _one_spelling(cells: pd.Series) -> pd.Series:
    first = {"": ""}
    return cells.map({text: first.setdefault(label_key(text), parse_track(text)) for text in cells.unique()})
