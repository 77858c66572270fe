"""The verb `consensus`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from kinegrade.core.errors import UsageError
from kinegrade.core.scale import Scale
from kinegrade.io.grades import Coding, Listed
from kinegrade.io.output import check_outputs
from kinegrade.io.ratings import read_ratings
from kinegrade.io.tables import write_table
from kinegrade.raters.agreement import Agreement, agreement
from kinegrade.raters.consensus import consensus_table, decide, default_method, method_named
from kinegrade.raters.panel import panels
from kinegrade.report.agreement import write_agreement


@dataclass(frozen=True, eq=False)
class Consensus:
    table: pd.DataFrame  # `recording`, any `condition`, and a column an item; NaN where nobody scored
    method: str
    agreements: tuple[Agreement, ...]  # one for each item and condition
    report: Path | None


def consensus(
    ratings: str | Path,
    scale: Scale | Listed,
    *,
    method: str | None = None,
    output: str | Path | None = None,
    merge: Listed = (),
    missing: Listed = (),
    columns: Mapping[str, str] | None = None,
    grades: Sequence[str] = (),
    seed: int = 0,
    progress: Callable[[float], None] = lambda share: None,
) -> Consensus:
    """One grade for each recording and item of a ratings table, and how well the raters agree.

    With `output`, writes the table there as CSV, and the report beside it.
    `grades` lists the columns that hold grades, if not all do; `*` stands for any text.
    """
    source, coding = Path(ratings), Coding.of(scale, merge, missing)
    method = method and method_named(method)
    if output is not None:
        output = Path(output)
        if output.suffix.lower() != ".csv":
            raise UsageError(f"The consensus is a CSV table, and {output} does not end in .csv. Rename it.")
        check_outputs([output, output.with_suffix(".html")], [source])
    answers = read_ratings(source, coding, columns, grades)
    method = method or default_method(answers)
    verdicts, agreements, done = [], [], 0
    for panel in panels(answers):
        verdicts.append(decide(panel, method, seed))
        agreements.append(agreement(panel))
        done += len(panel.step)
        progress(done / len(answers.table))
    table, report = consensus_table(answers, verdicts), None
    if output is not None:
        report, recordings = output.with_suffix(".html"), answers.table["recording"]
        unscored = len(recordings.cat.categories) - recordings.nunique()
        write_agreement(verdicts, agreements, source.name, unscored, seed, report)
        write_table(table.convert_dtypes(), output)  # so that a grade reads 2, not 2.0
    return Consensus(table, method, tuple(agreements), report)
