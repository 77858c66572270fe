"""Agreement between true and given grades.

Each metric takes confusion matrices, shaped (..., true, given) over the whole scale, so that one call scores
every bootstrap sample. Distances are in steps of the scale. A metric that is undefined is NaN.
"""

import numpy as np

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.scale import Scale


def confusions(true: Ints, given: Ints, scale: Scale) -> Floats:
    """A matrix for each recording, holding a single 1. Their sum is the confusion matrix."""
    on_scale = np.array(scale.grades)
    return ((true[:, None] == on_scale)[:, :, None] & (given[:, None] == on_scale)[:, None, :]).astype(float)


def accuracy(confusion: Floats) -> Floats:
    return _mean(_steps_apart(confusion) == 0, confusion)


def mean_absolute_error(confusion: Floats) -> Floats:
    return _mean(_steps_apart(confusion), confusion)


def balanced_accuracy(confusion: Floats) -> Floats:
    """The mean recall of the grades that occur."""
    recall = _ratio(confusion.diagonal(axis1=-2, axis2=-1), confusion.sum(axis=-1))
    return _ratio(np.nansum(recall, axis=-1), np.isfinite(recall).sum(axis=-1))


def quadratic_kappa(confusion: Floats) -> Floats:
    cost = _steps_apart(confusion) ** 2
    by_chance = confusion.sum(axis=-1, keepdims=True) * confusion.sum(axis=-2, keepdims=True)
    return 1 - _ratio(_mean(cost, confusion), _mean(cost, by_chance))


def _steps_apart(confusion: Floats) -> Floats:
    rank = np.arange(confusion.shape[-1], dtype=float)
    return np.abs(rank[:, None] - rank)


def _mean(cost: Floats, confusion: Floats) -> Floats:
    return _ratio((cost * confusion).sum(axis=(-2, -1)), confusion.sum(axis=(-2, -1)))


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 0, bottom, np.nan)
