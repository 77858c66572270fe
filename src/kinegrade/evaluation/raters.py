"""The model as one more rater. Single raters are the fair comparison: a consensus is easier to match."""

from dataclasses import dataclass

import numpy as np

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.dataset import Dataset
from kinegrade.evaluation.scores import OF_CONFUSION
from kinegrade.stats.intervals import Estimate, bootstrap
from kinegrade.stats.metrics import one_hot, ratio

AGREEMENT = ("accuracy", "mae", "kappa", "qwk")


@dataclass(frozen=True)
class AgainstRater:
    rater: str
    recordings: int
    model: dict[str, float]
    others: dict[str, float]  # the other raters' grades of the same recordings, pooled


@dataclass(frozen=True)
class RaterComparison:
    matches_a_rater: Estimate  # the share of rated recordings whose grade some rater also gave
    model: dict[str, Estimate]  # against every single rating
    each_other: dict[str, Estimate]  # every pair of ratings of one recording
    by_rater: tuple[AgainstRater, ...]


def votes(dataset: Dataset) -> Floats:
    """(recordings, grades): how many raters gave each."""
    ratings = np.empty((len(dataset.grades), 0)) if dataset.ratings is None else dataset.ratings
    return np.stack([(ratings == grade).sum(axis=1) for grade in dataset.scale.grades], axis=1).astype(float)


def compare_with_raters(dataset: Dataset, given: Ints, seed: int = 0) -> RaterComparison | None:
    """None without several raters."""
    if dataset.ratings is None or len(dataset.raters) < 2:
        return None
    counts, answer = votes(dataset), one_hot(given, dataset.scale)
    rated, matched = counts.any(axis=1), (counts * answer).any(axis=1)
    tallies = {
        "model": counts[:, :, None] * answer[:, None, :],
        "each_other": counts[:, :, None] * (counts[:, None, :] - np.eye(counts.shape[1])),
    }

    def statistics(drawn: Floats) -> dict[str, Floats]:
        confusions = {who: np.tensordot(drawn, tally, axes=1) for who, tally in tallies.items()}
        return {"matches": ratio(drawn @ matched, drawn @ rated)} | {
            f"{who} {name}": OF_CONFUSION[name](confusions[who]) for who in tallies for name in AGREEMENT
        }

    found = bootstrap(statistics, dataset.subjects, seed)
    model, each_other = ({name: found[f"{who} {name}"] for name in AGREEMENT} for who in tallies)
    by_rater = []
    for rater, grades in zip(dataset.raters, dataset.ratings.T, strict=True):
        if (own := one_hot(grades, dataset.scale)).any():
            confusions = own.T @ answer, own.T @ (counts - own)
            by_rater.append(AgainstRater(rater, int(own.sum()), *map(_agreement, confusions)))
    return RaterComparison(found["matches"], model, each_other, tuple(by_rater))


def _agreement(confusion: Floats) -> dict[str, float]:
    return {name: float(OF_CONFUSION[name](confusion)) for name in AGREEMENT}


def rater_spread(ratings: Floats) -> tuple[Floats, Floats]:
    """The lowest and highest grade that each recording was given, NaN where it has none."""
    return np.fmin.reduce(ratings, axis=1), np.fmax.reduce(ratings, axis=1)
