"""How well the raters of one panel agree. Between raters, only each one's first rating counts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from kinegrade.core.arrays import Bools, Floats, Ints
from kinegrade.raters import reliability
from kinegrade.raters.panel import Panel
from kinegrade.stats import metrics
from kinegrade.stats.intervals import Estimate

ICC_FORMS = ("1,1", "1,k", "2,1", "2,k", "3,1", "3,k")
PAIR_METRICS: dict[str, Callable[[Floats], Floats]] = {
    "agreement": metrics.accuracy,
    "within_one": metrics.within_one,
    "kappa": metrics.kappa,
    "linear_kappa": metrics.linear_kappa,
    "quadratic_kappa": metrics.quadratic_kappa,
    "f1": metrics.macro_f1,
    "precision": metrics.macro_precision,
    "recall": lambda confusion: metrics.macro_precision(confusion.T),  # over the same grades as the other two
}


@dataclass(frozen=True)
class Agreement:
    item: str
    condition: str
    ratings: int
    raters: int
    recordings: int
    compared: int  # recordings with two raters or more
    complete: int  # recordings that every rater graded, on which the two-way ICCs rest
    no_majority: int  # of those compared
    agreement: float
    fleiss_kappa: float
    alpha: float  # Krippendorff's, ordinal
    alpha_nominal: float
    alpha_interval: float
    icc: dict[str, Estimate]

    def to_json(self) -> dict[str, Any]:
        def known(values: dict[str, Any]) -> dict[str, Any]:
            return {k: None if isinstance(v, float) and math.isnan(v) else v for k, v in values.items()}

        return known(vars(self)) | {"icc": {form: known(each._asdict()) for form, each in self.icc.items()}}


class Pair(NamedTuple):
    """Two sets of grades for the same recordings. Precision and recall take the first as the reference."""

    first: str
    second: str
    confusion: Floats

    @property
    def shared(self) -> int:
        return int(self.confusion.sum())

    @property
    def scores(self) -> dict[str, float]:
        return {name: float(metric(self.confusion)) for name, metric in PAIR_METRICS.items()}


def agreement(panel: Panel) -> Agreement:
    first, grades = panel.repeat == 0, np.array(panel.scale.grades, float)
    counts = _counts((len(panel.recordings), panel.steps), panel.recording[first], panel.step[first])
    raters = counts.sum(axis=1)
    complete = raters == len(panel.raters)
    grid = grades[panel.step[first & complete[panel.recording]]].reshape(-1, len(panel.raters))
    iccs = (*reliability.one_way_icc(counts, grades), *reliability.two_way_icc(grid))
    return Agreement(
        panel.item,
        panel.condition,
        ratings=len(panel.step),
        raters=len(panel.raters),
        recordings=len(panel.recordings),
        compared=int((raters > 1).sum()),
        complete=len(grid),
        no_majority=int(no_majority(panel).sum()),
        agreement=reliability.pair_agreement(counts),
        fleiss_kappa=reliability.fleiss_kappa(counts),
        alpha=reliability.krippendorff_alpha(counts, grades),
        alpha_nominal=reliability.krippendorff_alpha(counts, grades, "nominal"),
        alpha_interval=reliability.krippendorff_alpha(counts, grades, "interval"),
        icc=dict(zip(ICC_FORMS, iccs, strict=True)),
    )


def no_majority(panel: Panel) -> Bools:
    """For each recording: two raters or more, and no grade with over half of the votes."""
    return (panel.shares.max(axis=1) < 0.5 + 1e-7) & (panel.votes.sum(axis=1) > 1.5)


def disagreement(panel: Panel) -> Floats:
    """For each recording, the mean number of steps between two votes. NaN where it has one rater."""
    steps, raters = np.arange(panel.steps), panel.votes.sum(axis=1).round()
    total = (panel.votes @ np.abs(steps[:, None] - steps) * panel.votes).sum(axis=1)
    return metrics.ratio(total, raters * (raters - 1))


def busiest(panel: Panel, most: int) -> Ints:
    """The raters who graded the most recordings, in the order of their names."""
    return np.sort(np.argsort(-np.bincount(panel.rater[panel.repeat == 0]), kind="stable")[:most])


def grid(panel: Panel, raters: Ints) -> Ints:
    """(raters, recordings): places on the scale, and -1 for none. `raters` must be in rising order."""
    kept = (panel.repeat == 0) & np.isin(panel.rater, raters)
    steps = np.full((len(raters), len(panel.recordings)), -1, np.int8)
    steps[np.searchsorted(raters, panel.rater[kept]), panel.recording[kept]] = panel.step[kept]
    return steps


def pairs(panel: Panel, raters: Ints) -> list[Pair]:
    """Each two of these raters who graded a recording in common."""
    found = []
    for (first, ours), (second, theirs) in combinations(zip(raters, grid(panel, raters), strict=True), 2):
        if (both := (ours >= 0) & (theirs >= 0)).any():
            confusion = _counts((panel.steps, panel.steps), ours[both], theirs[both])
            found.append(Pair(panel.raters[first], panel.raters[second], confusion))
    return found


def retests(panel: Panel) -> Floats:
    """(raters, first grade, second grade), for the recordings that a rater graded again."""
    second = np.flatnonzero(panel.repeat == 1)
    shape = (len(panel.raters), panel.steps, panel.steps)
    return _counts(shape, panel.rater[second], panel.step[second - 1], panel.step[second])


def confusions(panel: Panel, truth: Ints) -> Floats:
    """(raters, true, given) counts, where `truth` is each recording's place on the scale."""
    first, shape = panel.repeat == 0, (len(panel.raters), panel.steps, panel.steps)
    return _counts(shape, panel.rater[first], truth[panel.recording[first]], panel.step[first])


def _counts(shape: tuple[int, ...], *places: Ints) -> Floats:
    cells = np.ravel_multi_index(places, shape)
    return np.bincount(cells, minlength=math.prod(shape)).reshape(shape).astype(float)
