"""Splits that keep each subject on one side."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from kinegrade.core.arrays import Ints
from kinegrade.core.errors import UsageError

Fold = tuple[Ints, Ints]  # training rows, test rows


def checked(folds: Iterable[Fold], subjects: ArrayLike) -> list[Fold]:
    """The folds, if no subject is on both sides of any. Every split, inner or outer, passes through here."""
    names, subject = np.unique(np.asarray(subjects), return_inverse=True)
    folds = list(folds)
    for number, (train, test) in enumerate(folds, start=1):
        shared = subject[test][np.isin(subject[test], subject[train])]
        if len(shared):
            raise UsageError(
                f"Subject {names[shared[0]]} is in both the training and the test part of fold {number}, "
                "so the score would reward recognising people. Split by subject."
            )
    return folds


def subject_folds(subjects: ArrayLike, grades: Ints, folds: int = 10, seed: int = 0) -> list[Fold]:
    """Training and test rows for each fold, with a like mix of grades in each.

    With no more subjects than folds, each subject is a fold.
    """
    names, subject = np.unique(np.asarray(subjects), return_inverse=True)
    folds = min(folds, len(names))
    if folds < 2:
        raise UsageError("Holding subjects out takes at least two subjects and two folds. Add subjects.")
    mean_grade = np.bincount(subject, grades) / np.bincount(subject)
    mildest_first = np.lexsort((np.random.default_rng(seed).random(len(names)), mean_grade))
    fold_of_row = (np.argsort(mildest_first) % folds)[subject]  # dealt out like cards
    tested = (fold_of_row == fold for fold in range(folds))
    return checked(((np.flatnonzero(~test), np.flatnonzero(test)) for test in tested), subjects)


def site_folds(subjects: ArrayLike, sites: ArrayLike) -> list[Fold]:
    """A fold for each site, by name. Training leaves out everyone seen there, at whichever site."""
    subject, sites = np.unique(np.asarray(subjects), return_inverse=True)[1], np.asarray(sites)
    if len(names := np.unique(sites)) < 2:
        raise UsageError("Leaving one site out takes at least two sites. Split by subject instead.")
    folds = []
    for name in names:
        test = np.flatnonzero(sites == name)
        train = np.flatnonzero(~np.isin(subject, subject[test]))
        if not len(train):
            raise UsageError(
                f"Every subject was seen at the site {name}, so leaving it out leaves nobody to learn from. "
                "Split by subject instead."
            )
        folds.append((train, test))
    return checked(folds, subjects)
