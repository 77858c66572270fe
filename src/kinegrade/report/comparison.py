"""The page and the tables of a comparison between medication states or visits."""

import math
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from kinegrade.evaluation.changes import Change, Comparison
from kinegrade.exams.registry import EXAMS
from kinegrade.report.page import write_page
from kinegrade.report.plot import Chart, Forest, Interval, Series, chart, forest

MOST_NAMED_LINES = 100  # beyond this the subjects share one path, which keeps the page small


class Table(NamedTuple):
    title: str
    changes: list[Change]
    forest: Forest


class Outcome(NamedTuple):
    """One measure across the levels."""

    title: str
    changes: list[Change]
    chart: Chart
    beyond: list[tuple[Change, str, list[str]]]  # with a direction, and who moved that way beyond the error


def write_comparison(comparison: Comparison, path: Path) -> None:
    by_level, by_measure = defaultdict(list), defaultdict(list)
    for change in comparison.changes:
        by_level[change.exam, change.level].append(change)
        by_measure[change.exam, change.measure.name, change.model].append(change)
    exams = list(dict.fromkeys(exam for exam, _ in by_level))
    tables = [
        _table(by_level[exam, level], comparison.by, len(exams) > 1)
        for exam in exams
        for level in comparison.levels
        if (exam, level) in by_level
    ]
    outcomes = [_outcome(changes, comparison, len(exams) > 1) for changes in by_measure.values()]
    title = " and ".join(_exam_title(exam) for exam in exams if exam)
    write_page("comparison.html", path, comparison=comparison, exams=title, tables=tables, outcomes=outcomes)


def changes_table(comparison: Comparison) -> pd.DataFrame:
    """A row for each pair and measure."""
    parts = [
        pd.DataFrame(
            {"exam": each.exam, "measure": each.measure.name, "model": each.model}
            | {"baseline": each.baseline, "level": each.level, **each.pairs}
        )
        for each in comparison.changes
    ]
    return pd.concat(parts).astype({"beyond_error": "Int64"})


def summary_table(comparison: Comparison) -> pd.DataFrame:
    """A row for each measure and level."""
    table = pd.json_normalize([change.to_json() for change in comparison.changes], sep="_")
    return table.drop(columns="beyond_error").rename(columns={"change_value": "change"})


def _exam_title(exam: str) -> str:
    return EXAMS[exam].title if exam in EXAMS else exam


def _table(changes: list[Change], by: str, name_exam: bool) -> Table:
    first = changes[0]
    title = f"{_exam_title(first.exam)}: {by}" if name_exam else by.capitalize()
    standardised = [_standardised(change) for change in changes]
    return Table(f"{title} {first.baseline} to {first.level}", changes, forest(standardised, "", reference=0))


def _standardised(change: Change) -> Interval:
    value, low, high = (end / change.sd if change.sd > 0 else math.nan for end in change.estimate)
    return Interval(change.measure.label, value, low, high, hollow=not change.is_clear)


def _outcome(changes: list[Change], comparison: Comparison, name_exam: bool) -> Outcome:
    first = changes[0]
    levels = [first.baseline, *(change.level for change in changes)]
    places = np.arange(len(levels))
    paths = pd.concat([change.subjects["change"] for change in changes], axis="columns", ignore_index=True)
    paths.insert(0, "baseline", 0.0)
    if len(paths) > MOST_NAMED_LINES:
        broken = np.pad(paths.to_numpy(), [(0, 0), (0, 1)], constant_values=np.nan)
        lines = [Series("a subject", np.tile([*places, np.nan], len(paths)), broken.ravel())]
    else:
        lines = [
            Series("a subject", places[row.notna()], row.dropna(), name=str(subject))
            for subject, row in paths.iterrows()
        ]
    lines.append(Series("mean", places, [0, *(change.estimate.value for change in changes)], points=True))
    ends = (-0.15, len(levels) - 0.85)
    if first.error:
        limit = first.error.smallest_detectable_change
        lines += [Series("smallest detectable change", ends, [y, y], guide=True) for y in (-limit, limit)]
    y_title = f"Change ({first.measure.unit})" if first.measure.unit else "Change"
    drawn = chart(lines, comparison.by.capitalize(), y_title, x_range=ends, x_labels=levels)
    title = f"{_exam_title(first.exam)}: " * name_exam + first.measure.label
    return Outcome(
        title, changes, drawn, [each for change in changes for each in _beyond(change, comparison)]
    )


def _beyond(change: Change, comparison: Comparison) -> list[tuple[Change, str, list[str]]]:
    varied = [name for name in comparison.matched if change.pairs[name].nunique() > 1]
    who = defaultdict(list)
    for pair in change.pairs[change.pairs["beyond_error"] == 1].to_dict("records"):
        which = ", ".join("visit " * (name == "visit") + pair[name] for name in varied if pair[name])
        who[change.direction(pair["change"])].append(pair["subject"] + f" ({which})" * bool(which))
    return [(change, direction, names) for direction, names in sorted(who.items())]
