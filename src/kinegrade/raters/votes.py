"""Consensus by counting. Each rule scores every grade for every recording; the highest score wins."""

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.raters.panel import Panel


def mean(panel: Panel) -> Floats:
    return panel.votes @ np.array(panel.scale.grades) / panel.votes.sum(axis=1)


def mode(panel: Panel) -> Floats:
    return panel.votes


def median(panel: Panel) -> Floats:
    """Nearness to the middle vote, or to the point halfway between the two middle votes."""
    below = panel.shares.cumsum(axis=1).round(7)
    middle = ((below < 0.5).sum(axis=1) + (below <= 0.5).sum(axis=1)) / 2
    return -np.abs(np.arange(panel.steps) - middle[:, None])


def rounded_mean(panel: Panel) -> Floats:
    return -np.abs(np.array(panel.scale.grades) - mean(panel)[:, None])
