"""Proportional odds: P(grade <= k) = sigmoid(threshold k - weights . z), as in R's `polr` and `clm`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.errors import UsageError
from kinegrade.learn.method import Method, Samples

LEARNED = ("low", "high", "mean", "sd", "weights", "thresholds")
MAX_NEWTON_STEPS = 30  # about ten reach the optimum, where there is one
SETTLED = 1e-8  # the largest change of a parameter in the last step


@dataclass(eq=False)
class OrdinalLogistic(Method):
    """Clips and z-scores each measure, then fits by Newton's method. An unseen grade gets probability 0."""

    name = "ordinal-logistic"
    needs = "measures"

    penalty: float = 2.5  # times the squared norm of the weights, added to the summed negative log-likelihood
    clip_percent: float = 1.0  # of the training values, at each end

    def fit(
        self,
        samples: Samples,
        grades: Ints,
        subjects: ArrayLike,
        ratings: Floats | None = None,
        sample_weight: Floats | None = None,
    ) -> Self:
        counts = np.ones(len(grades)) if sample_weight is None else sample_weight
        if not (np.isfinite(counts) & (counts >= 0)).all():
            raise UsageError("A sample weight is negative or missing. Give weights of 0 or more.")
        samples, grades, counts = samples[counts > 0], grades[counts > 0], counts[counts > 0]
        if not np.isfinite(samples).all():
            raise UsageError("A measure is missing or infinite. Leave out that recording or that measure.")
        if stray := set(grades.tolist()) - set(self.scale.grades):
            raise UsageError(f"Grade {min(stray)} is not on the scale {self.scale.name}. Correct it.")
        seen = np.isin(self.scale.grades, grades)
        if seen.sum() < 2:
            raise UsageError("Training takes at least two different grades. Add recordings of another grade.")

        self.low_, self.high_ = np.percentile(samples, [self.clip_percent, 100 - self.clip_percent], axis=0)
        clipped = samples.clip(self.low_, self.high_)
        self.mean_ = clipped.mean(axis=0)
        self.sd_ = np.where(self.high_ > self.low_, clipped.std(axis=0), 1.0)
        levels = (grades[:, None] == np.array(self.scale.grades)[seen]).argmax(axis=1)
        self.weights_, thresholds = _maximise_likelihood(self._z(samples), levels, counts, self.penalty)
        # An unseen grade lies between two equal thresholds, or beyond an infinite one.
        self.thresholds_ = np.r_[-np.inf, thresholds, np.inf][seen.cumsum()[:-1]]
        return self

    def predict_proba(self, samples: Samples) -> Floats:
        at_most = _sigmoid(self.thresholds_ - self.explain(samples).sum(axis=1, keepdims=True))
        return np.diff(at_most, prepend=0, append=1)

    def explain(self, samples: Samples) -> Floats:
        """Each measure's share of the log odds of a worse grade, against the average training recording."""
        return self._z(samples) * self.weights_

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {name: getattr(self, f"{name}_") for name in LEARNED}

    def from_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        for name in LEARNED:
            setattr(self, f"{name}_", arrays[name])
        return self

    def _z(self, samples: Samples) -> Floats:
        return (samples.clip(self.low_, self.high_) - self.mean_) / self.sd_


def _sigmoid(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


def _maximise_likelihood(z: Floats, levels: Ints, counts: Floats, penalty: float) -> tuple[Floats, Floats]:
    """The weights and thresholds. The loss is convex, so Newton steps, halved as needed, find them."""
    measures, top = z.shape[1], levels.max()
    # The log odds of "at most this level" and of "below this level" are linear in the parameters.
    upper = np.c_[-z, np.eye(top + 1, top)[levels]]
    lower = np.c_[-z, np.eye(top + 1, top, k=-1)[levels]]
    ridge = np.r_[np.full(measures, 2 * penalty), np.zeros(top)]

    def bounds(parameters: Floats) -> tuple[Floats, Floats]:
        return (
            np.where(levels == top, np.inf, upper @ parameters),
            np.where(levels == 0, -np.inf, lower @ parameters),
        )

    def loss(parameters: Floats) -> float:
        a, b = bounds(parameters)
        if (a <= b).any():
            return np.inf
        # sigmoid(a) - sigmoid(b) = sigmoid(a) sigmoid(-b) (1 - exp(b - a)), which is exact in both tails.
        surprise = np.logaddexp(0, -a) + np.logaddexp(0, b) - np.log(-np.expm1(b - a))
        return float(counts @ surprise + ridge @ parameters**2 / 2)

    def newton_step(parameters: Floats) -> Floats:
        a, b = bounds(parameters)
        gap, push = upper - lower, np.exp(b - a) / -np.expm1(b - a)
        gradient = (counts * _sigmoid(b)) @ lower - (counts * _sigmoid(-a)) @ upper - (counts * push) @ gap
        curvatures = (_sigmoid(a) * _sigmoid(-a), _sigmoid(b) * _sigmoid(-b), push * (1 + push))
        hessian = np.diag(ridge)
        for rows, curvature in zip((upper, lower, gap), curvatures, strict=True):
            hessian += (rows.T * (counts * curvature)) @ rows
        # Least squares, because constant or repeated measures make the Hessian singular without a penalty.
        return np.linalg.lstsq(hessian, -gradient - ridge * parameters)[0]

    share_at_most = np.bincount(levels, counts).cumsum()[:-1] / counts.sum()
    parameters = np.r_[np.zeros(measures), np.log(share_at_most / (1 - share_at_most))]
    for _ in range(MAX_NEWTON_STEPS):
        step = newton_step(parameters)
        if np.abs(step).max() < SETTLED:
            return parameters[:measures], parameters[measures:]
        no_worse = loss(parameters) * (1 + 1e-12)  # allows for rounding at the optimum
        while loss(parameters + step) > no_worse:
            step /= 2
        parameters += step
    raise UsageError("The measures separate the grades perfectly, so no best fit exists. Raise the penalty.")
