"""The command `evaluate`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

import kinegrade
from kinegrade.cli import options
from kinegrade.cli.console import progress_bar
from kinegrade.cli.models import REFUSALS_SHOWN

if TYPE_CHECKING:
    from kinegrade.evaluation.results import Evaluation

HEADINGS = {"mae": "MAE", "qwk": "Quadratic kappa", "balanced_accuracy": "Bal. acc.", "macro_f1": "Macro F1"}
WITH_INTERVAL = ("mae", "qwk")  # as many as fit a narrow terminal


def evaluate(
    cohort: options.Cohort,
    output: options.Folder,
    exam: options.Exam = None,
    features: options.Features = None,
    ratings: options.Ratings = None,
    scale: options.Scale = None,
    method: Annotated[
        list[str] | None,
        Option(
            metavar="NAME[:SETTINGS]",
            help="As for train; by default auto. Repeat it to compare methods with the first.",
        ),
    ] = None,
    model: Annotated[Path | None, Option(help="Test this model file, without refitting it.")] = None,
    split: Annotated[
        Literal["folds", "subject", "site"],
        Option(help="Folds of subjects, or leave out one subject or one site at a time."),
    ] = "folds",
    folds: Annotated[int | None, Option(metavar="N", help="The number of folds; by default 10.")] = None,
    decide: options.Decide = "median",
    targets: options.Targets = "vote",
    by: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Also score each group in this column. Repeatable.")
    ] = None,
    covariates: Annotated[
        list[str] | None,
        Option(
            "--covariate", metavar="COLUMN", help="Test for bias by this number; by default age. Repeatable."
        ),
    ] = None,
    seed: options.Seed = 0,
    predictors: options.Predictors = None,
    grades: options.Grades = None,
    item: options.Item = None,
    condition: options.Condition = None,
    consensus: options.Consensus = None,
    merge: options.Merge = None,
    missing: options.Missing = None,
    columns: options.Columns = None,
    skeleton: options.Skeleton = None,
    units: options.Units = "px",
    as_json: options.Json = False,
) -> None:
    """Find how well a cohort can be graded, on subjects held out."""
    with progress_bar("Evaluating") as progress:
        evaluations = kinegrade.evaluate(
            cohort,
            output=output,
            method=method or (),
            model=model,
            split=split,
            folds=folds,
            decide=decide,
            targets=targets,
            by=by or (),
            covariates=covariates or (),
            seed=seed,
            progress=progress,
            exam=exam,
            features=features,
            ratings=ratings,
            scale=scale,
            predictors=predictors or (),
            grades=options.listed(grades),
            item=item,
            condition=condition,
            consensus=consensus,
            merge=merge or (),
            missing=missing or (),
            columns=options.column_names(columns),
            skeleton=skeleton,
            units=units,
        )
    first = evaluations[0]
    dataset = first.run.dataset
    for refused in dataset.refused[:REFUSALS_SHOWN]:
        print(f"{refused.recording}: Refused. {refused.reason}", file=sys.stderr)
    if as_json:
        for each in evaluations:
            print(json.dumps(each.to_json(), allow_nan=False))
    else:
        print(f"{len(dataset.grades)} evaluated, {len(dataset.refused)} refused. {first.split}")
        _print_table(evaluations)
    for line in (*dataset.notes, *first.cautions, f"Report: {first.report}"):
        print(line, file=sys.stderr if as_json else sys.stdout)
    raise typer.Exit(bool(dataset.refused))


def _print_table(evaluations: Sequence["Evaluation"]) -> None:
    from kinegrade.report.wording import is_given

    def figure(value: float, low: float | None = None, high: float | None = None) -> str:
        interval = f" ({low:z.2f} to {high:z.2f})" if is_given(low) else ""
        return f"{value:z.2f}{interval}" if is_given(value) else "-"

    def p(value: float) -> str:
        return "-" if not is_given(value) else "p<0.001" if value < 0.001 else f"p={value:.3f}"

    rows = [["", *HEADINGS.values(), "Vs chance", "Vs first" * (len(evaluations) > 1)]]
    for each in evaluations:
        scores = [figure(*each.metrics[name][: 3 if name in WITH_INTERVAL else 1]) for name in HEADINGS]
        rows.append([each.method, *scores, p(each.chance_p), p(each.versus.p_holm) if each.versus else ""])
        if each.run.fold is not None:
            rows.append(
                ["  on training data", *(figure(each.run.training[name]) for name in HEADINGS), "", ""]
            )
    rows.append(
        ["best constant", *(figure(evaluations[0].constant[name].value) for name in HEADINGS), "", ""]
    )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
