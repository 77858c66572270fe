"""The method `auto`: the simplest quick method, unless another is clearly better on held-out subjects."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from kinegrade.core.arrays import Floats, Ints
from kinegrade.learn.method import Arrays, Method, Samples
from kinegrade.learn.ordinal_logistic import OrdinalLogistic
from kinegrade.learn.targets import Weights, target_counts
from kinegrade.learn.tuned import Blend

CANDIDATES = (OrdinalLogistic, Blend)  # simplest first; a blend holds the SVMs and the other penalties


@dataclass(eq=False)
class Auto(Method):
    name = "auto"
    needs = "measures"

    weights: Weights = "none"

    def fit(self, samples: Samples, grades: Ints, subjects: ArrayLike, ratings: Floats | None = None) -> Self:
        self.fit_held_out(samples, grades, subjects, ratings)
        return self

    def fit_held_out(
        self, samples: Samples, grades: Ints, subjects: ArrayLike, ratings: Floats | None = None
    ) -> Floats:
        methods, subjects = self._candidates(), np.asarray(subjects)
        held_out = np.array([each.fit_held_out(samples, grades, subjects, ratings) for each in methods])
        losses = _ranked_losses(held_out, target_counts(self.scale, grades, ratings, self.weights))
        self.place_ = _pick(losses, subjects)
        self.picked_ = methods[self.place_]
        probabilities = np.empty(held_out.shape[1:])
        for train, test in self.inner_folds(subjects, grades):  # a fold has no say in its own pick
            probabilities[test] = held_out[_pick(losses[:, train], subjects[train]), test]
        return probabilities

    def predict_proba(self, samples: Samples) -> Floats:
        return self.picked_.predict_proba(samples)

    def describe(self, names: list[str]) -> str:
        return f"Inner cross-validation picked {self.picked_.name}. {self.picked_.describe(names)}"

    def to_arrays(self) -> Arrays:
        return {"picked": np.array(self.place_), **self.picked_.to_arrays()}

    def from_arrays(self, arrays: Arrays) -> Self:
        self.place_ = int(arrays["picked"])
        self.picked_ = self._candidates()[self.place_].from_arrays(arrays)
        return self

    def _candidates(self) -> list[Method]:
        return [method(self.scale, self.seed, self.weights) for method in CANDIDATES]


def _ranked_losses(probabilities: Floats, counts: Floats) -> Floats:
    """The ranked probability score against weighted or soft targets, up to a constant for each recording."""
    weights = counts.sum(axis=1)
    return weights * np.square((probabilities - counts / weights[:, None]).cumsum(axis=-1)).sum(axis=-1)


def _pick(losses: Floats, subjects: ArrayLike) -> int:
    """The first method within one standard error of the best. In a small cohort, most leads are luck."""
    subject = np.unique(np.asarray(subjects), return_inverse=True)[1]
    by_subject = np.array([np.bincount(subject, each) for each in losses])
    behind = by_subject - by_subject[by_subject.sum(axis=1).argmin()]
    return int((behind.mean(axis=1) <= behind.std(axis=1) / np.sqrt(behind.shape[1])).argmax())
