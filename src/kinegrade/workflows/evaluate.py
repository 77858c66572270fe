"""The verb `evaluate`: how well can this cohort be graded?"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import pandas as pd

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.dataset import Dataset
from kinegrade.core.errors import UsageError
from kinegrade.evaluation.cautions import cohort_cautions, model_cautions
from kinegrade.evaluation.columns import default_covariates, group_rows, numbers
from kinegrade.evaluation.results import Evaluation, compared_with_first, evaluate_run
from kinegrade.evaluation.runs import Run, apply_model, cross_validate
from kinegrade.evaluation.splits import check_split, sites_of, split_dataset
from kinegrade.io.cells import plain_name
from kinegrade.io.cohort import cohort_table
from kinegrade.io.output import check_outputs
from kinegrade.io.problems import Problems
from kinegrade.io.tables import write_table
from kinegrade.learn.model import Model
from kinegrade.learn.training import Recipe
from kinegrade.report.evaluation import write_evaluation
from kinegrade.report.evaluation_tables import metrics_table, predictions_table
from kinegrade.stats.splits import Fold
from kinegrade.workflows.cores import cores
from kinegrade.workflows.dataset import Sources, load_dataset
from kinegrade.workflows.model_sources import sources_for
from kinegrade.workflows.motions import KEPT_FOLDER

REPORT, PREDICTIONS, METRICS = "report.html", "predictions.csv", "metrics.csv"
NOT_REFITTED = "The model was tested as it is, without refitting."


def evaluate(
    cohort: str | Path,
    *,
    output: str | Path | None = None,
    method: str | Iterable[str] = (),
    model: str | Path | Model | None = None,
    split: str = "folds",
    folds: int | None = None,
    decide: str = "median",
    targets: str = "vote",
    by: str | Iterable[str] = (),
    covariates: str | Iterable[str] = (),
    seed: int = 0,
    executor: Executor | None = None,
    progress: Callable[[float], None] = lambda share: None,
    **sources: Unpack[Sources],
) -> list[Evaluation]:
    """Cross-validate each method (by default `auto`) on the same folds, or test a fitted `model`.

    With `output`, writes the report, the predictions and the metrics there, and keeps tracked keypoints.
    Recordings and folds run on `executor`; without one, folds run on a thread for each core.
    The other options are those of `kinegrade evaluate`. Raises `UsageError` if the call or a table is wrong.
    """
    methods, by, covariates = _listed(method), _listed(by), _listed(covariates)
    check_split(split, folds)
    inputs = [cohort, sources.get("features"), sources.get("ratings"), model]
    folder = None if output is None else Path(output)
    if folder:
        outputs = [folder / name for name in (REPORT, PREDICTIONS, METRICS)]
        check_outputs(outputs, [Path(each) for each in inputs if isinstance(each, str | Path)])
    recipes = _recipes(methods or ["auto"], decide, targets, seed, bool(sources.get("ratings")))
    fitted = None
    if model:
        if methods or folds or (split, decide, targets) != ("folds", "median", "vote"):
            raise UsageError(
                "--model is tested as it is. Leave out --method, --split, --folds, --decide and --targets."
            )
        fitted = model if isinstance(model, Model) else Model.load(Path(model))
        sources = sources_for(fitted, sources)
    if sources.get("exam"):  # tracking takes long, so find a mistyped column first
        table = cohort_table(Path(cohort), ["recording"], sources.get("columns"), Problems())
        _columns(table.assign(view="", source=""), split, by, covariates)

    measuring = 0.8 if sources.get("exam") else 0.0  # its share of the time
    dataset = load_dataset(
        cohort,
        keypoints_folder=folder and folder / KEPT_FOLDER,
        seed=seed,
        executor=executor,
        progress=lambda share: progress(measuring * share),
        **sources,
    )
    groups, values = _columns(dataset.cohort, split, by, covariates)
    cautions = cohort_cautions(dataset)
    with cores(executor) as pool:
        if fitted:
            runs, description = [apply_model(dataset, fitted)], NOT_REFITTED
            cautions += model_cautions(dataset, fitted)
        else:
            chosen, description = split_dataset(dataset, split, folds, seed)
            runs = _runs(
                dataset, recipes, chosen, pool, lambda done: progress(measuring + (1 - measuring) * done)
            )
        evaluations = compared_with_first(
            [evaluate_run(run, description, groups, values, seed) for run in runs]
        )

    report = folder and folder / REPORT
    evaluations = [replace(each, cautions=tuple(cautions), report=report) for each in evaluations]
    if folder:
        write_table(predictions_table(evaluations), folder / PREDICTIONS)
        write_table(metrics_table(evaluations), folder / METRICS)
        write_evaluation(evaluations, Path(cohort).name, folder / REPORT)
    return evaluations


def _listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def _recipes(methods: Sequence[str], decide: str, targets: str, seed: int, has_ratings: bool) -> list[Recipe]:
    recipes = [Recipe(each, decide=decide, targets=targets, seed=seed) for each in methods]
    for recipe in recipes:
        recipe.check_ratings(has_ratings)
    return list({recipe.label: recipe for recipe in recipes}.values())


def _columns(
    cohort: pd.DataFrame, split: str, by: Sequence[str], covariates: Sequence[str]
) -> tuple[dict[str, dict[str, Ints]], dict[str, Floats]]:
    """The rows of each subgroup, and the values of each covariate."""
    groups = {column: group_rows(cohort, column) for column in map(plain_name, by)}
    if split == "site":
        groups["site"] = sites_of(cohort)
    named = {column: numbers(cohort, column) for column in map(plain_name, covariates)}
    return groups, named or default_covariates(cohort)


def _runs(
    dataset: Dataset,
    recipes: Sequence[Recipe],
    folds: Sequence[Fold],
    executor: Executor,
    progress: Callable[[float], None],
) -> list[Run]:
    runs: list[Run] = []
    for recipe in recipes:
        runs.append(
            cross_validate(
                dataset, recipe, folds, executor, lambda share: progress((len(runs) + share) / len(recipes))
            )
        )
    return runs
