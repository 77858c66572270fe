"""The command `compare`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import kinegrade
from kinegrade.cli import options

if TYPE_CHECKING:
    from kinegrade.evaluation.changes import Change, Comparison

MOST_NAMED = 10  # the report names them all
OMISSIONS = {"refused": "Refused rows", "left out": "Rows left out", "unpaired": "Subjects lacking a pair"}


def compare(
    results: Annotated[Path, Argument(help="The table from assess or predict, or the folder from assess.")],
    by: Annotated[str, Option(metavar="medication|visit", help="What to compare within each subject.")],
    output: options.Folder,
    baseline: Annotated[
        str | None,
        Option(metavar="NAME", help="The state or visit to start from: by default off, or the first."),
    ] = None,
    cohort: Annotated[
        Path | None,
        Option(metavar="TABLE", help="Subjects, visits and medication, if the results lack them."),
    ] = None,
    measure: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Compare only this column of numbers. Repeatable.")
    ] = None,
    ignore: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Let a pair differ in this, such as visit. Repeatable."),
    ] = None,
    scale: options.Scale = None,
    merge: options.Merge = None,
    missing: options.Missing = None,
    column: options.Columns = None,
    as_json: options.Json = False,
) -> None:
    """Find how subjects changed between medication states or visits."""
    comparison = kinegrade.compare(
        results,
        by,
        output=output,
        baseline=baseline,
        cohort=cohort,
        measures=measure or (),
        ignore=ignore or (),
        scale=scale,
        merge=merge or (),
        missing=missing or (),
        columns=options.column_names(column),
    )
    if as_json:
        for change in comparison.changes:
            print(json.dumps(change.to_json(), allow_nan=False))
    else:
        _print_changes(comparison)
    for line in _cautions(comparison):
        print(line, file=sys.stderr if as_json else sys.stdout)


def _print_changes(comparison: "Comparison") -> None:
    changes = sorted(comparison.changes, key=lambda each: (each.exam, comparison.levels.index(each.level)))
    rows = [_cells(change) for change in changes]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    last_title = None
    for change, row in zip(changes, rows, strict=True):
        title = f"{change.exam} by {comparison.by}, {change.baseline} to {change.level}".strip()
        if title != last_title:
            print(f"{title}: mean change (95% interval)")
        last_title = title
        print("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
    print(f"Paired t tests, with p adjusted by Holm's method for {comparison.test_count} of them.")


def _cells(change: "Change") -> list[str]:
    from kinegrade.report.wording import is_given

    value, low, high = (f"{end:+z.{change.decimals}f}" for end in change.estimate)
    return [
        change.measure.label + f" ({change.measure.unit})" * bool(change.measure.unit),
        f"n={len(change.subjects)}",
        value + f" ({low} to {high})" * is_given(change.estimate.low),
        "p<0.001" if change.p_holm < 0.001 else f"p={change.p_holm:.3f}" * is_given(change.p_holm),
        change.verdict + f", by {change.model}" * bool(change.model),
    ]


def _cautions(comparison: "Comparison") -> list[str]:
    lines = ["The recordings are simulated."] * comparison.simulated + comparison.notes
    for what, title in OMISSIONS.items():
        if names := [each.name for each in comparison.omitted(what)]:
            lines.append(
                f"{title} ({len(names)}): {', '.join(names[:MOST_NAMED])}"
                + " ..." * (len(names) > MOST_NAMED)
            )
    return [*lines, f"Report: {comparison.report}"]
