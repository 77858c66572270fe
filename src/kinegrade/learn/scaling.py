"""Measures on a common scale, with wild values tamed and missing ones estimated."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Self

import numpy as np

from kinegrade.core.arrays import Bools, Floats

RANK_SHARES = np.linspace(0.01, 0.99, 25)
COMPONENTS = 12  # of the correlations between measures, kept for estimating missing ones
UNSHARED_VARIANCE = 0.2  # the part of a measure that the others are assumed not to tell


@dataclass(frozen=True, eq=False)
class Scaling:
    """A rising piecewise-linear map of each measure to mean 0 and SD 1, flat beyond its ends."""

    knots: Floats  # (knots, measures)
    levels: Floats  # the same shape
    loadings: Floats  # (measures, components)

    @classmethod
    def clipped(cls, values: Floats, percent: float = 1.0) -> Self:
        """Z-scores, after clipping that share of the training values at each end."""
        knots = _quantiles(values, np.array([percent / 100, 1 - percent / 100]))
        # Clipping would erase a measure that is rarely off its usual value, such as a count of halts.
        knots = np.where(knots[0] < knots[1], knots, _quantiles(values, np.array([0.0, 1.0])))
        return cls._standardised(values, knots, np.array([0.0, 1.0]))

    @classmethod
    def ranked(cls, values: Floats) -> Self:
        """Normal scores of the ranks, so that neither skew nor the choice of a log matters."""
        knots = _quantiles(values, RANK_SHARES)
        knots[[0, -1]] = cls.clipped(values, 100 * RANK_SHARES[0]).knots
        return cls._standardised(values, knots, np.array([NormalDist().inv_cdf(p) for p in RANK_SHARES]))

    @classmethod
    def _standardised(cls, values: Floats, knots: Floats, levels: Floats) -> Self:
        tied = knots[:, None] == knots
        raw = cls(knots, np.tensordot(levels, tied, 1) / tied.sum(axis=0), np.zeros((values.shape[1], 0)))
        mapped = np.ma.masked_invalid(raw._mapped(values))
        mean = mapped.mean(axis=0).filled(0)
        sd = np.where(knots[0] < knots[-1], mapped.std(axis=0).filled(1), np.inf)
        z = ((mapped - mean) / sd).filled(0)
        _, spreads, axes = np.linalg.svd(z / np.sqrt(len(z)), full_matrices=False)
        return replace(raw, levels=(raw.levels - mean) / sd, loadings=(axes.T * spreads)[:, :COMPONENTS])

    def __call__(self, values: Floats) -> Floats:
        """A missing value is estimated from the recording's other measures.

        The training median would pull the worst patients, who most often lack a measure, toward health.
        """
        z = self._mapped(values)
        rows = np.isnan(z).any(axis=1)
        known, loadings = ~np.isnan(z[rows]), self.loadings
        evidence = np.nan_to_num(z[rows]) @ loadings
        components = np.linalg.solve(_gram(loadings, known), evidence[..., None])[..., 0]
        z[rows] = np.where(known, z[rows], components @ loadings.T)
        return z

    def _mapped(self, values: Floats) -> Floats:
        z = np.column_stack(list(map(np.interp, values.T, self.knots.T, self.levels.T)))
        return np.where(np.isfinite(values), z, np.nan)


def unexplained(loadings: Floats, known: Bools) -> Floats:
    """(recordings, measures): the share of each missing measure's variance that the known ones leave open."""
    told = np.eye(loadings.shape[1]) - UNSHARED_VARIANCE * np.linalg.inv(_gram(loadings, known))
    return ~known * (1 - np.tensordot(told, loadings[:, :, None] * loadings[:, None], ([1, 2], [1, 2])))


def _gram(loadings: Floats, known: Bools) -> Floats:
    products = loadings[:, :, None] * loadings[:, None]
    return np.tensordot(known, products, 1) + UNSHARED_VARIANCE * np.eye(loadings.shape[1])


def _quantiles(values: Floats, shares: Floats) -> Floats:
    """Of each column's known values, or 0 without any. `np.nanquantile` would loop over the columns."""
    known = np.isfinite(values)
    ordered = np.nan_to_num(np.sort(np.where(known, values, np.nan), axis=0))
    places = shares[:, None] * (known.sum(axis=0) - 1).clip(0)
    below, above = (np.take_along_axis(ordered, end(places).astype(int), 0) for end in (np.floor, np.ceil))
    return below + places % 1 * (above - below)
