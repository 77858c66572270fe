"""How numbers and names read on a page."""

import math
from pathlib import Path

from kinegrade.core.grade import Grade


def is_given(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def number(value: float | None, decimals: int = 2) -> str:
    """With a true minus sign, no negative zero, and a dash for none."""
    return f"{value:z.{decimals}f}".replace("-", "\N{MINUS SIGN}") if is_given(value) else "\N{EN DASH}"


def percent(probability: float) -> str:
    """Never 0% or 100%, which would claim certainty."""
    if probability < 0.01:
        return "<1%"
    return ">99%" if probability > 0.99 else f"{probability:.0%}"


def grade_range(grade: Grade) -> str:
    low, high = (grade.scale.label(end) for end in grade.range)
    return low if low == high else f"{low} to {high}"


def without_folder(text: str, source: Path) -> str:
    """Errors quote paths, and a folder's name often identifies a patient or a user."""
    return text.replace(str(source.absolute()), source.name).replace(str(source), source.name)


def shareable_name(recording: str, source: Path) -> str:
    """The recording's name, less the folder that a batch adds where names repeat."""
    last = Path(recording).name
    return last if last and source.name.startswith(last) else recording
