"""A stretch of a recording."""

import math

from kinegrade.core.errors import UsageError

WHOLE_S = (0.0, math.inf)


def span_s(start_s: float | None, end_s: float | None) -> tuple[float, float]:
    """The start and the end, where one left out is the recording's own."""
    start_s, end_s = start_s or 0.0, math.inf if end_s is None else end_s
    if not 0 <= start_s < end_s:
        raise UsageError(f"The span {start_s:g} s to {end_s:g} s is empty. Put --end after --start.")
    return start_s, end_s
