"""From a dataset and a recipe to a model."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd

from kinegrade.core.arrays import Bools, Floats, Ints
from kinegrade.core.dataset import Dataset, Input
from kinegrade.core.errors import UsageError
from kinegrade.learn.decisions import RANGE_MISS_PERCENT, RULES, Decision
from kinegrade.learn.inputs import Extent, listed, transformed
from kinegrade.learn.model import Card, Model
from kinegrade.learn.recipe import Recipe
from kinegrade.learn.registry import METHODS

__all__ = ["Recipe", "fit_model"]

MIN_SUBJECTS = 3
FEW_SUBJECTS = 5  # in a grade
MIN_SHARE, ENOUGH_RECORDINGS = 0.1, 30  # either makes a measure, view or source part of the training data


def fit_model(dataset: Dataset, recipe: Recipe) -> Model:
    """Impute, scale, tune, fit and calibrate, on this dataset alone. The card gets no validation figures."""
    _check(dataset, recipe)
    values = np.where(np.isfinite(dataset.values), dataset.values, np.nan)
    usable = _is_usable(values)
    if not (columns := np.flatnonzero(usable).tolist()):
        raise UsageError("Every predictor is constant or nearly empty, so nothing can be learned. Add one.")
    unused = [each.name for each in compress(dataset.inputs, ~usable)]
    inputs, values = tuple(dataset.inputs[column] for column in columns), values[:, columns]
    method = METHODS[recipe.method](dataset.scale, recipe.seed, **recipe.settings)
    if "terms" in method.get_params():
        method.set_params(terms=_terms(inputs))
    ratings = dataset.ratings if recipe.targets == "soft" else None
    held_out = method.fit_held_out(transformed(inputs, values), dataset.grades, dataset.subjects, ratings)
    return Model(
        f"{dataset.exam or 'features'}-{recipe.method}",
        dataset.exam,
        _usual(dataset, "view"),
        _usual(dataset, "source"),
        inputs,
        _card(dataset, recipe, method.describe([each.name for each in inputs]), unused),
        method,
        Decision.fit(recipe.decide, held_out, dataset.grades, dataset.scale),
        Extent.of(inputs, values, lambda rows: method.predict_proba(transformed(inputs, rows))),
    )


def _check(dataset: Dataset, recipe: Recipe) -> None:
    if (subjects := len(set(dataset.subjects))) < MIN_SUBJECTS:
        raise UsageError(
            f"Training takes at least {MIN_SUBJECTS} subjects besides any held out for testing, and has "
            f"{subjects}. Add subjects."
        )
    if len(set(dataset.grades)) < 2:
        raise UsageError(
            f"Every training recording has grade {dataset.scale.label(dataset.grades[0])}, and learning "
            "takes at least two different grades. Add subjects of another grade."
        )
    recipe.check_ratings(dataset.ratings is not None)


def _is_enough(count: Ints, recordings: int) -> Bools:
    return count >= min(MIN_SHARE * recordings, ENOUGH_RECORDINGS)


def _is_usable(values: Floats) -> Bools:
    varies = np.fmin.reduce(values) < np.fmax.reduce(values)
    return varies & _is_enough(np.isfinite(values).sum(axis=0), len(values))


def _terms(inputs: Sequence[Input]) -> list[int]:
    """The columns `site=b` and `site=c` are one factor."""
    return pd.factorize(pd.Series([each.name.partition("=")[0] for each in inputs]))[0].tolist()


def _usual(dataset: Dataset, column: str) -> tuple[str, ...]:
    """One stray frontal walk does not make a model for frontal walks."""
    if not dataset.exam:
        return ()
    counts = dataset.cohort[column].value_counts().drop("", errors="ignore")
    return tuple(sorted(counts.index[_is_enough(counts.to_numpy(), len(dataset.grades))]))


def _card(dataset: Dataset, recipe: Recipe, method: str, unused: list[str]) -> Card:
    scale, grades, subjects = dataset.scale, dataset.grades, dataset.subjects
    counts = ", ".join(str(np.count_nonzero(grades == grade)) for grade in scale.grades)
    origin = [*_usual(dataset, "source"), *(f"{view} view" for view in _usual(dataset, "view"))]
    population = (
        f"{len(grades)} recordings of {len(set(subjects))} subjects "
        f"({', '.join(origin) or 'a features table'}). Grades {', '.join(scale.labels)} number {counts}."
    )
    how = [
        method,
        *["It learned from every rater's grade."] * (recipe.targets == "soft"),
        *["Every grade had the same total weight."] * (recipe.settings.get("weights") == "balanced"),
        RULES[recipe.decide],
        f"The range is calibrated on held-out subjects to hold the raters' grade {100 - RANGE_MISS_PERCENT}% "
        "of the time, over all grades together.",
    ]
    limits = ["The figures and the range hold only for people, cameras and raters like those in training."]
    for grade, label in zip(scale.grades, scale.labels, strict=True):
        if not (seen := len(set(subjects[grades == grade]))):
            limits.append(f"No training recording has grade {label}, so the model cannot recognise it.")
        elif seen < FEW_SUBJECTS:
            limits.append(f"Grade {label} was learned from only {seen} subject{'s' * (seen > 1)}.")
    if unused:
        limits.append(f"Left out as constant or nearly empty in training: {listed(unused)}.")
    if refused := len(dataset.refused):
        limits.append(f"Recordings that could not be measured, and that no figure counts: {refused}.")
    title = f"{(dataset.exam or 'features').capitalize()} model, by {recipe.label}"
    return Card(
        title, True, " ".join([population, *dataset.notes]), {}, " ".join(how), tuple(limits), refused
    )
