"""The commands that make and use models."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import kinegrade
from kinegrade.cli import options
from kinegrade.cli.console import progress_bar

REFUSALS_SHOWN = 10


def train(
    cohort: options.Cohort,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    exam: options.Exam = None,
    features: options.Features = None,
    ratings: options.Ratings = None,
    scale: options.Scale = None,
    method: Annotated[
        str,
        Option(
            metavar="NAME[:SETTINGS]",
            help="auto, blend, svm or ordinal-logistic. Settings follow a colon: svm:cost=3,gamma=0.1.",
        ),
    ] = "auto",
    decide: options.Decide = "median",
    targets: options.Targets = "vote",
    folds: Annotated[int, Option(min=2, help="Folds of subjects, for the figures on the model's card.")] = 10,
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
) -> None:
    """Fit a model on a graded cohort, and print its card."""
    with progress_bar("Training") as progress:
        model = kinegrade.train(
            cohort,
            output=output,
            method=method,
            decide=decide,
            targets=targets,
            folds=folds,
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
    print(f"{model.name}\n{model.card}\nModel: {output}")
    raise typer.Exit(model.card.refused > 0)


def predict(
    cohort: options.Cohort,
    model: Annotated[Path, Option(help="The model file to grade with.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The CSV table to write.")],
    features: options.Features = None,
    exam: options.Exam = None,
    columns: options.Columns = None,
    skeleton: options.Skeleton = None,
    units: options.Units = "px",
) -> None:
    """Grade every recording of a cohort with a model."""
    with progress_bar("Measuring") as progress:
        table = kinegrade.predict(
            cohort,
            model,
            output=output,
            exam=exam,
            features=features,
            columns=options.column_names(columns),
            skeleton=skeleton,
            units=units,
            progress=progress,
        )
    refused = table[table["status"] == "refused"]
    for row in refused.head(REFUSALS_SHOWN).itertuples():
        print(f"{row.recording}: Refused. {row.reason}", file=sys.stderr)
    print(f"{len(table) - len(refused)} graded, {len(refused)} refused. Grades: {output}")
    raise typer.Exit(not refused.empty)
