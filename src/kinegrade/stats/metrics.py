"""Agreement between true and given grades.

Each metric takes confusion matrices, shaped (..., true, given) over the whole scale, so that one call scores
every bootstrap sample. Distances are in steps of the scale. A metric that is undefined is NaN.
"""

import numpy as np
from numpy.typing import ArrayLike

from kinegrade.core.arrays import Bools, Floats, Ints
from kinegrade.core.scale import Scale


def one_hot(grades: Ints | Floats, scale: Scale) -> Floats:
    """A last axis over the scale, with a 1 at each grade. NaN, for no grade, gives only zeros."""
    return (grades[..., None] == np.array(scale.grades)).astype(float)


def confusions(true: Ints, given: Ints, scale: Scale) -> Floats:
    """A matrix for each recording, holding a single 1. Their sum is the confusion matrix."""
    return one_hot(true, scale)[:, :, None] * one_hot(given, scale)[:, None, :]


def confusion_matrix(true: Ints | Floats, given: Ints | Floats, scale: Scale) -> Floats:
    """Counts the recordings that have both grades."""
    return one_hot(true, scale).T @ one_hot(given, scale)


def accuracy(confusion: Floats) -> Floats:
    return _mean(_steps_apart(confusion) == 0, confusion)


def within_one(confusion: Floats) -> Floats:
    return _mean(_steps_apart(confusion) <= 1, confusion)


def mean_absolute_error(confusion: Floats) -> Floats:
    return _mean(_steps_apart(confusion), confusion)


def kappa(confusion: Floats) -> Floats:
    """Cohen's, unweighted."""
    return _weighted_kappa(_steps_apart(confusion) > 0, confusion)


def linear_kappa(confusion: Floats) -> Floats:
    return _weighted_kappa(_steps_apart(confusion), confusion)


def quadratic_kappa(confusion: Floats) -> Floats:
    return _weighted_kappa(_steps_apart(confusion) ** 2, confusion)


def recall(confusion: Floats) -> Floats:
    """For each grade; NaN for one that is never true."""
    return ratio(_hits(confusion), confusion.sum(axis=-1))


def precision(confusion: Floats) -> Floats:
    """For each grade; NaN for one that is never given."""
    return ratio(_hits(confusion), confusion.sum(axis=-2))


def f1(confusion: Floats) -> Floats:
    """For each grade; NaN for one that is neither true nor given."""
    return ratio(2 * _hits(confusion), confusion.sum(axis=-1) + confusion.sum(axis=-2))


def balanced_accuracy(confusion: Floats) -> Floats:
    """The mean recall of the grades that are true of some recording."""
    return mean_of_defined(recall(confusion))


def macro_f1(confusion: Floats) -> Floats:
    """The mean over the grades that are true or given at least once, as in scikit-learn."""
    return mean_of_defined(f1(confusion))


def macro_precision(confusion: Floats) -> Floats:
    """Over the same grades as `macro_f1`. A true grade that is never given counts as 0."""
    return ratio(np.nansum(precision(confusion), axis=-1), np.isfinite(f1(confusion)).sum(axis=-1))


def mean_of_defined(values: Floats) -> Floats:
    """Along the last axis."""
    return ratio(np.nansum(values, axis=-1), np.isfinite(values).sum(axis=-1))


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    return np.asarray(top) / np.where(np.asarray(bottom) > 0, bottom, np.nan)


def _weighted_kappa(cost: Floats | Bools, confusion: Floats) -> Floats:
    by_chance = confusion.sum(axis=-1, keepdims=True) * confusion.sum(axis=-2, keepdims=True)
    return 1 - ratio(_mean(cost, confusion), _mean(cost, by_chance))


def _hits(confusion: Floats) -> Floats:
    return confusion.diagonal(axis1=-2, axis2=-1)


def _steps_apart(confusion: Floats) -> Floats:
    rank = np.arange(confusion.shape[-1], dtype=float)
    return np.abs(rank[:, None] - rank)


def _mean(cost: Floats | Bools, confusion: Floats) -> Floats:
    return ratio((cost * confusion).sum(axis=(-2, -1)), confusion.sum(axis=(-2, -1)))
