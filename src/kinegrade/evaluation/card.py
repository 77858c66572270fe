"""A run's figures, worded for a model card."""

import math

from kinegrade.evaluation.runs import Run
from kinegrade.evaluation.scores import LABELS, best_constant, estimates

ON_CARD = ("mae", "qwk", "balanced_accuracy", "within_one")


def validation_figures(run: Run, seed: int = 0) -> dict[str, str]:
    """Label and figure, for `Card.validation`."""
    dataset = run.dataset
    scores = estimates(dataset.grades, run.predictions, dataset.subjects, dataset.scale, seed)
    constant = best_constant(dataset.grades, dataset.scale)
    figures = {"Validation": f"{len(run.cards)} folds, split by subject, with 95% intervals"}
    for name in ON_CARD:
        value, low, high = scores[name]
        figures[LABELS[name]] = (
            f"{value:z.2f} ({low:z.2f} to {high:z.2f}); best constant answer {constant[name].value:z.2f}"
        )
    by_grade = [(label, scores[f"coverage_{label}"].value) for label in dataset.scale.labels]
    return figures | {
        LABELS["coverage"]: f"{scores['coverage'].value:.0%}, "
        f"with {scores['range_width'].value:.1f} grades in a range on average",
        "Coverage by true grade": ", ".join(
            f"{label}: {share:.0%}" for label, share in by_grade if math.isfinite(share)
        ),
    }
