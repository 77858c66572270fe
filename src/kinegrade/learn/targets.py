"""What a method aims at: the weight that each recording puts on each grade."""

from typing import Literal

import numpy as np

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.errors import UsageError
from kinegrade.core.scale import Scale

Weights = Literal["none", "balanced"]


def target_counts(scale: Scale, grades: Ints, ratings: Floats | None, weights: Weights) -> Floats:
    """(recordings, grades), summing to the number of recordings, as AIC and penalties assume.

    A recording's weight goes to its grade or, where it has ratings, in equal parts to each rater's.
    Balancing then gives every grade that occurs the same total.
    """
    on_scale = np.array(scale.grades)
    if len(stray := np.setdiff1d(grades, on_scale)):
        raise UsageError(f"Grade {stray[0]} is not on the scale {scale.name}. Correct it.")
    counts = (grades[:, None] == on_scale).astype(float)
    if ratings is not None:
        votes = (ratings[:, :, None] == on_scale).sum(axis=1)
        rated = votes.any(axis=1)
        counts[rated] = votes[rated] / votes[rated].sum(axis=1, keepdims=True)
    if weights == "balanced":
        totals = counts.sum(axis=0)
        counts *= len(counts) / np.count_nonzero(totals) / np.where(totals > 0, totals, 1)
    return counts


def mean_ranks(counts: Floats) -> Floats:
    """Each row's mean position on the scale. For probabilities, it is the expected grade in steps."""
    return counts @ np.arange(counts.shape[1]) / counts.sum(axis=1)
