"""From any method's probabilities to a grade and a range."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.scale import Scale
from kinegrade.learn.method import Method, Samples
from kinegrade.stats.splits import subject_folds

RANGE_MISS_PERCENT = 10


def median_grades(probabilities: Floats, scale: Scale) -> Ints:
    """The grade with the least expected absolute error."""
    return np.array(scale.grades)[(probabilities.cumsum(axis=1) >= 0.5).argmax(axis=1)]


def grade_ranges(probabilities: Floats, given: Ints, cut: float, scale: Scale) -> tuple[Ints, Ints]:
    """The ends of the shortest range that holds the given grade and every grade as probable as `cut`."""
    grades = np.array(scale.grades)
    plausible = (probabilities >= cut) | (grades == given[:, None])
    return grades[plausible.argmax(axis=1)], grades[::-1][plausible[:, ::-1].argmax(axis=1)]


def conformal_cut(held_out_probabilities: Floats, true: Ints, scale: Scale) -> float:
    """The cut at which ranges miss the true grade of about one new recording in ten, or fewer.

    With too few recordings to promise that, it is 0 and every range is the whole scale.
    """
    of_true_grade = np.sort(held_out_probabilities[true[:, None] == np.array(scale.grades)])
    misses = RANGE_MISS_PERCENT * (len(true) + 1) // 100
    return float(of_true_grade[misses - 1]) if misses else 0.0


def calibrate(
    method: Method, samples: Samples, grades: Ints, subjects: ArrayLike, ratings: Floats | None = None
) -> float:
    """The conformal cut, from copies of the method that never saw the subject they score."""
    subjects = np.asarray(subjects)
    probabilities = np.empty((len(grades), len(method.scale.grades)))
    for train, test in subject_folds(subjects, grades):
        their_ratings = None if ratings is None else ratings[train]
        fitted = replace(method).fit(samples[train], grades[train], subjects[train], their_ratings)
        probabilities[test] = fitted.predict_proba(samples[test])
    return conformal_cut(probabilities, grades, method.scale)
