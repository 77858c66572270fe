"""Every metric of a set of predictions, by name."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.scale import Scale
from kinegrade.learn.decisions import Predictions
from kinegrade.stats import metrics
from kinegrade.stats.intervals import Estimate, bootstrap
from kinegrade.stats.probabilities import (
    Calibration,
    Ranking,
    Tally,
    above_each_cut,
    ranked_probability_scores,
)

LABELS = {
    "mae": "Mean absolute error",
    "accuracy": "Accuracy",
    "within_one": "Within one grade",
    "balanced_accuracy": "Balanced accuracy",
    "kappa": "Kappa",
    "qwk": "Quadratic kappa",
    "macro_f1": "Macro F1",
    "macro_precision": "Macro precision",
    "macro_recall": "Macro recall",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auroc": "AUROC",
    "auprc": "AUPRC",
    "rps": "Ranked probability score",
    "calibration_error": "Calibration error",
    "coverage": "Range coverage",
    "range_width": "Grades in a range",
}
# Each of these is also given for each grade, as in `recall_2`.
LABELS_BY_GRADE = {
    "recall": "Recall",
    "precision": "Precision",
    "f1": "F1",
    "auroc": "AUROC",
    "auprc": "AUPRC",
    "coverage": "Range coverage",
}
OF_CONFUSION: dict[str, Callable[[Floats], Floats]] = {
    "mae": metrics.mean_absolute_error,
    "accuracy": metrics.accuracy,
    "within_one": metrics.within_one,
    "balanced_accuracy": metrics.balanced_accuracy,
    "kappa": metrics.kappa,
    "qwk": metrics.quadratic_kappa,
    "macro_f1": metrics.macro_f1,
    "macro_precision": metrics.macro_precision,
    "macro_recall": metrics.balanced_accuracy,
}


class Constant(NamedTuple):
    value: float
    grade: int | None  # the best answer, where the choice matters


class Scorer:
    """Scores predictions under any resampling of their recordings."""

    def __init__(self, true: Ints, predictions: Predictions, scale: Scale) -> None:
        probabilities, given, low, high = predictions
        self.scale, self.count, size = scale, len(true), len(scale.grades)
        true_rank, given_rank, low_rank, high_rank = np.searchsorted(scale.grades, [true, given, low, high])
        self.rankings = [Ranking(true_rank == rank, probabilities[:, rank]) for rank in range(size)]
        self.calibrations = [
            Calibration(true_rank > cut, above) for cut, above in enumerate(above_each_cut(probabilities).T)
        ]
        self._confusion = Tally(true_rank * size + given_rank, size**2)
        self._covered = Tally(true_rank, size, (low <= true) & (true <= high))
        self._widths = high_rank - low_rank + 1.0
        self._rps = ranked_probability_scores(metrics.one_hot(true, scale), probabilities)

    def values(self) -> dict[str, float]:
        return {name: float(value) for name, (value,) in self(np.ones((1, self.count))).items()}

    def __call__(self, drawn: Floats) -> dict[str, Floats]:
        size = len(self.scale.grades)
        confusion, covered = self._confusion(drawn).reshape(-1, size, size), self._covered(drawn)
        total = confusion.sum(axis=(1, 2))
        auroc, auprc = np.stack([ranking.areas(drawn) for ranking in self.rankings], axis=-1)
        recall = metrics.recall(confusion)
        specificity, sensitivity = recall.T if size == 2 else np.full((2, len(drawn)), np.nan)
        overall = {name: metric(confusion) for name, metric in OF_CONFUSION.items()} | {
            "sensitivity": sensitivity,
            "specificity": specificity,
            "auroc": metrics.mean_of_defined(auroc),
            "auprc": auprc[:, 1] if size == 2 else metrics.mean_of_defined(auprc),
            "rps": drawn @ self._rps / total,
            "calibration_error": np.mean([each.error(drawn) for each in self.calibrations], axis=0) / total,
            "coverage": covered.sum(axis=1) / total,
            "range_width": drawn @ self._widths / total,
        }
        by_grade = {
            "recall": recall,
            "precision": metrics.precision(confusion),
            "f1": metrics.f1(confusion),
            "auroc": auroc,
            "auprc": auprc,
            "coverage": metrics.ratio(covered, confusion.sum(axis=2)),
        }
        return overall | {
            f"{name}_{label}": values[:, rank]
            for name, values in by_grade.items()
            for rank, label in enumerate(self.scale.labels)
        }


def estimates(
    true: Ints, predictions: Predictions, subjects: ArrayLike, scale: Scale, seed: int = 0
) -> dict[str, Estimate]:
    return bootstrap(Scorer(true, predictions, scale), subjects, seed)


def best_constant(true: Ints, scale: Scale) -> dict[str, Constant]:
    """For each metric, the best that one answer for everybody scores, chosen with hindsight.

    Its probabilities are the grades' shares. It has no range.
    """
    shares = np.tile(metrics.one_hot(true, scale).mean(axis=0), (len(true), 1))
    scores = [
        Scorer(true, Predictions(shares, *np.full((3, len(true)), grade)), scale).values()
        for grade in scale.grades
    ]
    best = {}
    for name in LABELS:
        values = np.round([score[name] for score in scores], 12) + 0.0  # so that equals are equal
        if name in ("coverage", "range_width") or np.isnan(values).all():
            best[name] = Constant(np.nan, None)
        else:
            rank = np.nanargmin(values) if name == "mae" else np.nanargmax(values)
            best[name] = Constant(float(values[rank]), scale.grades[rank] if np.ptp(values) else None)
    return best
