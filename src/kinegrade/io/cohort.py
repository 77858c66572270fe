"""The cohort table: a row for each recording."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from kinegrade.core.cohort import Cohort, Recording
from kinegrade.core.errors import UsageError
from kinegrade.io.cells import is_blank, parse_number, parse_side, parse_time_s, parse_track, shown
from kinegrade.io.problems import Problems
from kinegrade.io.tables import COHORT_COLUMNS, read_table

SHORTEST_M, TALLEST_M = 0.5, 2.5
MAX_RECORDINGS = 100_000


def parse_height_m(text: str) -> float:
    height_m = parse_number(re.sub(r"(?<=[\d ])m$", "", text.strip()).replace(",", "."))  # never thousands
    if not SHORTEST_M <= height_m <= TALLEST_M:
        raise UsageError(
            f"{shown(text)} is not between {SHORTEST_M} and {TALLEST_M}. Give metres, such as 1.72."
        )
    return height_m


# The optional columns that a `Recording` has a field for, and how each is read.
FIELDS: dict[str, Callable[[str], Any]] = {
    "exam": str.lower,
    "side": parse_side,
    "start_s": parse_time_s,
    "end_s": parse_time_s,
    "height_m": parse_height_m,
    "track": parse_track,
}


def read_cohort(path: Path, columns: Mapping[str, str] | None = None) -> Cohort:
    """Raises one `UsageError` that lists every problem by row. The recordings' files are not opened."""
    problems = Problems()
    recordings = recordings_in(path, cohort_table(path, COHORT_COLUMNS, columns, problems), problems)
    problems.raise_any()
    return Cohort(tuple(recordings))


def cohort_table(
    path: Path, required: Sequence[str], columns: Mapping[str, str] | None, problems: Problems
) -> pd.DataFrame:
    """The table as text, with its ids and required cells checked."""
    table = read_table(path, required, columns=columns).astype(str)
    if table.empty:
        raise UsageError(f"{path} lists no recordings. Add a row for each under the header.")
    if len(table) > MAX_RECORDINGS:
        raise UsageError(f"{path} lists more than {MAX_RECORDINGS:,} recordings. Split it.")
    for column in required:
        problems.check_filled(path, table[column])
    problems.check_unique(path, table["recording"])
    return table


def recordings_in(path: Path, table: pd.DataFrame, problems: Problems) -> list[Recording]:
    recordings = []
    for row, cells in table.to_dict("index").items():
        fields: dict[str, Any] = {
            "subject": cells.pop("subject", None) or None
        }  # NA may be someone's initials
        for column, parse in FIELDS.items():
            if not is_blank(text := cells.pop(column, "")):
                try:
                    fields[column] = parse(text)
                except UsageError as error:
                    problems.add(path, row, f"{column} {error}")
        start_s, end_s = fields.get("start_s", 0), fields.get("end_s")
        if end_s is not None and end_s <= start_s:
            problems.add(
                path, row, f"it ends at {end_s:g} s and starts at {start_s:g} s. Put end_s after start_s."
            )
        # Path.expanduser would raise for a name such as ~draft.mp4. Windows' Copy as Path adds the quotes.
        file = os.path.expanduser(cells.pop("path").strip('"').replace("\\", "/"))  # noqa: PTH111
        recordings.append(Recording(cells.pop("recording"), path.parent / file, columns=cells, **fields))
    return recordings
