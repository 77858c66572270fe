"""What an exam finds in a recording."""

from dataclasses import dataclass
from typing import Literal

from kinegrade.core.arrays import Floats
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import Side


@dataclass(frozen=True)
class Measure:
    """The definition of one number that an exam reports."""

    name: str  # ends in its unit: cadence_steps_per_min
    label: str
    unit: str
    definition: str
    decimals: int = 2
    healthy_range: tuple[float, float] | None = None
    healthy_source: str | None = None  # the population and the citation
    better: Literal["higher", "lower"] | None = None  # in Parkinson's disease, where that is beyond doubt
    # False for one that tells how long the walkway or the video was: a model would learn a site's habits.
    predicts: bool = True


@dataclass(frozen=True)
class Event:
    kind: str
    side: Side | None
    time_s: float


@dataclass(frozen=True, eq=False)
class Curve:
    """A signal over time. Curves with one label share a plot; `marks` are the event kinds read from it."""

    label: str
    unit: str
    times_s: Floats
    values: Floats
    side: Side | None = None
    marks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Bout:
    """A span of one activity by one person or hand, such as a walk, a turn, tapping or tremor."""

    activity: str
    track: str
    start_s: float
    end_s: float
    side: Side | None = None
    measured: bool = False


@dataclass(frozen=True)
class Check:
    """One aspect of recording quality. It has advice only where the recording fell short."""

    label: str
    result: str
    advice: str | None = None


@dataclass(frozen=True, eq=False)
class Findings:
    motion: Motion  # the person or hand picked, over the span measured
    measures: dict[str, float | None]  # by `Measure.name`; None where this recording cannot give it
    events: tuple[Event, ...]
    curves: tuple[Curve, ...]
    quality: tuple[Check, ...]
    side: Side | None = None
    view: str | None = None
    remarks: tuple[str, ...] = ()  # sentences that a reader of the measures must see
