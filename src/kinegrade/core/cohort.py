"""The recordings of a study."""

from dataclasses import dataclass, field
from pathlib import Path

from kinegrade.core.skeleton import Side


@dataclass(frozen=True)
class Recording:
    """What gets one grade: a file, or a span or side of one."""

    name: str
    path: Path
    subject: str | None = None
    exam: str | None = None
    side: Side | None = None
    start_s: float | None = None
    end_s: float | None = None
    height_m: float | None = None
    track: str | None = None
    columns: dict[str, str] = field(default_factory=dict)  # the table's other columns, as text


@dataclass(frozen=True)
class Cohort:
    recordings: tuple[Recording, ...]
