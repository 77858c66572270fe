"""The cohort table: a row for each recording."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kinegrade.core.cohort import Cohort, Recording
from kinegrade.core.errors import UsageError
from kinegrade.io.cells import is_blank, parse_number, parse_side, parse_time_s, parse_track, shown
from kinegrade.io.tables import COHORT_COLUMNS, read_table

__all__ = ["parse_height_m", "parse_time_s", "read_cohort"]

SHORTEST_M, TALLEST_M = 0.5, 2.5
MAX_RECORDINGS = 100_000
PROBLEMS_SHOWN = 50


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


def read_cohort(path: Path) -> Cohort:
    """Raises one `UsageError` that lists every problem by row. The recordings' files are not opened."""
    table = read_table(path, COHORT_COLUMNS)
    if table.empty:
        raise UsageError(f"{path} lists no recordings. Add a row for each under the header.")
    if len(table) > MAX_RECORDINGS:
        raise UsageError(f"{path} lists more than {MAX_RECORDINGS:,} recordings. Split it.")
    recordings, problems = [], []
    first_rows: dict[str, int] = {}
    for row, cells in table.to_dict("index").items():
        recording, faults = _recording(cells, path.parent)
        if recording.name and (first := first_rows.setdefault(recording.name, row)) != row:
            faults.append(
                f"recording {shown(recording.name)} is also in row {first}. Give each its own name."
            )
        recordings.append(recording)
        problems += [f"row {row}: {fault}" for fault in faults]
    if problems:
        more = [f"and {len(problems) - PROBLEMS_SHOWN} more"] * (len(problems) > PROBLEMS_SHOWN)
        raise UsageError("\n  ".join([f"{path} needs correcting:", *problems[:PROBLEMS_SHOWN], *more]))
    return Cohort(tuple(recordings))


def _recording(cells: dict[str, str], folder: Path) -> tuple[Recording, list[str]]:
    """The row's recording, and what is wrong with the row."""
    faults = [
        f"{column} is blank. Fill it in, or delete the row." for column in COHORT_COLUMNS if not cells[column]
    ]
    fields: dict[str, Any] = {"subject": cells.pop("subject", None) or None}  # NA may be someone's initials
    for column, parse in FIELDS.items():
        if not is_blank(text := cells.pop(column, "")):
            try:
                fields[column] = parse(text)
            except UsageError as error:
                faults.append(f"{column} {error}")
    start_s, end_s = fields.get("start_s", 0), fields.get("end_s")
    if end_s is not None and end_s <= start_s:
        faults.append(f"it ends at {end_s:g} s and starts at {start_s:g} s. Put end_s after start_s.")
    # Path.expanduser would raise for a name such as ~draft.mp4. Windows' Copy as Path adds the quotes.
    file = os.path.expanduser(cells.pop("path").strip('"').replace("\\", "/"))  # noqa: PTH111
    return Recording(cells.pop("recording"), folder / file, columns=cells, **fields), faults
