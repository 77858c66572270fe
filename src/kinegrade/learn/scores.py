"""Severity scores: one number a recording, in steps of the scale, from its scaled measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.learn.odds import Odds
from kinegrade.learn.targets import mean_ranks

MARGIN_STEPS = 0.1  # errors within it cost the SVM nothing
PART_ROWS = 600  # an SVM's time grows with the square of its rows, so more rows get the mean of several
BLOCK_ROWS = 200  # bounds the memory that prediction takes


@dataclass(frozen=True, eq=False)
class Scores:
    """Several scores that share their work. Each is a linear part plus Gaussian bumps on training rows."""

    offsets: Floats  # (scores,)
    slopes: Floats  # (measures, scores)
    support: Floats  # (rows, measures)
    stretches: Floats  # (kernels, measures): a bump is exp(-|stretch (z - row)|^2)
    heights: Floats  # (kernels, rows, scores)

    def __call__(self, z: Floats) -> Floats:
        """(recordings, scores)"""
        scores = self.offsets + z @ self.slopes
        for stretch, heights in zip(self.stretches, self.heights, strict=True):
            support = self.support * stretch
            for start in range(0, len(z), BLOCK_ROWS):
                block = slice(start, start + BLOCK_ROWS)
                scores[block] += _bumps(z[block] * stretch, support) @ heights
        return scores

    def mixed(self, shares: Floats) -> Self:
        """Their weighted sum, as a single score."""
        offset, slopes, heights = (
            each @ shares[:, None] for each in (self.offsets, self.slopes, self.heights)
        )
        rows = heights.any(axis=(0, 2))
        return type(self)(offset, slopes, self.support[rows], self.stretches, heights[:, rows])


def ordinal_scores(z: Floats, counts: Floats, penalties: Sequence[float]) -> Scores:
    """Proportional odds, with the log odds turned into steps by the best straight line."""
    root, offsets, slopes = np.sqrt(counts.sum(axis=1)), [], []
    for penalty in penalties:
        weights = Odds.fit(z, counts, penalty).weights
        offset, gain = np.linalg.lstsq(np.c_[root, root * (z @ weights)], root * mean_ranks(counts))[0]
        offsets.append(offset)
        slopes.append(gain * weights)
    return Scores(np.array(offsets), np.transpose(slopes), z[:0], z[:0], np.zeros((0, 0, len(penalties))))


def svm_scores(
    z: Floats, counts: Floats, gammas: Sequence[float], costs: Sequence[float], focused: bool = False
) -> Scores:
    """Support vector regression for each gamma and cost. The kernel is exp(-gamma mean((a - b)^2)).

    A `focused` one first scales each measure by its correlation with the grade, since every useless measure
    blurs the distances.
    """
    from sklearn.svm import SVR  # slow to import, and not needed to predict

    ranks, weights = mean_ranks(counts), counts.sum(axis=1)
    relevance = np.abs(weights * (ranks - np.average(ranks, weights=weights)) @ z) * focused + 1e-9
    stretches = np.outer(np.sqrt(gammas), relevance / np.linalg.norm(relevance))
    offsets, heights = (
        np.zeros(len(gammas) * len(costs)),
        np.zeros((len(gammas), len(z), len(gammas) * len(costs))),
    )
    parts, by_grade = -(-len(z) // PART_ROWS), np.argsort(ranks, stable=True)
    for rows in (np.sort(by_grade[part::parts]) for part in range(parts)):
        for kernel, stretch in enumerate(stretches):
            bumps = _bumps(z[rows] * stretch, z[rows] * stretch)
            for score, cost in enumerate(costs, start=kernel * len(costs)):
                svr = SVR(kernel="precomputed", C=cost, epsilon=MARGIN_STEPS, tol=0.01)
                svr.fit(bumps, ranks[rows], weights[rows])
                offsets[score] += svr.intercept_[0] / parts
                heights[kernel, rows[svr.support_], score] = svr.dual_coef_[0] / parts
    return Scores(offsets, np.zeros((z.shape[1], len(offsets))), z, stretches, heights)


def _bumps(a: Floats, b: Floats) -> Floats:
    """exp(-squared distance) between each row of one and each of the other."""
    exponents = 2 * a @ b.T
    exponents -= np.square(a).sum(axis=1)[:, None]
    exponents -= np.square(b).sum(axis=1)
    return np.exp(exponents, out=exponents)
