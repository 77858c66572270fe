"""Did they improve? What `compare` finds."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from kinegrade.core.findings import Measure
from kinegrade.stats.intervals import Estimate
from kinegrade.stats.paired import MeasurementError

SIGNIFICANCE = 0.05


@dataclass(frozen=True, eq=False)
class Change:
    """How one measure changed from the baseline to one other state or visit."""

    exam: str
    measure: Measure
    model: str  # for a model's grade
    baseline: str
    level: str
    pairs: pd.DataFrame  # subject, the matched columns, before, after, change and beyond_error
    subjects: pd.DataFrame  # before, after and change, as means over each subject's pairs
    estimate: Estimate
    sd: float
    p: float
    error: MeasurementError | None
    p_holm: float = math.nan

    @property
    def is_clear(self) -> bool:
        return self.p_holm < SIGNIFICANCE

    @property
    def verdict(self) -> str:
        if len(self.subjects) < 2:
            return "too few subjects"
        return self.direction(self.estimate.value) if self.is_clear else "no clear change"

    @property
    def decimals(self) -> int:
        """Enough to tell the interval's ends apart: a mean is finer than one recording's value."""
        width = self.estimate.high - self.estimate.low
        needed = math.ceil(math.log10(4 / width)) if width > 0 else 1
        return max(self.measure.decimals, needed)

    def direction(self, change: float) -> str:
        if self.measure.better is None:
            return "rose" if change > 0 else "fell"
        return "improved" if (change > 0) == (self.measure.better == "higher") else "worsened"

    def to_json(self) -> dict[str, Any]:
        beyond = self.pairs["subject"][self.pairs["beyond_error"] == 1]
        return {
            "exam": self.exam or None,
            "measure": self.measure.name,
            "model": self.model or None,
            "baseline": self.baseline,
            "level": self.level,
            "n": len(self.subjects),
            "pairs": len(self.pairs),
            "before": float(self.subjects["before"].mean()),
            "after": float(self.subjects["after"].mean()),
            "change": {name: _known(value) for name, value in self.estimate._asdict().items()},
            "p": _known(self.p),
            "p_holm": _known(self.p_holm),
            "verdict": self.verdict,
            "sem": self.error and self.error.sem,
            "smallest_detectable_change": self.error and self.error.smallest_detectable_change,
            "beyond_error": self.error and beyond.unique().tolist(),
        }


class Omission(NamedTuple):
    what: str  # "refused", "left out" or "unpaired"
    name: str  # a recording, or for "unpaired" a subject
    reason: str


@dataclass(frozen=True, eq=False)
class Comparison:
    by: str
    levels: list[str]  # the baseline first
    matched: list[str]  # the columns, of those in use, that the two halves of a pair share
    changes: list[Change]
    omissions: list[Omission]
    notes: list[str]
    simulated: bool
    report: Path | None = None

    @property
    def test_count(self) -> int:
        return sum(math.isfinite(change.p) for change in self.changes)

    @property
    def subject_count(self) -> int:
        return len({subject for change in self.changes for subject in change.subjects.index})

    def omitted(self, what: str) -> list[Omission]:
        return [each for each in self.omissions if each.what == what]


def _known(value: float) -> float | None:
    return value if math.isfinite(value) else None
