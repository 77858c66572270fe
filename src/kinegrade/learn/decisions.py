"""From any method's probabilities to a grade and a range."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.scale import Scale
from kinegrade.learn.targets import mean_ranks

RULES = {
    "median": "The grade is the median of the probabilities.",
    "most-probable": "The grade is the most probable one.",
    "frequency": "The grade is the expected grade, cut so that each grade is as frequent as in training.",
}
RANGE_MISS_PERCENT = 10


class Predictions(NamedTuple):
    """A row for each recording."""

    probabilities: Floats  # a column for each grade of the scale
    grades: Ints
    low: Ints
    high: Ints


@dataclass(frozen=True)
class Decision:
    rule: str
    borders: tuple[float, ...]  # for `frequency`: the expected steps above which each worse grade starts
    range_cut: float  # the range spans the grade given and every grade at least this probable

    @classmethod
    def fit(cls, rule: str, held_out_probabilities: Floats, true: Ints, scale: Scale) -> Self:
        ranks = np.searchsorted(scale.grades, true)
        borders = _borders(held_out_probabilities, ranks) if rule == "frequency" else ()
        reach = cls(rule, borders, 0)._reach(held_out_probabilities)[1][np.arange(len(true)), ranks]
        # The conformal order statistic. With too few recordings for the promise, a range is the whole scale.
        misses = RANGE_MISS_PERCENT * (len(true) + 1) // 100
        return cls(rule, borders, float(np.sort(reach)[misses - 1]) if misses else 0.0)

    def __call__(self, probabilities: Floats, scale: Scale) -> Predictions:
        given, reach = self._reach(probabilities)
        grades, within = np.array(scale.grades), reach >= self.range_cut
        low, high = grades[within.argmax(axis=1)], grades[::-1][within[:, ::-1].argmax(axis=1)]
        return Predictions(probabilities, grades[given], low, high)

    def _reach(self, probabilities: Floats) -> tuple[Ints, Floats]:
        """The rank given, and for each grade the highest cut at which the range still holds it."""
        if self.rule == "median":
            given = (probabilities.cumsum(axis=1) >= 0.5).argmax(axis=1)
        elif self.rule == "most-probable":
            given = probabilities.argmax(axis=1)
        else:
            given = np.searchsorted(self.borders, mean_ranks(probabilities))
        peaks = np.where(np.arange(probabilities.shape[1]) == given[:, None], 1, probabilities)
        rising, falling = (np.maximum.accumulate(each, axis=1) for each in (peaks, peaks[:, ::-1]))
        return given, np.minimum(rising, falling[:, ::-1])


def _borders(probabilities: Floats, ranks: Ints) -> tuple[float, ...]:
    """Halfway between neighbouring expected grades. An unseen grade gets no room."""
    size, expected = probabilities.shape[1], np.sort(mean_ranks(probabilities))
    between = np.r_[-1, (expected[:-1] + expected[1:]) / 2, size]
    return tuple(between[np.bincount(ranks, minlength=size).cumsum()[:-1]].tolist())
