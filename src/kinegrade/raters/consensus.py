"""One grade from several raters."""

from collections.abc import Callable, Iterable
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.errors import UsageError
from kinegrade.core.ratings import SOLE_ITEM, Ratings
from kinegrade.io.cells import shown
from kinegrade.raters import confusion_models, votes
from kinegrade.raters.panel import Panel, panels

TIE = 1e-7  # scores this close are equal
LARGEST_PANEL = 10  # with more raters it is a crowd; docs/raters.md has the evidence

RULES: dict[str, Callable[[Panel], Floats]] = {
    "mode": votes.mode,
    "median": votes.median,
    "rounded-mean": votes.rounded_mean,
    "mean": votes.rounded_mean,  # where a whole grade is needed
    "dawid-skene": lambda panel: confusion_models.dawid_skene(panel).probabilities,
    "ordinal": lambda panel: confusion_models.ordinal(panel).probabilities,
}


class Verdict(NamedTuple):
    panel: Panel
    method: str
    steps: Ints  # each recording's place on the scale
    tied: int  # how many the seed decided

    @property
    def grades(self) -> Floats:
        if self.method == "mean":
            return votes.mean(self.panel)
        return np.array(self.panel.scale.grades, float)[self.steps]


def consensus(ratings: Ratings, method: str | None = None, seed: int = 0) -> pd.DataFrame:
    """`recording`, `condition` where there are conditions, and a column an item: NaN where nobody scored."""
    method = method or default_method(ratings)
    return consensus_table(ratings, (decide(panel, method, seed) for panel in panels(ratings)))


def default_method(ratings: Ratings) -> str:
    return "median" if ratings.table["rater"].nunique() <= LARGEST_PANEL else "ordinal"


def method_named(name: str) -> str:
    method = name.lower().replace("_", "-")
    if method not in RULES:
        raise UsageError(f"{shown(name)} is not a consensus method. Choose from {', '.join(RULES)}.")
    return method


def decide(panel: Panel, method: str, seed: int = 0) -> Verdict:
    method = method_named(method)
    scores = RULES[method](panel)
    best = scores >= scores.max(axis=1, keepdims=True) - TIE
    steps, ties = best.argmax(axis=1), best.sum(axis=1)
    tied = np.flatnonzero(ties > 1)
    # The lot comes from the names alone, so other rows and their order cannot change it.
    key = f"{crc32(f'{seed} {panel.item}'.encode()):016}"
    lots = pd.util.hash_array(panel.recordings[tied].to_numpy(object), hash_key=key, categorize=False)
    drawn = (lots % ties[tied].astype(np.uint64)).astype(int)
    steps[tied] = (best[tied].cumsum(axis=1) > drawn[:, None]).argmax(axis=1)
    return Verdict(panel, method, steps, len(tied))


def consensus_table(ratings: Ratings, verdicts: Iterable[Verdict]) -> pd.DataFrame:
    """A row for each recording in each condition in which it was scored, or one row if it never was."""
    recordings, _, items, conditions = (
        ratings.table[key].cat.categories for key in ("recording", "rater", "item", "condition")
    )
    codes = {key: ratings.table[key].cat.codes.to_numpy(int) for key in ("recording", "condition")}
    unscored = np.setdiff1d(np.arange(len(recordings)), codes["recording"])
    rows = np.union1d(codes["recording"] * len(conditions) + codes["condition"], unscored * len(conditions))
    grades = np.full((len(rows), len(items)), np.nan)
    for verdict in verdicts:
        panel = verdict.panel
        own = recordings.get_indexer(panel.recordings) * len(conditions) + conditions.get_loc(panel.condition)
        grades[np.searchsorted(rows, own), items.get_loc(panel.item)] = verdict.grades
    table = pd.DataFrame(grades, columns=list(items) if len(items) > 1 else [SOLE_ITEM])
    if any(conditions):
        table.insert(0, "condition", conditions[rows % len(conditions)])
    table.insert(0, "recording", recordings[rows // len(conditions)])
    return table
