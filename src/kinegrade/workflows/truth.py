"""The grades to learn from: the cohort table's own, or the raters' consensus."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.dataset import UNGRADED
from kinegrade.core.errors import UsageError
from kinegrade.core.ratings import Ratings
from kinegrade.io.cells import shown
from kinegrade.io.grades import Coding
from kinegrade.io.problems import Problems
from kinegrade.io.rating_columns import listed
from kinegrade.io.ratings import read_ratings
from kinegrade.raters.consensus import consensus

MAJORITY_VOTE = "mode"

log = logging.getLogger(__name__)


class Truth(NamedTuple):
    grades: Ints
    ratings: Floats | None = None
    raters: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        cohort: Path,
        recordings: pd.Series,
        stated: Ints,
        ratings: Ratings | None,
        method: str | None,
        seed: int,
    ) -> Self:
        """The `stated` grades stand unless a consensus `method` is named. The raters fill in the rest."""
        if method and (not ratings or method == "mean"):
            raise UsageError(
                "--consensus needs --ratings, and a method that gives a grade, such as rounded-mean."
            )
        grades = np.full(len(stated), UNGRADED) if method else stated.copy()
        notes, by_rater = [], None
        if count := (grades != UNGRADED).sum():
            notes.append(f"The true grade of {count} recordings is the cohort table's own.")
        if ratings:
            agreed = consensus(ratings, method or MAJORITY_VOTE, seed).set_index("recording").iloc[:, -1]
            agreed = agreed.reindex(recordings).to_numpy(float, na_value=np.nan)
            voted = (grades == UNGRADED) & np.isfinite(agreed)
            grades[voted] = agreed[voted]
            if voted.any():
                how = (
                    f"consensus by the method {method}" if method else "majority vote, with ties drawn by lot"
                )
                notes.append(f"The true grade of {voted.sum()} recordings is the raters' {how}.")
            firsts = ratings.table.drop_duplicates(["recording", "rater"]).astype(
                {"recording": str, "rater": str}
            )
            by_rater = firsts.pivot(index="recording", columns="rater", values="grade").reindex(recordings)
        if not (grades != UNGRADED).any():
            raise UsageError(
                f"No recording of {cohort} has a grade. Add a column `grade`, or give --ratings."
            )
        if count := (grades == UNGRADED).sum():
            notes.append(f"{count} recordings have no grade and were left out.")
        if by_rater is None:
            return cls(grades, notes=tuple(notes))
        return cls(grades, by_rater.to_numpy(float, na_value=np.nan), tuple(by_rater.columns), tuple(notes))


def cohort_grades(path: Path, table: pd.DataFrame, coding: Coding, problems: Problems) -> Ints:
    grades = np.full(len(table), UNGRADED)
    for index, (row, text) in enumerate(table["grade"].items() if "grade" in table else ()):
        try:
            grade = coding.parse(text)
            grades[index] = UNGRADED if grade is None else grade
        except UsageError as error:
            problems.add(path, row, f"grade {error}")
    return grades


def read_item(
    path: Path, coding: Coding, recordings: pd.Series, problems: Problems, options: Mapping[str, Any]
) -> Ratings:
    """The ratings of the one item and condition that the options choose."""
    table = read_ratings(path, coding, options.get("columns"), options.get("grades", ())).table
    table = _of_cohort(path, table, recordings, problems)
    for column in ("item", "condition"):
        present = {str(name).casefold(): name for name in table[column].unique()}
        chosen = (options.get(column) or "").casefold()
        if chosen in present and (chosen or len(present) == 1):
            table = table[table[column] == present[chosen]]
        elif chosen or len(present) > 1:
            names = ", ".join(map(shown, list(present.values())[:8]))
            raise UsageError(f"{path} has the {column}s {names}. Choose one with --{column}.")
    kept = {name: table[name].cat.remove_unused_categories() for name in ("item", "condition")}
    return Ratings(table.assign(**kept), coding.scale)


def _of_cohort(path: Path, table: pd.DataFrame, recordings: pd.Series, problems: Problems) -> pd.DataFrame:
    """A cohort may be part of what was rated, but a mistyped id must not lose a rating unseen.

    A slip shows as an id that one rater alone used, or as a recording of the cohort with no ratings.
    """
    is_listed = table["recording"].isin(recordings)
    doubtful = others = table[~is_listed]
    if recordings.isin(table["recording"]).all():
        doubtful = others[others.groupby("recording", observed=True)["rater"].transform("nunique") == 1]
    for row, name in doubtful["recording"].drop_duplicates().items():
        problems.add(
            path, row, f"recording {shown(name)} is not in the cohort. Correct it, or delete its ratings."
        )
    if len(doubtful) or others.empty:
        return table
    log.warning(
        "%s: left out, as the cohort does not list them: %s.", path, listed(others["recording"].unique())
    )
    return table[is_listed]
