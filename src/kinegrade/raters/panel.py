"""The ratings of one item in one condition, as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.ratings import Ratings
from kinegrade.core.scale import Scale


@dataclass(frozen=True, eq=False)
class Panel:
    """Recordings and raters are numbered in the order of their names, so the file's order changes no sum."""

    item: str
    condition: str
    scale: Scale
    recordings: pd.Index
    raters: pd.Index
    # An entry for each rating, sorted by recording and rater:
    recording: Ints
    rater: Ints
    step: Ints  # the grade's place on the scale
    repeat: Ints  # 0 the first time that this rater graded this recording, then 1 and so on
    weight: Floats  # a rater's repeats share one vote

    @property
    def steps(self) -> int:
        return len(self.scale.grades)

    @cached_property
    def votes(self) -> Floats:
        """(recordings, grades). A row sums to the number of raters."""
        cells = self.recording * self.steps + self.step
        votes = np.bincount(cells, self.weight, len(self.recordings) * self.steps).astype(float)
        return votes.reshape(-1, self.steps).round(9)  # so that three thirds tie with one

    @cached_property
    def shares(self) -> Floats:
        return self.votes / self.votes.sum(axis=1, keepdims=True)


def panels(ratings: Ratings) -> Iterator[Panel]:
    """One for each item and condition that has ratings."""
    table = ratings.table
    recordings, recording = _by_name(table["recording"])
    raters, rater = _by_name(table["rater"])
    step = np.searchsorted(ratings.scale.grades, table["grade"])
    items, conditions = table["item"].cat, table["condition"].cat
    groups = table.groupby([items.codes, conditions.codes]).indices
    for (item, condition), rows in sorted(groups.items()):
        pair = recording[rows] * len(raters) + rater[rows]
        rows = rows[np.argsort(pair, kind="stable")]
        _, starts, counts = np.unique(np.sort(pair), return_index=True, return_counts=True)
        rated, own_recording = np.unique(recording[rows], return_inverse=True)
        rating, own_rater = np.unique(rater[rows], return_inverse=True)
        yield Panel(
            items.categories[item],
            conditions.categories[condition],
            ratings.scale,
            recordings[rated],
            raters[rating],
            own_recording,
            own_rater,
            step[rows],
            repeat=np.arange(len(rows)) - np.repeat(starts, counts),
            weight=1 / np.repeat(counts, counts),
        )


def _by_name(ids: pd.Series) -> tuple[pd.Index, Ints]:
    names = ids.cat.categories
    order = names.argsort()
    return names[order], np.argsort(order)[ids.cat.codes]
