"""How good probabilities are: ranking, ranked probability score and calibration.

`drawn` is (resamples, recordings): how often each recording counts. A row of ones gives the plain figure.
"""

import numpy as np
from scipy.sparse import csr_array

from kinegrade.core.arrays import Bools, Floats, Ints
from kinegrade.stats.metrics import ratio

CALIBRATION_BINS = 5  # of equal width; more would mostly measure noise in a cohort of a few hundred


class Tally:
    """Adds each recording's amount to its cell, in every resample at once."""

    def __init__(self, cell: Ints, cells: int, amounts: Floats | Bools | float = 1.0) -> None:
        entries = np.broadcast_to(amounts, cell.shape).astype(float)
        kept = np.flatnonzero(entries)
        self._matrix = csr_array((entries[kept], (cell[kept], kept)), shape=(cells, len(cell)))

    def __call__(self, drawn: Floats) -> Floats:
        """(resamples, cells)"""
        return (self._matrix @ drawn.T).T


class Ranking:
    """How well a score puts positives above negatives.

    Both curves turn only at the scores of positives, so recordings are sorted into those steps once,
    and a resample costs a sum, not a sort.
    """

    def __init__(self, positive: Bools, scores: Floats) -> None:
        cuts = np.append(np.unique(-scores[positive]), np.inf)  # highest score first; the last takes the rest
        step = np.searchsorted(cuts, -scores)
        self._positives = Tally(step, len(cuts), positive)
        self._negatives = Tally(step, len(cuts), ~positive)
        self._tied_negatives = Tally(step, len(cuts), ~positive & (cuts[step] == -scores))
        self._everyone = np.ones((1, len(scores)))

    def areas(self, drawn: Floats) -> tuple[Floats, Floats]:
        """AUROC, with ties as half, and AUPRC as average precision. NaN without both kinds."""
        positives = self._positives(drawn)
        found, false = positives.cumsum(axis=1), self._negatives(drawn).cumsum(axis=1)
        misordered = np.einsum("rs,rs->r", positives, false - self._tied_negatives(drawn) / 2)
        precisions = np.einsum("rs,rs->r", positives, found / np.maximum(found + false, 1))
        pairs = found[:, -1] * false[:, -1]
        return 1 - ratio(misordered, pairs), ratio(precisions, found[:, -1] * (pairs > 0))

    def roc_curve(self) -> tuple[Floats, Floats]:
        """The false and true positive rates at each corner."""
        positives, negatives, tied = self._steps()
        found, false = positives.cumsum(), negatives.cumsum()
        across, up = np.c_[false - tied, false].ravel(), np.c_[found - positives, found].ravel()
        return np.r_[0, across] / false[-1], np.r_[0, up] / found[-1]

    def precision_recall_curve(self) -> tuple[Floats, Floats]:
        """Recall and precision, as the steps whose area is the average precision."""
        positives, negatives, _ = (each[:-1] for each in self._steps())
        found = positives.cumsum()
        recall = np.c_[found - positives, found].ravel() / found[-1]
        return recall, (found / (found + negatives.cumsum())).repeat(2)

    def _steps(self) -> list[Floats]:
        return [each(self._everyone)[0] for each in (self._positives, self._negatives, self._tied_negatives)]


class Calibration:
    """Whether an event happens as often as its probability says."""

    def __init__(self, happened: Bools, probabilities: Floats) -> None:
        self._bin = (probabilities * CALIBRATION_BINS).astype(int).clip(0, CALIBRATION_BINS - 1)
        self._happened, self._probabilities = happened, probabilities
        self._excess = Tally(self._bin, CALIBRATION_BINS, probabilities - happened)

    def error(self, drawn: Floats) -> Floats:
        """The gap between mean probability and observed share in each recording's bin, summed."""
        return np.abs(self._excess(drawn)).sum(axis=1)

    def curve(self) -> tuple[Floats, Floats, Ints]:
        """The mean probability, the observed share and the number of recordings, in each bin that has any."""
        _, used, counts = np.unique(self._bin, return_inverse=True, return_counts=True)
        return (
            np.bincount(used, self._probabilities) / counts,
            np.bincount(used, self._happened) / counts,
            counts,
        )


def above_each_cut(probabilities: Floats) -> Floats:
    """(recordings, grades - 1): the probability of each grade but the first, or worse."""
    return probabilities[:, :0:-1].cumsum(axis=1)[:, ::-1]


def ranked_probability_scores(truth: Floats, probabilities: Floats) -> Floats:
    """For each recording, from 0 to 1: divided by the number of cuts. `truth` is one-hot."""
    return (above_each_cut(probabilities - truth) ** 2).mean(axis=1)
