"""A model's answer."""

import math
from dataclasses import dataclass

from kinegrade.core.dataset import Input
from kinegrade.core.scale import Scale


@dataclass(frozen=True)
class Influence:
    """How one measure moved a grade."""

    input: Input
    value: float
    typical: float  # the median in training
    log_odds: float  # of a worse grade, against a typical value

    @property
    def odds_factor(self) -> float:
        """By how much it multiplies the odds of the direction that it favours."""
        return math.exp(abs(self.log_odds))


@dataclass(frozen=True)
class Grade:
    value: int
    scale: Scale
    model: str
    probabilities: dict[int, float]
    range: tuple[int, int]  # the lowest and highest plausible grade
    cautions: tuple[str, ...] = ()  # ways in which the recording is outside what the model was trained on
    influences: tuple[Influence, ...] = ()  # the strongest first
