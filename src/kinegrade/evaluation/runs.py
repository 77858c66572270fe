"""Predictions for subjects that the model never saw."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from kinegrade.core.arrays import Ints
from kinegrade.core.dataset import Dataset
from kinegrade.core.errors import UsageError
from kinegrade.evaluation.scores import LABELS, Scorer
from kinegrade.learn.decisions import Predictions
from kinegrade.learn.model import Card, Model
from kinegrade.learn.training import Recipe, fit_model
from kinegrade.stats.metrics import mean_of_defined
from kinegrade.stats.splits import Fold, checked


@dataclass(frozen=True, eq=False)
class Run:
    name: str
    dataset: Dataset
    predictions: Predictions  # a row for each of the dataset's
    fold: Ints | None  # the fold that tested each recording, from 1; None for a model fitted elsewhere
    training: dict[str, float]  # each metric on a fold's own training recordings, averaged over folds
    cards: tuple[Card, ...]  # of each fold's model


def cross_validate(
    dataset: Dataset,
    recipe: Recipe,
    folds: Sequence[Fold],
    executor: Executor | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Run:
    """Fit the recipe on each fold's training rows and grade its test rows. The folds test every row once."""
    folds = checked(folds, dataset.subjects)
    tested = np.concatenate([test for _, test in folds])
    if not np.array_equal(np.sort(tested), np.arange(len(dataset.grades))):
        raise UsageError("The folds must test each recording exactly once.")
    _check_grades(dataset, folds)
    results = []
    for result in (executor.map if executor else map)(
        partial(_fit_fold, dataset, recipe), enumerate(folds, 1)
    ):
        results.append(result)
        progress(len(results) / len(folds))
    predictions, training, cards = zip(*results, strict=True)
    in_order = np.argsort(tested)
    return Run(
        recipe.label,
        dataset,
        Predictions(*(np.concatenate(parts)[in_order] for parts in zip(*predictions, strict=True))),
        np.repeat(np.arange(1, len(folds) + 1), [len(test) for _, test in folds])[in_order],
        {name: float(mean_of_defined(np.array([scores[name] for scores in training]))) for name in LABELS},
        cards,
    )


def apply_model(dataset: Dataset, model: Model) -> Run:
    return Run(
        model.name, dataset, model.predict(dataset), None, dict.fromkeys(LABELS, np.nan), (model.card,)
    )


def _check_grades(dataset: Dataset, folds: Sequence[Fold]) -> None:
    """Before any fitting: a fold with one grade to learn from has nothing to learn."""
    if len(grades := np.unique(dataset.grades)) == 1:
        raise UsageError(
            f"Every recording has grade {dataset.scale.label(int(grades[0]))}, so there is nothing to learn. "
            "Add recordings of another grade."
        )
    for number, (train, test) in enumerate(folds, start=1):
        if len(grades := np.unique(dataset.grades[train])) == 1:
            others = np.unique(dataset.subjects[test][dataset.grades[test] != grades[0]])
            raise UsageError(
                f"Fold {number} would learn from grade {dataset.scale.label(int(grades[0]))} alone"
                + (f", once it holds out subject {others[0]}" if len(others) == 1 else "")
                + ". Add subjects of other grades, or split another way."
            )


def _fit_fold(
    dataset: Dataset, recipe: Recipe, numbered: tuple[int, Fold]
) -> tuple[Predictions, dict[str, float], Card]:
    number, (train, test) = numbered
    training = dataset.take(train)
    try:
        model = fit_model(training, recipe)
    except UsageError as error:
        raise UsageError(f"{recipe.label}, fold {number}: {error}") from error
    scores = Scorer(training.grades, model.predict(training), dataset.scale).values()
    return model.predict(dataset.take(test)), scores, model.card
