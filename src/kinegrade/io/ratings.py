"""The ratings table: a row a rating, a column an item, or a column a rater."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from kinegrade.core.arrays import Bools, Floats
from kinegrade.core.errors import UsageError
from kinegrade.core.ratings import SOLE_ITEM, Ratings
from kinegrade.io.cells import plain_name, shown
from kinegrade.io.grades import Coding
from kinegrade.io.problems import Problems
from kinegrade.io.rating_columns import KEYS, grade_columns, listed, recordings
from kinegrade.io.tables import read_table

# Where one of these varies within a recording, its rows are different exams and must not be pooled.
OCCASIONS = ("redcap_event_name", "event_name", "visit", "side", "hand", "medication")
STRAY_COLUMNS = "If a column holds no grades, delete it, or name those that do with --grades."

Fault = tuple[Sequence[int], str]  # rows, and what is wrong with them

log = logging.getLogger(__name__)


def read_ratings(
    path: Path, coding: Coding, columns: Mapping[str, str] | None = None, grades: Sequence[str] = ()
) -> Ratings:
    """Raises one `UsageError` that lists every problem by row.

    `columns` gives the user's names for ours. `grades` names the columns that hold grades, and may use `*`.
    The ratings are indexed by their rows in the file.
    """
    table = read_table(path, (), columns=columns, optional=("recording", "rater", "grade"))
    typed = table.attrs["typed"]
    if table.empty:
        raise UsageError(f"{path} holds no ratings. Add them under the header.")
    for ours, theirs in (columns or {}).items():
        if plain_name(ours) in KEYS[1:] and plain_name(ours) not in table:
            raise UsageError(
                f"{path} has no column {shown(theirs)}. It has {listed(table)}. Correct --column."
            )
    table["recording"] = recordings(path, table, coding)
    names = grade_columns(path, table, coding, grades)
    table.attrs = {}  # pandas would copy them with every column

    faults: list[Fault] = []
    values = np.column_stack([_parsed(table[name], typed[name], coding, faults) for name in names])
    scored = ~np.isnan(values)
    faults += _id_problems(table.drop(columns=names)[scored.any(axis=1)])
    if "rater" not in table:
        faults += _repeated_rows(table, scored)
    problems = Problems()
    for fault in faults:
        problems.add_rows(path, *fault)
    problems.raise_any(*[STRAY_COLUMNS] * (len(names) > 1))
    if not scored.any():
        raise UsageError(f"{path} holds no grades: all are blank or named by --missing.")

    rows, places = np.nonzero(scored)
    keys = {key: _without_blank(table[key])[rows] for key in KEYS if key in table}
    if len(names) > 1:
        role = "item" if "rater" in table else "rater"
        keys[role] = pd.Categorical.from_codes(places, [typed[name] for name in names])
        log.info("%s: each of these columns is one %s: %s.", path, role, listed(keys[role].categories))
    if unused := [typed[name] for name in table if name not in (*KEYS, *names)]:
        log.info("%s: not read as grades: %s.", path, listed(unused))
    for key, sole in (("item", SOLE_ITEM), ("condition", "")):
        if key not in keys or keys[key].categories.empty:
            keys[key] = pd.Categorical.from_codes(np.zeros(len(rows), np.int8), [sole])
    keys["rater"] = keys["rater"].remove_unused_categories()
    raters = keys["rater"].categories
    if len(alike := raters[raters.str.casefold().duplicated(keep=False)]):
        log.warning("%s: these count as different raters: %s.", path, listed(alike))
    answers = pd.DataFrame({key: keys[key] for key in KEYS} | {"grade": values[scored].astype(int)})
    answers.index = table.index[rows]
    return Ratings(answers, coding.scale)


def _parsed(cells: pd.Series, header: str, coding: Coding, faults: list[Fault]) -> Floats:
    """The grades, NaN for none. Each distinct text is parsed once, and adds one problem at most."""
    grades = np.full(len(cells.cat.categories), np.nan)
    errors = {}
    for code, text in enumerate(cells.cat.categories):
        try:
            grades[code] = coding.parse(text)
        except UsageError as error:
            errors[code] = f"{header} {error}"
    codes = cells.cat.codes
    if errors:
        wrong = codes[codes.isin(errors)]
        rows = wrong.index.to_numpy()
        faults += [(rows[at], errors[code]) for code, at in wrong.groupby(wrong).indices.items()]
    return grades[codes]


def _id_problems(rated: pd.DataFrame) -> Iterator[Fault]:
    for key in KEYS:
        if key in rated and (blank := rated[key] == "").any() and (key in KEYS[:2] or not blank.all()):
            yield (rated.index[blank], f"{key} is blank. Fill it in, or delete the row.")
    if "item" in rated:
        for item in rated["item"].unique():
            if plain_name(item) in ("recording", "condition"):
                yield (rated.index[rated["item"] == item], f"an item cannot be {shown(item)}. Rename it.")
    graded = [key for key in KEYS if key in rated and key != "rater"]
    for name in OCCASIONS:
        if name in rated:
            known = rated[rated[name] != ""]
            differs = known[name] != known.groupby(graded, observed=True)[name].transform("first")
            if differs.any():
                yield (
                    known.index[differs],
                    f"{name} differs from an earlier row of the same recording. Keep them apart with "
                    f"--column condition={name} or separate ids. If they are one exam, delete the column.",
                )


def _repeated_rows(table: pd.DataFrame, scored: Bools) -> Iterator[Fault]:
    """With a column a rater, a second row is more often a misread table than a repeated rating."""
    keys = [table[key] for key in KEYS if key in table]
    again = (pd.DataFrame(scored, table.index).groupby(keys, observed=True).cumsum() > 1) & scored
    if (rows := table.index[again.any(axis=1) & (table["recording"] != "")]).size:
        yield (
            rows,
            "the recording is also in an earlier row. If a column says who rated, name it with "
            "--column rater=NAME. Repeated ratings need the columns recording, rater and grade.",
        )


def _without_blank(cells: pd.Series) -> pd.Categorical:
    """With the categories in the order of the file."""
    return cells.array.set_categories([text for text in cells.unique().tolist() if text])
