"""What every exam provides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kinegrade.core.errors import Refusal
from kinegrade.core.findings import Bout, Findings, Measure
from kinegrade.core.motion import Motion
from kinegrade.core.scale import Scale
from kinegrade.core.skeleton import Part, Side


@dataclass(frozen=True)
class Given:
    """What the user said about a recording. The motions are already cut to their span and track."""

    side: Side | None = None
    height_m: float | None = None
    span: bool = False  # they chose the span, so do not ask for one


class Examination(NamedTuple):
    outcomes: list[Findings | Refusal]  # at least one: for the walker, or for each hand examined
    bouts: list[Bout]


@dataclass(frozen=True)
class Exam:
    name: str
    title: str
    item: str  # the scale item, by number only: its wording is under copyright
    part: Part
    scale: Scale
    measures: tuple[Measure, ...]
    examine: Callable[[Sequence[Motion], Given], Examination]  # given at least one motion, each with frames
    limits: str  # what the video cannot show, for every report
    filming: tuple[str, ...]  # how to record it well, a sentence each
    starter_model: Path | None = None
