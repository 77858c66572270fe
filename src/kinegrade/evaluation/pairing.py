"""Like is paired with like, and each subject then counts once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from kinegrade.core.errors import UsageError
from kinegrade.core.findings import Measure
from kinegrade.evaluation.cautions import is_simulated
from kinegrade.evaluation.changes import Change, Comparison, Omission
from kinegrade.evaluation.levels import ordered_levels, with_visits
from kinegrade.stats.paired import holm, mean_change, measurement_error

FACTORS = ("medication", "visit")
MATCHED = ("side", "view", "exercise", *FACTORS)  # besides the subject and the exam
MODEL_MADE = ("grade", "expected_grade")
DIGITS = 12  # changes are rounded to these, so that means of equal values differ by exactly 0


def compare_results(
    table: pd.DataFrame,
    measures: Mapping[str, Sequence[Measure]],
    by: str,
    baseline: str | None = None,
    ignore: Sequence[str] = (),
) -> Comparison:
    """`table` is from `read_results`, and `measures` lists what to compare for each of its exams."""
    table = with_visits(table, by)
    levels = ordered_levels(table, by, baseline)
    matched = [name for name in MATCHED if name not in (by, *ignore) and (table[name] != "").any()]
    reasons = _reasons_to_omit(table, by)
    omissions = [
        Omission("refused" if row["status"].lower() == "refused" else "left out", _name(row), reasons[index])
        for index, row in table[reasons != ""].iterrows()
    ]
    usable = table[reasons == ""]
    changes = [
        change
        for exam, rows in usable.groupby("exam")
        for measure in measures[exam]
        for model, own in (rows.groupby("model") if measure.name in MODEL_MADE else [("", rows)])
        for change in _changes(own, exam, measure, model, by, levels, matched)
    ]
    unpaired = list(_unpaired(table, usable, changes, by, levels, matched))
    if not changes:
        examples = [f"{each.name}: {each.reason}" for each in (*unpaired[:3], *omissions[:3])]
        raise UsageError("\n  ".join([f"No subject has a pair of results to compare by {by}.", *examples]))
    adjusted = holm(np.array([change.p for change in changes]))
    changes = [replace(change, p_holm=float(p)) for change, p in zip(changes, adjusted, strict=True)]
    notes = list(_notes(usable, measures, changes))
    return Comparison(by, levels, matched, changes, omissions + unpaired, notes, is_simulated(table))


def _reasons_to_omit(table: pd.DataFrame, by: str) -> pd.Series:
    """Why each row cannot be used, or nothing."""
    refused, copied = table["status"].str.lower() == "refused", table.duplicated()
    values = table.select_dtypes("number")
    hands = (
        table["track"].where(~refused & (table["side"] == "")).groupby([table["recording"], table["exam"]])
    )
    reasons = {
        "No reason is given.": refused,
        "It repeats an earlier row exactly.": copied,
        "It names no subject.": table["subject"] == "",
        f"It names no {by}.": table[by] == "",
        "It has no measure or grade.": values.isna().all(axis="columns"),
        "It has two hands and names neither. Give each its side.": hands.transform("nunique") > 1,
    }
    first = pd.Series(np.select(list(reasons.values()), list(reasons), ""), table.index)
    return first.mask(refused & (table["reason"] != ""), table["reason"])


def _name(row: pd.Series) -> str:
    return row["recording"] + (f" ({row['side']})" if row["side"] else "")


def _changes(
    rows: pd.DataFrame,
    exam: str,
    measure: Measure,
    model: str,
    by: str,
    levels: list[str],
    matched: list[str],
) -> Iterator[Change]:
    occasion = ["subject", *MATCHED, "date"]
    # A recording listed once for each of several models is still one measurement.
    rows = rows[["recording", *occasion, measure.name]].dropna().drop_duplicates()
    if rows.empty:
        return
    error = measurement_error(rows[measure.name].to_numpy(), rows.groupby(occasion).ngroup().to_numpy())
    cells = rows.groupby([by, "subject", *matched])[measure.name].agg(["mean", "size"]).reset_index()
    at = {level: own.drop(columns=by) for level, own in cells.groupby(by)}
    for level in levels[1:]:
        if levels[0] not in at or level not in at:
            continue
        pairs = at[levels[0]].merge(at[level], on=["subject", *matched])
        if pairs.empty:
            continue
        counts = pairs.pop("size_x").to_numpy(), pairs.pop("size_y").to_numpy()
        pairs = pairs.rename(columns={"mean_x": "before", "mean_y": "after"})
        pairs["change"] = (pairs["after"] - pairs["before"]).round(DIGITS)
        pairs["beyond_error"] = (
            error.is_exceeded(pairs["change"].to_numpy(), *counts) * 1.0 if error else np.nan
        )
        subjects = pairs.groupby("subject")[["before", "after", "change"]].mean()
        subjects["change"] = subjects["change"].round(DIGITS)
        mean = mean_change(subjects["change"].to_numpy())
        yield Change(exam, measure, model, levels[0], level, pairs, subjects, *mean, error)


def _unpaired(
    table: pd.DataFrame,
    usable: pd.DataFrame,
    changes: list[Change],
    by: str,
    levels: list[str],
    matched: list[str],
) -> Iterator[Omission]:
    """Subjects with no pair at a level, and recordings without a partner among those who have one."""
    keys = ["exam", "subject", *matched]
    by_subject = usable.groupby(["exam", "subject"])
    seen, kinds = (
        by_subject[by].agg(set).to_dict(),
        by_subject[[*matched, "model"]].nunique().to_dict("index"),
    )
    everyone = table.loc[table["subject"] != "", ["exam", "subject"]].drop_duplicates()
    several_exams = table["exam"].nunique() > 1
    paired = {(each.exam, name, each.level) for each in changes for name in each.subjects.index.tolist()}
    for exam, subject in everyone.itertuples(index=False):
        has = seen.get((exam, subject), set())
        lacking = [level for level in levels[1:] if (exam, subject, level) not in paired]
        absent = [level for level in levels if level not in has]
        name = subject + f" ({exam})" * several_exams
        reasons = [f"No usable recording at {by} {', '.join(absent)}."] * bool(absent)
        if levels[0] in has and has.intersection(lacking):
            differing = [column for column, count in kinds[exam, subject].items() if count > 1]
            reasons.append(
                f"The recordings differ in {' and '.join(differing)}."
                if differing
                else "The recordings share no measure."
            )
            reasons += [
                f"--ignore {column} pairs them anyway." for column in differing[:1] if column != "model"
            ]
        if reasons:
            yield Omission("unpaired", name, " ".join(reasons))
    at_baseline = (usable[by] == levels[0]).groupby([usable[key] for key in keys])
    alone = usable[at_baseline.transform("nunique") == 1]
    with_pairs = {(exam, subject) for exam, subject, _ in paired}
    for _, row in alone.iterrows():
        if (row["exam"], row["subject"]) in with_pairs:
            yield Omission("left out", _name(row), f"It has no partner with the same {', '.join(matched)}.")


def _notes(
    usable: pd.DataFrame, measures: Mapping[str, Sequence[Measure]], changes: list[Change]
) -> Iterator[str]:
    for exam, rows in usable.groupby("exam"):
        if "grade" in rows and len(models := rows["model"][rows["grade"].notna()].unique()) > 1:
            names = "; ".join(model or "one with no name" for model in models)
            yield f"The grades come from several models ({names}). Each is compared only with itself."
        compared = {change.measure.name for change in changes if change.exam == exam}
        given = [each.name for each in measures[exam] if rows[each.name].notna().any()]
        if lone := [name for name in given if name not in compared]:
            yield f"No pair{f' of the exam {exam}' * bool(exam)} has both values of {', '.join(lone)}."
        if exam == "tapping" and (unnamed := (rows["side"] == "").sum()):
            yield f"{unnamed} rows do not say which hand tapped, so pairs may mix hands. Fill in `side`."
