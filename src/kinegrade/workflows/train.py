"""The verb `train`: from a graded cohort to a model that knows how good it is."""

import logging
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from kinegrade.core.dataset import Dataset
from kinegrade.core.errors import UsageError
from kinegrade.evaluation.card import validation_figures
from kinegrade.evaluation.cautions import is_simulated
from kinegrade.evaluation.runs import Run, cross_validate
from kinegrade.io.cells import plain_name
from kinegrade.learn.model import Model
from kinegrade.learn.training import Recipe, fit_model
from kinegrade.stats.splits import subject_folds
from kinegrade.workflows.cores import cores
from kinegrade.workflows.dataset import Sources, load_dataset
from kinegrade.workflows.output_file import keypoints_beside

SIMULATED = "It learned from a simulated cohort, so its grades and figures say nothing about patients."

log = logging.getLogger(__name__)


def train(
    cohort: str | Path,
    *,
    output: str | Path | None = None,
    method: str = "auto",
    decide: str = "median",
    targets: str = "vote",
    folds: int = 10,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Callable[[float], None] = lambda share: None,
    **sources: Unpack[Sources],
) -> Model:
    """Fit a model on the whole cohort. Its card holds the figures of a nested cross-validation.

    `method` may carry settings: `ordinal-logistic:penalty=1,stepwise`. With `output`, the model is saved
    there and tracked keypoints are kept in a folder beside it. The other options are those of
    `kinegrade train`. Raises `UsageError` if the call or a table is wrong.
    """
    recipe = Recipe(method, decide=decide, targets=targets, seed=seed)
    recipe.check_ratings(bool(sources.get("ratings")))
    if folds < 2:
        raise UsageError("Cross-validation takes at least two folds. Raise --folds.")
    kept = keypoints_beside(output, cohort, sources)
    measuring = 0.9 if sources.get("exam") else 0.0  # its share of the time
    dataset = load_dataset(
        cohort,
        keypoints_folder=kept,
        seed=seed,
        executor=executor,
        progress=lambda share: progress(measuring * share),
        **sources,
    )
    for each in dataset.refused:
        log.warning("%s: Left out. %s", each.recording, each.reason)
    model, _ = validated_model(
        dataset, recipe, folds, executor, lambda share: progress(measuring + (1 - measuring) * share)
    )
    named = {plain_name(name.partition("=")[0]) for name in sources.get("predictors") or ()}
    covariates = tuple(each.name for each in model.inputs if each.name.partition("=")[0] in named)
    model = replace(model, covariates=covariates)
    if is_simulated(dataset.cohort):  # in its name too, which goes wherever a grade goes
        card = replace(model.card, limits=(SIMULATED, *model.card.limits))
        model = replace(model, label=f"simulated-{model.label}", card=card)
    if output:
        model.save(output)
    return model


def validated_model(
    dataset: Dataset,
    recipe: Recipe,
    folds: int = 10,
    executor: Executor | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> tuple[Model, Run]:
    """The model fitted on every recording, and the cross-validation whose figures its card holds."""
    model = fit_model(dataset, recipe)
    split = subject_folds(dataset.subjects, dataset.grades, folds, recipe.seed)
    with cores(executor) as pool:
        run = cross_validate(dataset, recipe, split, pool, progress)
    return replace(model, card=replace(model.card, validation=validation_figures(run, recipe.seed))), run
