"""Severity scores: one number a recording, in steps of the scale, from its scaled measures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.learn.odds import Odds
from kinegrade.learn.targets import mean_ranks

MARGIN_STEPS = 0.1  # errors within it cost the SVM nothing
BLOCK_ROWS = 1000  # bounds the memory that prediction takes


@dataclass(frozen=True, eq=False)
class Score:
    """A linear part plus Gaussian bumps on support vectors. Either may be empty."""

    offset: Floats
    weights: Floats  # (measures,)
    support: Floats  # (vectors, measures)
    heights: Floats  # (vectors,)
    gammas: Floats  # (vectors,)

    def __call__(self, z: Floats) -> Floats:
        blocks = np.array_split(z, len(z) // BLOCK_ROWS + 1)
        bumps = [np.exp(-self.gammas * _distances(block, self.support)) @ self.heights for block in blocks]
        return self.offset + z @ self.weights + np.concatenate(bumps)

    @classmethod
    def mean(cls, scores: Sequence[Self]) -> Self:
        return cls(
            np.mean([each.offset for each in scores]),
            np.mean([each.weights for each in scores], axis=0),
            np.concatenate([each.support for each in scores]),
            np.concatenate([each.heights for each in scores]) / len(scores),
            np.concatenate([each.gammas for each in scores]),
        )


def ordinal_scores(z: Floats, counts: Floats, penalties: Sequence[float]) -> Iterator[Score]:
    """Proportional odds, with the log odds turned into steps by the best straight line."""
    root = np.sqrt(counts.sum(axis=1))
    for penalty in penalties:
        weights = Odds.fit(z, counts, penalty).weights
        line = np.linalg.lstsq(np.c_[root, root * (z @ weights)], root * mean_ranks(counts))[0]
        yield Score(line[0], line[1] * weights, z[:0], np.empty(0), np.empty(0))


def svm_scores(z: Floats, counts: Floats, settings: Sequence[tuple[float, float]]) -> Iterator[Score]:
    """Support vector regression for each cost and gamma. The kernel is exp(-gamma mean((a - b)^2))."""
    from sklearn.svm import SVR  # slow to import, and not needed to predict

    distances = _distances(z, z)
    for cost, gamma in settings:
        svr = SVR(kernel="precomputed", C=cost, epsilon=MARGIN_STEPS, tol=0.01)
        svr.fit(np.exp(-gamma * distances), mean_ranks(counts), counts.sum(axis=1))
        support = z[svr.support_]
        yield Score(
            svr.intercept_[0], np.zeros(z.shape[1]), support, svr.dual_coef_[0], np.full(len(support), gamma)
        )


def _distances(a: Floats, b: Floats) -> Floats:
    """The mean squared difference between each row of one and each of the other."""
    return (np.square(a).sum(axis=1)[:, None] + np.square(b).sum(axis=1) - 2 * a @ b.T) / a.shape[1]
