"""Proportional odds: P(grade <= k) = sigmoid(threshold k - weights . z), as in R's `polr` and `clm`."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.core.errors import UsageError

MAX_NEWTON_STEPS = 30  # under ten reach the optimum, where there is one
SETTLED = 1e-7  # the largest change of a parameter in the last step
SLIGHT_PENALTY = 1e-6  # below it, repeated or constant measures can make the Hessian singular


@dataclass(frozen=True, eq=False)
class Odds:
    weights: Floats
    thresholds: Floats  # an unseen grade lies between two equal ones, or beyond an infinite one

    @classmethod
    def fit(cls, z: Floats, counts: Floats, penalty: float) -> Self:
        """`counts` is (recordings, grades), and the loss gains `penalty` times the weights' squared norm."""
        if z.shape[1] > len(z):  # the best weights lie in the span of the rows, so solve the smaller problem
            basis = np.linalg.qr(z.T)[0]
            within = cls.fit(z @ basis, counts, penalty)
            return cls(basis @ within.weights, within.thresholds)
        weights, thresholds = np.split(Likelihood(z, counts, penalty).maximise(), [z.shape[1]])
        return cls(weights, np.r_[-np.inf, thresholds, np.inf][counts.any(axis=0).cumsum()[:-1]])

    def probabilities(self, z: Floats) -> Floats:
        return np.diff(_sigmoid(self.thresholds - (z @ self.weights)[:, None]), prepend=0, append=1)


class Likelihood:
    """The loss as a function of the parameters: the weights, then the thresholds between the grades seen."""

    def __init__(self, z: Floats, counts: Floats, penalty: float) -> None:
        counts = counts[:, counts.any(axis=0)]
        rows, self.levels = np.nonzero(counts)
        self.z, self.counts, self.penalty = z[rows], counts[rows, self.levels], penalty
        self.measures, top = z.shape[1], counts.shape[1] - 1
        self.upper, self.lower = (np.eye(top + 1, top, k)[self.levels] for k in (0, -1))

    def surprise(self, parameters: Floats) -> float:
        """The negative log-likelihood."""
        a, b = self._bounds(parameters)
        if (a <= b).any():
            return np.inf
        # sigmoid(a) - sigmoid(b) = sigmoid(a) sigmoid(-b) (1 - exp(b - a)), which is exact in both tails.
        return float(self.counts @ (np.logaddexp(0, -a) + np.logaddexp(0, b) - np.log(-np.expm1(b - a))))

    def loss(self, parameters: Floats) -> float:
        return self.surprise(parameters) + self.penalty * float(np.square(parameters[: self.measures]).sum())

    def derivatives(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The gradient and Hessian of the loss."""
        a, b = self._bounds(parameters)
        z, counts, upper, lower, split = self.z, self.counts, self.upper, self.lower, self.measures
        above, below, push = _sigmoid(-a), _sigmoid(b), np.exp(b - a) / -np.expm1(b - a)
        bend_a, bend_b, gap = counts * above * (1 - above), counts * below * (1 - below), upper - lower
        gradient = np.concatenate(
            [
                (counts * (above - below)) @ z + 2 * self.penalty * parameters[:split],
                (counts * below) @ lower - (counts * above) @ upper - (counts * push) @ gap,
            ]
        )
        bends, bent_z = upper.T * bend_a + lower.T * bend_b, z * np.sqrt(bend_a + bend_b)[:, None]
        hessian = np.empty((len(parameters), len(parameters)))
        hessian[:split, :split] = bent_z.T @ bent_z + 2 * self.penalty * np.eye(split)
        hessian[split:, :split] = -bends @ z
        hessian[:split, split:] = hessian[split:, :split].T
        hessian[split:, split:] = np.diag(bends.sum(axis=1)) + (gap.T * (counts * push * (1 + push))) @ gap
        return gradient, hessian

    def maximise(self, start: Floats | None = None) -> Floats:
        """The best parameters. The loss is convex, so Newton steps, halved as needed, find them."""
        if start is None:
            at_most = np.bincount(self.levels, self.counts).cumsum()[:-1] / self.counts.sum()
            start = np.concatenate([np.zeros(self.measures), np.log(at_most / (1 - at_most))])
        parameters, loss = start, self.loss(start)
        for _ in range(MAX_NEWTON_STEPS):
            gradient, hessian = self.derivatives(parameters)
            if self.penalty < SLIGHT_PENALTY:
                step = np.linalg.lstsq(hessian, -gradient)[0]
            else:
                step = np.linalg.solve(hessian, -gradient)
            if np.abs(step).max(initial=0) < SETTLED:
                return parameters + step
            no_worse = loss * (1 + 1e-12)  # allows for rounding at the optimum
            while (loss := self.loss(parameters + step)) > no_worse:
                step /= 2
            parameters = parameters + step
        raise UsageError(
            "The measures separate the grades perfectly, in the cohort or in a fold of it, so no best fit "
            "exists. Raise the penalty, as in --method ordinal-logistic:penalty=1."
        )

    def _bounds(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The log odds of "at most this grade" and of "below this grade"."""
        edges = np.concatenate([[-np.inf], parameters[self.measures :], [np.inf]])
        shift = self.z @ parameters[: self.measures]
        return edges[self.levels + 1] - shift, edges[self.levels] - shift


def _sigmoid(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))
