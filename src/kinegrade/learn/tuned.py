"""The methods `svm` and `blend`: a score tuned on held-out subjects, and a link from it to probabilities."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.errors import UsageError
from kinegrade.learn.method import Arrays, Method, Samples, packed, unpacked
from kinegrade.learn.odds import Odds
from kinegrade.learn.scaling import Scaling
from kinegrade.learn.scores import Scores, ordinal_scores, svm_scores
from kinegrade.learn.targets import Weights, mean_ranks, target_counts

PENALTIES = (0.5, 2.5, 12.5, 62.5, 312.5)
GAMMAS, COSTS = (0.1, 0.5), (1.0, 3.0)
# A setting's share is its likelihood to this power. Taking the best alone would follow the folds' noise.
TEMPERING = 0.25
OUTCLASSED = 2.0  # a family with this many times the best one's error is dropped
LINK_PENALTY = 0.01  # keeps the link finite where the scores separate the grades


class Family(NamedTuple):
    """One kind of score."""

    title: str
    scaling: Callable[[Floats], Scaling]
    fit: Callable[[Floats, Floats], Scores]  # from scaled measures and targets: a score for each setting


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
        folds = self.inner_folds(subjects, grades)
        by_fold = [
            [
                scores(scaling(samples[test]))
                for scaling, scores in _fitted(families, samples[train], counts[train])
            ]
            for train, test in folds
        ]
        in_order = np.argsort(np.concatenate([test for _, test in folds]))
        held_out = [np.concatenate(parts)[in_order] for parts in zip(*by_fold, strict=True)]

        def linked(rows: Ints) -> tuple[list[Floats], Floats, Odds]:
            """The candidates' shares, everyone's mixed score, and the link, from these rows' grades alone."""
            shares = _shares([each[rows] for each in held_out], counts[rows])
            score = np.hstack(held_out) @ np.concatenate(shares)[:, None]
            return shares, score, _link(score[rows], counts[rows])

        probabilities = np.empty(counts.shape)
        for train, test in folds:  # a fold has no say in the choice or the link that it is scored by
            _, score, link = linked(train)
            probabilities[test] = link.probabilities(score[test])

        shares, _, self.link_ = linked(np.arange(len(grades)))
        self.kept_ = np.array([each.any() for each in shares])
        fitted = zip(_fitted(families, samples, counts), shares, strict=True)
        self.parts_ = [(scaling, scores.mixed(share)) for (scaling, scores), share in fitted if share.any()]
        return probabilities

    def predict_proba(self, samples: Samples) -> Floats:
        return self.link_.probabilities(
            np.sum([score(scaling(samples)) for scaling, score in self.parts_], axis=0)
        )

    def describe(self, names: list[str]) -> str:
        *others, last = (family.title for family in compress(self.families(), self.kept_))
        what = f"The mean of {', '.join(others)} and {last}" if others else last.capitalize()
        return f"{what}, tuned and turned into probabilities on held-out subjects."

    def to_arrays(self) -> Arrays:
        parts = {
            f"{kind}_{number}": each
            for number, part in enumerate(self.parts_)
            for kind, each in zip(("scaling", "score"), part, strict=True)
        }
        return {"kept": self.kept_, **packed(link=self.link_, **parts)}

    def from_arrays(self, arrays: Arrays) -> Self:
        self.kept_, self.link_ = arrays["kept"], Odds(**unpacked(arrays, "link"))
        self.parts_ = [
            (Scaling(**unpacked(arrays, f"scaling_{number}")), Scores(**unpacked(arrays, f"score_{number}")))
            for number in range(self.kept_.sum())
        ]
        return self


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
        gammas, costs = [self.gamma] if self.gamma else GAMMAS, [self.cost] if self.cost else COSTS
        return [
            Family(
                "a support vector machine", Scaling.ranked, partial(svm_scores, gammas=gammas, costs=costs)
            )
        ]


@dataclass(eq=False)
class Blend(Tuned):
    """Linear and kernel scores err in different ways, so their mean tends to beat each."""

    name = "blend"

    def families(self) -> list[Family]:
        return [
            Family(
                "ordinal logistic regression", Scaling.clipped, partial(ordinal_scores, penalties=PENALTIES)
            ),
            *Svm(self.scale).families(),
            Family(
                "a support vector machine that favours the most telling measures",
                Scaling.ranked,
                partial(svm_scores, gammas=GAMMAS, costs=COSTS, focused=True),
            ),
        ]


def _fitted(families: list[Family], samples: Samples, counts: Floats) -> list[tuple[Scaling, Scores]]:
    scalings = {make: make(samples) for make in {family.scaling for family in families}}
    return [(scalings[each.scaling], each.fit(scalings[each.scaling](samples), counts)) for each in families]


def _shares(held_out: list[Floats], counts: Floats) -> list[Floats]:
    """For each family, its settings' shares of the final score. The families that stay count alike."""
    errors = [_errors(scores.T, counts) + 1e-12 for scores in held_out]
    best = np.array([each.min() for each in errors])
    stays = best < OUTCLASSED * best.min()
    likelihoods = [(each.min() / each) ** (TEMPERING * len(counts) / 2) for each in errors]
    return [each / each.sum() * share for each, share in zip(likelihoods, stays / stays.sum(), strict=True)]


def _errors(scores: Floats, counts: Floats) -> Floats:
    """Each candidate's squared error after the best rising line, which the link will supply."""
    shares = counts.sum(axis=1) / counts.sum()
    scores, ranks = (each - (each @ shares)[..., None] for each in (scores, mean_ranks(counts)))
    slopes = ((scores * ranks) @ shares).clip(0) / (scores**2 @ shares).clip(1e-12)
    return (slopes[:, None] * scores - ranks) ** 2 @ shares


def _link(scores: Floats, counts: Floats) -> Odds:
    link = Odds.fit(scores, counts, LINK_PENALTY)
    # Held-out scores of useless measures run against the grades. A new recording's would not.
    return link if link.weights[0] > 0 else Odds.fit(0 * scores, counts, LINK_PENALTY)
