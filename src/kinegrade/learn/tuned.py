"""The methods `svm` and `auto`: a score tuned on held-out subjects, and a link from it to probabilities."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.errors import UsageError
from kinegrade.learn.method import INNER_FOLDS, Arrays, Method, Samples, packed, unpacked
from kinegrade.learn.odds import Odds
from kinegrade.learn.scaling import Scaling
from kinegrade.learn.scores import Score, ordinal_scores, svm_scores
from kinegrade.learn.targets import Weights, mean_ranks, target_counts
from kinegrade.stats.splits import subject_folds

PENALTIES = (0.5, 2.5, 12.5, 62.5, 312.5)
COSTS, GAMMAS = (1.0, 3.0), (0.1, 0.5)
LINK_PENALTY = 0.01  # keeps the link finite where the scores separate the grades


class Family(NamedTuple):
    """One kind of score, and the settings to choose from."""

    fit: Callable[[Floats, Floats, Sequence[Any]], Iterator[Score]]
    settings: Sequence[Any]
    wording: Callable[[Any], str]


@dataclass(eq=False)
class Tuned(Method):
    """The link is fitted to held-out scores, which undoes both shrinkage and overfitting."""

    needs = "measures"

    weights: Weights = "none"

    @abstractmethod
    def families(self) -> list[Family]: ...

    def fit(self, samples: Samples, grades: Ints, subjects: ArrayLike, ratings: Floats | None = None) -> Self:
        self.fit_held_out(samples, grades, subjects, ratings)
        return self

    def fit_held_out(
        self, samples: Samples, grades: Ints, subjects: ArrayLike, ratings: Floats | None = None
    ) -> Floats:
        """One round of inner folds serves for the choice, the link and the held-out probabilities."""
        families, counts = self.families(), target_counts(self.scale, grades, ratings, self.weights)
        folds = subject_folds(subjects, grades, INNER_FOLDS, self.seed)
        scores = [np.empty((len(family.settings), len(grades))) for family in families]
        for train, test in folds:
            z = Scaling.ranked(samples[train])(samples)
            for family, held_out in zip(families, scores, strict=True):
                held_out[:, test] = [
                    fit(z[test]) for fit in family.fit(z[train], counts[train], family.settings)
                ]

        def linked(rows: Ints) -> tuple[list[int], Floats, Odds]:
            """The setting chosen in each family, everyone's scores, and the link, from these rows' grades."""
            chosen = [int(_errors(each[:, rows], counts[rows]).argmin()) for each in scores]
            score = np.mean([each[pick] for each, pick in zip(scores, chosen, strict=True)], axis=0)
            return chosen, score[:, None], _link(score[rows], counts[rows])

        probabilities = np.empty(counts.shape)
        for train, test in folds:  # a fold has no say in the choice or the link that it is scored by
            _, score, link = linked(train)
            probabilities[test] = link.probabilities(score[test])

        self.chosen_, _, self.link_ = linked(np.arange(len(grades)))
        self.scaling_ = Scaling.ranked(samples)
        z = self.scaling_(samples)
        self.score_ = Score.mean(
            [next(family.fit(z, counts, [setting])) for family, setting in self._choice()]
        )
        return probabilities

    def predict_proba(self, samples: Samples) -> Floats:
        return self.link_.probabilities(self.score_(self.scaling_(samples))[:, None])

    def describe(self, names: list[str]) -> str:
        parts = [family.wording(setting) for family, setting in self._choice()]
        what = parts[0].capitalize() if len(parts) == 1 else f"The mean of {' and '.join(parts)}"
        return f"{what}, tuned and turned into probabilities on held-out subjects."

    def to_arrays(self) -> Arrays:
        return {
            **packed(scaling=self.scaling_, score=self.score_, link=self.link_),
            "chosen": np.array(self.chosen_),
        }

    def from_arrays(self, arrays: Arrays) -> Self:
        self.scaling_, self.score_ = (
            Scaling(**unpacked(arrays, "scaling")),
            Score(**unpacked(arrays, "score")),
        )
        self.link_, self.chosen_ = Odds(**unpacked(arrays, "link")), arrays["chosen"].tolist()
        return self

    def _choice(self) -> list[tuple[Family, Any]]:
        return [
            (family, family.settings[pick])
            for family, pick in zip(self.families(), self.chosen_, strict=True)
        ]


@dataclass(eq=False)
class Svm(Tuned):
    """Support vector regression with a Gaussian kernel. A setting that is not given is tuned."""

    name = "svm"

    cost: float | None = None
    gamma: float | None = None

    def __post_init__(self) -> None:
        if 0 in (self.cost, self.gamma):
            raise UsageError("An SVM's cost and gamma must be above 0. Raise the setting, or leave it out.")

    def families(self) -> list[Family]:
        settings = product([self.cost] if self.cost else COSTS, [self.gamma] if self.gamma else GAMMAS)
        wording = "a support vector machine with cost {0[0]:g} and gamma {0[1]:g}".format
        return [Family(svm_scores, list(settings), wording)]


@dataclass(eq=False)
class Auto(Tuned):
    name = "auto"

    def families(self) -> list[Family]:
        wording = "ordinal logistic regression with penalty {:g}".format
        return [Family(ordinal_scores, PENALTIES, wording), *Svm(self.scale).families()]


def _errors(scores: Floats, counts: Floats) -> Floats:
    """Each candidate's squared error after the best rising line, which the link will supply."""
    shares = counts.sum(axis=1) / counts.sum()
    scores, ranks = (each - (each @ shares)[..., None] for each in (scores, mean_ranks(counts)))
    slopes = ((scores * ranks) @ shares).clip(0) / (scores**2 @ shares).clip(1e-12)
    return (slopes[:, None] * scores - ranks) ** 2 @ shares


def _link(scores: Floats, counts: Floats) -> Odds:
    link = Odds.fit(scores[:, None], counts, LINK_PENALTY)
    # Held-out scores of useless measures run against the grades. A new recording's would not.
    return link if link.weights[0] > 0 else Odds.fit(np.zeros((len(scores), 1)), counts, LINK_PENALTY)
