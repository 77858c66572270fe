"""The method `ordinal-logistic`."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.errors import UsageError
from kinegrade.learn.method import Arrays, Method, Samples, packed, unpacked
from kinegrade.learn.odds import Odds
from kinegrade.learn.scaling import Scaling
from kinegrade.learn.stepwise import stepwise_path
from kinegrade.learn.targets import Weights, target_counts


@dataclass(eq=False)
class OrdinalLogistic(Method):
    """Proportional odds on clipped z-scores. An unseen grade gets probability 0."""

    name = "ordinal-logistic"
    needs = "measures"

    weights: Weights = "none"
    penalty: float = 2.5  # times the squared norm of the weights, added to the summed negative log-likelihood
    clip_percent: float = 1.0  # of the training values, at each end
    stepwise: bool = False
    terms: list[int] | None = None  # a number for each measure, shared by the columns of one factor

    def __post_init__(self) -> None:
        if self.clip_percent >= 50:
            raise UsageError("Clipping 50% at each end leaves nothing. Give a smaller clip_percent.")

    def fit(
        self,
        samples: Samples,
        grades: Ints,
        subjects: ArrayLike,
        ratings: Floats | None = None,
        sample_weight: Floats | None = None,
    ) -> Self:
        counts = target_counts(self.scale, grades, ratings, self.weights)
        if sample_weight is not None:
            if not (np.isfinite(sample_weight) & (sample_weight >= 0)).all():
                raise UsageError("A sample weight is negative or missing. Give weights of 0 or more.")
            counts *= sample_weight[:, None]
        self.scaling_ = Scaling.clipped(samples, self.clip_percent)
        z = self.scaling_(samples)
        kept = np.full(z.shape[1], True)
        if self.stepwise:
            terms = np.array(self.terms or range(len(kept)))
            kept = stepwise_path(z, counts, self.penalty, terms)[-1].kept[: len(kept)]
        odds, weights = Odds.fit(z[:, kept], counts, self.penalty), np.zeros(len(kept))
        weights[kept] = odds.weights
        self.odds_ = Odds(weights, odds.thresholds)
        return self

    def predict_proba(self, samples: Samples) -> Floats:
        return self.odds_.probabilities(self.scaling_(samples))

    def describe(self, names: list[str]) -> str:
        kept = ", ".join(name for name, weight in zip(names, self.odds_.weights, strict=True) if weight)
        selection = f" Stepwise selection by AIC kept {kept or 'no measure'}." * self.stepwise
        return f"Ordinal logistic regression with penalty {self.penalty:g}.{selection}"

    def to_arrays(self) -> Arrays:
        return packed(scaling=self.scaling_, odds=self.odds_)

    def from_arrays(self, arrays: Arrays) -> Self:
        self.scaling_, self.odds_ = Scaling(**unpacked(arrays, "scaling")), Odds(**unpacked(arrays, "odds"))
        return self
