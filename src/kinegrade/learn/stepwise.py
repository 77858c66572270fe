"""Stepwise selection by AIC in both directions, from the empty model, as R's `stepAIC` does it."""

from typing import NamedTuple

import numpy as np

from kinegrade.core.arrays import Bools, Floats, Ints
from kinegrade.learn.odds import Likelihood

SHORTLIST = 12  # moves fitted in full at each step: the most promising, if there are more terms
LEAST_GAIN = 1e-7


class Step(NamedTuple):
    aic: float
    kept: Bools  # for each parameter: the measures' weights, then the thresholds
    parameters: Floats  # 0 where not kept


def stepwise_path(z: Floats, counts: Floats, penalty: float, terms: Ints) -> list[Step]:
    """Every model on the way. Columns with the same number in `terms` enter and leave together."""
    whole, measures = Likelihood(z, counts, penalty), z.shape[1]
    thresholds = np.count_nonzero(counts.any(axis=0)) - 1
    moves = np.unique(terms)[:, None] == np.r_[terms, np.full(thresholds, -1)]
    # A factor with a column for every level has one degree of freedom fewer than columns.
    freedom = np.array([np.linalg.matrix_rank(z[:, move[:measures]], rtol=1e-9) for move in moves])
    costs = 2 * freedom / moves.sum(axis=1) @ moves + 2 * ~moves.any(axis=0)

    def fitted(kept: Bools, start: Floats | None) -> Step:
        likelihood, parameters = Likelihood(z[:, kept[:measures]], counts, penalty), np.zeros(len(kept))
        parameters[kept] = likelihood.maximise(None if start is None else start[kept])
        return Step(2 * likelihood.surprise(parameters[kept]) + costs @ kept, kept, parameters)

    path = [fitted(np.arange(measures + thresholds) >= measures, None)]
    while True:
        here = path[-1]
        neighbours = here.kept ^ moves
        if len(neighbours) > SHORTLIST:
            rough = _rough_deviances(whole, here, neighbours) + neighbours @ costs
            neighbours = neighbours[np.argsort(rough, stable=True)[:SHORTLIST]]
        # The current fit is a good start for an addition, but not without a term that it leans on.
        steps = (
            fitted(kept, here.parameters if kept.sum() > here.kept.sum() else None) for kept in neighbours
        )
        best = min(steps, key=lambda step: round(step.aic, 7))  # of two equal measures, the first
        if best.aic > here.aic - LEAST_GAIN:
            return path
        path.append(best)


def _rough_deviances(whole: Likelihood, here: Step, neighbours: Bools) -> list[Floats]:
    """Up to a constant, by the loss's quadratic approximation: score tests to add, Wald tests to remove."""
    gradient, hessian = whole.derivatives(here.parameters)
    pull = hessian @ here.parameters - gradient
    hessian += 1e-9 * np.eye(len(pull))  # for constant and repeated measures
    return [
        -pull[kept] @ np.linalg.solve(hessian[kept[:, None], kept], pull[kept])
        for kept in map(np.flatnonzero, neighbours)
    ]
