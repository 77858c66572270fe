"""Predictors from tables: the features table, and covariates of the cohort table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from kinegrade.core.arrays import Floats
from kinegrade.core.errors import UsageError
from kinegrade.io.cells import decimal_mark, is_blank, parse_number, plain_name, shown
from kinegrade.io.problems import Problems
from kinegrade.io.tables import read_table

IDS = ("recording", "subject")  # never predictors, even where they are numbers
MAX_LEVELS = 20  # of a covariate that is text
TEXT_COLUMN = "Delete it, or move it to the cohort table and name it with --predictor."


class _Numeric:
    def __contains__(self, name: object) -> bool:
        return name not in IDS


def read_features(
    path: Path, cohort: Path, recordings: pd.Series, columns: Mapping[str, str] | None, problems: Problems
) -> pd.DataFrame:
    """The predictors of the cohort's recordings, indexed by recording. Other rows are ignored."""
    unread: dict[str, dict[int, str]] = defaultdict(dict)

    def note(row: int, name: str, problem: str) -> None:
        unread[name][row] = problem

    table = read_table(path, ["recording"], _Numeric(), columns, not_a_number=note).astype({"recording": str})
    table = table[table["recording"].isin(recordings)]
    predictors = table.drop(columns=list(IDS), errors="ignore")
    # Beside other columns, `grade` is the answer. Alone, it is the one item of a consensus table.
    if len(set(table.attrs["typed"].values()) - {""}) > 2:
        predictors = predictors.drop(columns="grade", errors="ignore")
    if predictors.columns.empty:
        raise UsageError(f"{path} has no predictors. Add a column of numbers for each, after `recording`.")
    problems.check_unique(path, table["recording"])
    for name in predictors.columns.intersection(list(unread)):
        rows = [row for row in unread[name] if row in table.index]
        if len(rows) > 1 and predictors[name].isna().all():
            problems.add(path, rows[0], f"the column {shown(name)} holds no numbers. {TEXT_COLUMN}")
        else:
            for row in rows:
                problems.add(path, row, f"{name} {unread[name][row]}")
    for row, name in recordings[~recordings.isin([*table["recording"], ""])].items():
        problems.add(cohort, row, f"recording {shown(name)} is not in {path}. Check its spelling.")
    for row, column in np.argwhere(np.isinf(predictors.to_numpy())).tolist():
        problems.add(
            path,
            table.index[row],
            f"{predictors.columns[column]} is infinite. Correct it, or leave it blank.",
        )
    return predictors.set_index(table["recording"])


def read_covariates(
    path: Path, table: pd.DataFrame, names: Sequence[str], problems: Problems
) -> pd.DataFrame:
    """The named columns as numbers. Words give a column of 0 and 1 for each, such as `sex=male`."""
    covariates: dict[str, Floats] = {}
    for name in names:
        column, _, level = name.partition("=")
        column = plain_name(column)
        if column not in table or column in (*IDS, "grade", "path"):
            raise UsageError(f"{path} has no covariate {shown(column)} to learn from. Check --predictor.")
        cells = table[column].str.casefold()
        blank = cells.map(is_blank).to_numpy(bool)
        if level or not (blank.all() or cells.str.fullmatch(r"[+-]?[\d.,]+").any()):
            levels = [level.casefold()] if level else sorted(set(cells[~blank]))
            if len(levels) > MAX_LEVELS:
                raise UsageError(
                    f"{column} holds over {MAX_LEVELS} different texts, so it cannot be a predictor."
                )
            covariates |= {f"{column}={each}": np.where(blank, np.nan, cells == each) for each in levels}
            continue
        decimal, covariates[column] = decimal_mark(cells), np.full(len(cells), np.nan)
        for index, (row, text) in enumerate(cells.items()):
            try:
                covariates[column][index] = parse_number(text, decimal)
            except UsageError as error:
                problems.add(path, row, f"{column} {error}")
    return pd.DataFrame(covariates, table.index)
