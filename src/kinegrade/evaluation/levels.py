"""Medication states or visits, in order, with the baseline first. A guess here would reverse every change."""

import re

import pandas as pd

from kinegrade.core.errors import UsageError
from kinegrade.io.cells import plain_name, shown
from kinegrade.io.results import label_key

# Words that mark a baseline, surest first.
BASELINE_WORDS = {
    "medication": ("off", "unmedicated", "no", "false", "pre", "before", "baseline"),
    "visit": ("baseline", "bl", "pre", "preop", "before", "first", "initial"),
}
NUMBER = re.compile(r"((?:^-)?\d+(?:[.,]\d\d?)?)")
DATE = re.compile(r"(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?:[ T].*)?")


def with_visits(table: pd.DataFrame, by: str) -> pd.DataFrame:
    """Where only dates tell visits apart, number each subject's own from 1."""
    visits = table["visit"][table["visit"] != ""]
    if by == "medication":
        if len(visits):
            return table
        # A day with two states is a visit. Someone filmed off on one day and on the next has just the one.
        states = table.groupby(["subject", "date"])["medication"].transform("nunique")
        return table.assign(
            visit=table["date"].where(states.groupby(table["subject"]).transform("max") > 1, "")
        )
    if not visits.str.fullmatch(DATE).all():
        return table
    column = "visit" if len(visits) else "date"
    ranks = _date_ranks(table[column], table["subject"])
    return table.assign(visit=ranks.astype("Int64").astype(str).fillna(""))


def ordered_levels(table: pd.DataFrame, by: str, baseline: str | None) -> list[str]:
    levels = sorted(set(table[by]) - {""}, key=_natural)
    listed = ", ".join(map(shown, levels[:8])) + " ..." * (len(levels) > 8)
    if len(levels) < 2:
        found = f"only {listed}" if levels else "none"
        raise UsageError(
            f"Comparing by {by} needs at least two values of {by}, and the results have {found}. "
            f"Add the column, name it with --column {by}=YOURS, or give a --cohort that has it."
        )
    patterns = {NUMBER.sub("\0", label_key(level)) for level in levels}
    is_numbered = len(patterns) == 1 and min(patterns).count("\0") == 1  # V1, V2; but not 03/2025, 01/2026
    is_series = is_numbered or (by == "visit" and max(map(len, levels)) == 1)
    firsts = (
        [levels[0]] if is_series and (by == "visit" or levels == ["0", "1"]) else _named_first(levels, by)
    )
    if by == "visit" and not is_series and (ranks := _visit_ranks(table)) is not None:
        levels.sort(key=ranks.mean().to_dict().__getitem__)
        firsts = firsts or [level for level, latest in ranks.max().items() if latest == 1]
    if baseline is not None:
        firsts = [level for level in levels if label_key(level) == label_key(baseline)]
        if not firsts:
            raise UsageError(f"There is no {by} {shown(baseline)}. Choose the --baseline from {listed}.")
    if len(firsts) != 1:
        raise UsageError(f"Cannot tell which {by} comes first among {listed}. Name it with --baseline.")
    return [*firsts, *(level for level in levels if level not in firsts)]


def _natural(label: str) -> list[str | float]:
    """V2 comes before V10."""
    parts = NUMBER.split(label_key(label))
    return [float(part.replace(",", ".")) if index % 2 else part for index, part in enumerate(parts)]


def _named_first(levels: list[str], by: str) -> list[str]:
    named = ([each for each in levels if word in plain_name(each).split("_")] for word in BASELINE_WORDS[by])
    return next(filter(None, named), [])


def _visit_ranks(table: pd.DataFrame) -> "pd.api.typing.SeriesGroupBy | None":
    """Where each visit falls among its subject's, if every visit has dates that leave no doubt."""
    visits = table[(table["visit"] != "") & (table["date"] != "")].drop_duplicates(["subject", "visit"])
    visits = visits[visits.duplicated("subject", keep=False)]
    if set(visits["visit"]) != set(table["visit"]) - {""}:
        return None
    try:
        return _date_ranks(visits["date"], visits["subject"]).groupby(visits["visit"])
    except UsageError:
        return None


def _date_ranks(dates: pd.Series, subjects: pd.Series) -> pd.Series:
    """1 for each subject's first day, and so on. Every possible reading of the column must agree."""
    given = dates[dates != ""]
    parts = given.str.extract(f"^{DATE.pattern}$")
    days = parts[0] + "-" + parts[1] + "-" + parts[2]
    forms = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y")
    readings = [pd.to_datetime(days, format=form, errors="coerce") for form in forms]
    ranks = [each.groupby(subjects).rank(method="dense") for each in readings if each.notna().all()]
    if not ranks:
        row = max(readings, key=pd.Series.count).isna().idxmax()
        problem = "is not a date, or is not written like the others"
    elif (differs := ranks[0] != ranks[-1]).any():
        row, problem = (
            differs.idxmax(),
            "could have its day or its month first, which changes the visits' order",
        )
    else:
        return ranks[0].reindex(dates.index)
    raise UsageError(f"Row {row}: {dates.name} {shown(given[row])} {problem}. Write dates as 2026-01-31.")
