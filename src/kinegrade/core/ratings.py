"""What raters answered."""

from dataclasses import dataclass

import pandas as pd

from kinegrade.core.scale import Scale

SOLE_ITEM = "grade"


@dataclass(frozen=True, eq=False)
class Ratings:
    """A row for each answer given, in the file's order. A repeated rating is a further row.

    `recording`, `rater`, `item` and `condition` are categories of text, and `grade` is on the scale. With one
    question the item is SOLE_ITEM, and without conditions the condition is empty. The categories of
    `recording` also hold the recordings that nobody scored.
    """

    table: pd.DataFrame
    scale: Scale
