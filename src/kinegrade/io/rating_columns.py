"""Which columns of a ratings table hold what.

With a `grade` column, a row is one rating. Without one, each column of grades is an item if there is a
`rater` column, and a rater if there is none.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from string import digits

import numpy as np
import pandas as pd

from kinegrade.core.errors import UsageError
from kinegrade.core.wording import first_few
from kinegrade.io.cells import is_blank, parse_number, plain_name, shown
from kinegrade.io.grades import Coding

KEYS = ("recording", "rater", "item", "condition")
NAMES_SHOWN = 8

_REDCAP = re.compile(r"redcap_.*|.*_complete|record_id")
# Facts about a recording or a form, and sums of the grades. Their numbers often happen to be on the scale.
_NOT_GRADES = re.compile(
    r"redcap_.*|.*_(complete|timestamp|date|time|id|notes?|comments?)|complete\?|#|id|index|row|order"
    r"|subject|patient|participant|path|exam|visit|date|time|medication|site|side|hand|exercise|start_s|end_s"
    r"|age(_.*)?|sex|gender|male|female|race|ethnicity|diagnosis|group|notes?|comments?|confidence|quality"
    r"|repeat|round|session|trial|attempt|(n|num|number_of)_rat(ers|ings)"
    r"|(total|sum|mean|average|avg|median|mode|majority|consensus|final|truth)(_grade|_score)?"
)
_LIKE_AN_ITEM = re.compile(r"(q|question|item)_?\d.*")
_RATER = "rater|grader|reader|reviewer|judge|expert|clinician|neurologist|annotator|worker"
_LIKE_A_RATER = re.compile(_RATER)
_WHO_RATED = re.compile(rf"({_RATER})_?(id|name|initials)?")
_NAME_THE_RATERS = (
    "Name the column that says who rated with --column rater=NAME, or each rater's with --grades."
)


def listed(names: Iterable[str]) -> str:
    return first_few([shown(name) for name in names], NAMES_SHOWN)


def recordings(path: Path, table: pd.DataFrame, coding: Coding) -> pd.Series:
    """The `recording` column, or REDCap's first, or in a bare grid of grades the row numbers."""
    if "recording" in table:
        return table["recording"]
    first = table.iloc[:, 0]
    if _is_redcap(table) and first.name not in (*KEYS, "grade"):
        return table.pop(first.name)
    is_bare = not {"grade", *KEYS} & set(table) and not _NOT_GRADES.fullmatch(first.name)
    if is_bare and not first.is_unique and _share_like_grades(first, coding) > 0.5:
        return ("row " + table.index.to_series().astype(str)).astype("category")
    raise UsageError(
        f"{path} has no recording column. It has {listed(table)}. "
        "Add one, or name yours with --column recording=NAME."
    )


def grade_columns(path: Path, table: pd.DataFrame, coding: Coding, chosen: Sequence[str]) -> list[str]:
    """The columns that hold grades: those that match `chosen`, or else those that look so."""
    others = [name for name in table if name not in KEYS]
    if chosen:
        matches = [[name for name in others if fnmatchcase(name, plain_name(each))] for each in chosen]
        if not all(matches):
            raise UsageError(
                f"{path} has no column {shown(chosen[matches.index([])])}. It has {listed(others)}."
            )
        names = [name for name in others if any(name in match for match in matches)]
    elif "grade" in table:
        names = ["grade"]
    else:
        names = _found(path, table, coding, others)
    if "rater" not in table and len(names) < 2:
        raise UsageError(
            f"{path} has no rater column, and grades in {shown(names[0])} alone. It has {listed(table)}. "
            f"{_NAME_THE_RATERS}"
        )
    if "rater" in table and "item" in table and len(names) > 1:
        raise UsageError(
            f"{path} has an item column, and several that could hold the grade: {listed(names)}. "
            "Name it with --column grade=NAME."
        )
    return names


def _found(path: Path, table: pd.DataFrame, coding: Coding, others: list[str]) -> list[str]:
    shares = {
        name: _share_like_grades(table[name], coding)
        for name in others
        if not _NOT_GRADES.fullmatch(name) and "___" not in table.attrs["typed"][name]  # REDCap's checkboxes
    }
    # If rater1 holds grades then so does rater2, even where all of its cells are wrong or blank.
    stems = {name.rstrip(digits) for name, share in shares.items() if share > 0}
    names = [name for name in shares if name.rstrip(digits) in stems]
    if not names:
        raise UsageError(
            f"{path} has no grade column, and none on the scale {', '.join(coding.scale.labels)}. "
            f"It has {listed(table)}. Check --scale, or name the column with --column grade=NAME."
        )
    if "rater" in table:
        return names
    if who := [name for name in others if name not in names and _WHO_RATED.fullmatch(name)]:
        raise UsageError(
            f"{path} has no rater column. If it is {shown(who[0])}, add --column rater={who[0]}."
        )
    unlike = [name for name in names if not _LIKE_A_RATER.search(name)]
    if _is_redcap(table):  # it may hold a whole study's fields, and many of them are small whole numbers
        doubtful = unlike if unlike != list(shares) else []
    else:  # beside rater1 and rater2, `stage` is hardly a third
        numbered = any(name[-1].isdigit() for name in names if name not in unlike)
        doubtful = [name for name in unlike if numbered and not name[-1].isdigit()]
    if doubtful := doubtful or list(filter(_LIKE_AN_ITEM.fullmatch, names)):
        raise UsageError(
            f"{path} has no rater column, and these may not be raters: {listed(doubtful)}. {_NAME_THE_RATERS}"
        )
    return names


def _is_redcap(table: pd.DataFrame) -> bool:
    return any(map(_REDCAP.fullmatch, table.attrs["typed"]))


def _share_like_grades(cells: pd.Series, coding: Coding) -> float:
    """Of the cells that are filled in."""
    counts = np.bincount(cells.cat.codes, minlength=len(cells.cat.categories))
    filled = {
        text: n for text, n in zip(cells.cat.categories, counts.tolist(), strict=True) if not is_blank(text)
    }
    return sum(n for text, n in filled.items() if _like_a_grade(text, coding)) / max(sum(filled.values()), 1)


def _like_a_grade(text: str, coding: Coding) -> bool:
    """A grade, a code for "not scored", or a number between grades, which is reported rather than dropped."""
    with suppress(UsageError):
        coding.parse(text)
        return True
    with suppress(UsageError):
        return coding.scale.grades[0] <= parse_number(text) <= coding.scale.grades[-1]
    return False
