"""The command that works on ratings."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import kinegrade
from kinegrade.cli import options
from kinegrade.cli.console import progress_bar

LINES_SHOWN = 10


def consensus(
    ratings: Annotated[
        Path, Argument(help="The ratings table: recording, rater, grade; or a column an item, or a rater.")
    ],
    scale: Annotated[
        str, Option(metavar="NAME|LIST", help="updrs, house-brackmann, or a list such as 0,1,2,3.")
    ],
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="FILE", help="The CSV table to write. The report goes beside it."),
    ],
    method: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="mode, median, rounded-mean, mean, dawid-skene or ordinal. "
            "By default median for up to ten raters, and ordinal for more.",
        ),
    ] = None,
    merge: options.Merge = None,
    missing: options.Missing = None,
    columns: options.Columns = None,
    grades: options.Grades = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Join several raters' grades into one, and report how well they agree."""
    from kinegrade.report.wording import number

    with progress_bar("Weighing the ratings") as progress:
        result = kinegrade.consensus(
            ratings,
            scale,
            method=method,
            output=output,
            merge=merge or (),
            missing=missing or (),
            columns=options.column_names(columns),
            grades=options.listed(grades),
            seed=seed,
            progress=progress,
        )
    if as_json:
        for each in result.agreements:
            print(json.dumps({"method": result.method} | each.to_json(), allow_nan=False))
        return
    for each in result.agreements[:LINES_SHOWN]:
        name = each.item + (f" ({each.condition})" if each.condition else "")
        print(
            f"{name}: recordings {each.recordings:,}, raters {each.raters:,}, "
            f"ordinal alpha {number(each.alpha)}, no majority {each.no_majority:,}"
        )
    if len(result.agreements) > LINES_SHOWN:
        print(f"and {len(result.agreements) - LINES_SHOWN:,} more")
    print(f"Consensus ({result.method}): {output}\nReport: {result.report}")
