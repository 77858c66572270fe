"""Splits that keep each subject on one side."""

import numpy as np
from numpy.typing import ArrayLike

from kinegrade.core.arrays import Ints
from kinegrade.core.errors import UsageError


def subject_folds(
    subjects: ArrayLike, grades: Ints, folds: int = 10, seed: int = 0
) -> list[tuple[Ints, Ints]]:
    """Training and test rows for each fold, with a like mix of grades in each.

    With fewer subjects than folds, each subject is a fold.
    """
    names, subject = np.unique(np.asarray(subjects), return_inverse=True)
    folds = min(folds, len(names))
    if folds < 2:
        raise UsageError("Holding subjects out takes at least two subjects and two folds. Add subjects.")
    mean_grade = np.bincount(subject, grades) / np.bincount(subject)
    mildest_first = np.lexsort((np.random.default_rng(seed).random(len(names)), mean_grade))
    fold_of_row = (np.argsort(mildest_first) % folds)[subject]  # dealt out like cards
    return [
        (np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)) for fold in range(folds)
    ]
