"""The figures of one method in the evaluation report."""

from typing import NamedTuple

import numpy as np

from kinegrade.evaluation.raters import rater_spread
from kinegrade.evaluation.runs import Run
from kinegrade.evaluation.scores import Scorer
from kinegrade.report.plot import Chart, HeatMap, Series, chart, heat_map
from kinegrade.stats.metrics import confusion_matrix, mean_of_defined, quadratic_kappa

UNIT = (0.0, 1.0)
MIN_IN_BIN = 5  # recordings behind a calibration point
MAX_PAIRED = 10  # the busiest raters
HALF_GRADE = 0.35  # how far the raters' band reaches past their grades, so that agreement shows too


class Figures(NamedTuple):
    confusion: HeatMap
    roc: Chart
    precision_recall: Chart
    calibration: Chart
    spread: Chart | None
    pairs: HeatMap | None


def figures(run: Run) -> Figures:
    true, scale = run.dataset.grades, run.dataset.scale
    scorer, labels = Scorer(true, run.predictions, scale), scale.labels
    confusion = confusion_matrix(true, run.predictions.grades, scale)
    ranked = {
        f"Grade {label}": ranking
        for label, ranking, count in zip(labels, scorer.rankings, confusion.sum(axis=1), strict=True)
        if 0 < count < len(true) and (len(labels) > 2 or label == labels[-1])
    }
    calibrations = []
    for label, calibration in zip(labels[1:], scorer.calibrations, strict=True):
        predicted, observed, counts = calibration.curve()
        name, enough = f"Grade {label}" + " or worse" * (label != labels[-1]), counts >= MIN_IN_BIN
        if predicted.any() and enough.any():
            calibrations.append(Series(name, predicted[enough], observed[enough], points=True))
    return Figures(
        heat_map(confusion, labels, labels, "True", "Predicted"),
        _square(
            [Series(name, *each.roc_curve()) for name, each in ranked.items()] + [_diagonal("Chance")],
            "False positive rate",
            "True positive rate",
        ),
        _square(
            [Series(name, *each.precision_recall_curve()) for name, each in ranked.items()],
            "Recall",
            "Precision",
        ),
        _square([*calibrations, _diagonal("Perfect")], "Predicted probability", "Observed share"),
        _spread(run),
        _pairs(run),
    )


def _diagonal(label: str) -> Series:
    return Series(label, UNIT, UNIT, guide=True)


def _square(series: list[Series], x_title: str, y_title: str) -> Chart:
    return chart(series, x_title, y_title, x_range=UNIT, y_range=UNIT)


def _pairs(run: Run) -> HeatMap | None:
    """Pooled figures hide it when the model beats the trainees and trails the experts."""
    ratings, raters = run.dataset.ratings, run.dataset.raters
    if ratings is None or len(raters) < 2:
        return None
    busiest = np.sort(np.argsort(np.isnan(ratings).sum(axis=0), kind="stable")[:MAX_PAIRED])
    names, graders = [raters[each] for each in busiest], [run.predictions.grades, *ratings.T[busiest]]
    confusions = [[confusion_matrix(a, b, run.dataset.scale) for b in graders[1:]] for a in graders]
    kappas = quadratic_kappa(np.array(confusions))
    np.fill_diagonal(kappas[1:], np.nan)
    return heat_map(kappas, ["Model", *names], names, decimals=2, darkness=kappas)


def _spread(run: Run) -> Chart | None:
    """Each rated recording, in order of its raters' mean."""
    ratings, scale = run.dataset.ratings, run.dataset.scale
    if ratings is None or not (rated := np.isfinite(ratings).any(axis=1)).any():
        return None
    ratings = ratings[rated]
    low, high, given = np.searchsorted(scale.grades, [*rater_spread(ratings), run.predictions.grades[rated]])
    order = np.lexsort((given, high, low, mean_of_defined(ratings)))
    low, high, given, places = low[order], high[order], given[order], np.arange(1, len(order) + 1)
    within = (low <= given) & (given <= high)
    bands = np.c_[low - HALF_GRADE, high + HALF_GRADE, np.full(len(low), np.nan)]
    return chart(
        [
            Series("Lowest to highest rater", places.repeat(3), bands.ravel(), guide=True),
            Series("Predicted within their spread", places[within], given[within], line=False, points=True),
            Series("Predicted outside it", places[~within], given[~within], line=False, points=True),
        ],
        "Recordings, in order of their raters' mean",
        "Grade",
        x_range=(0, len(places) + 1),
        y_labels=scale.labels,
    )
