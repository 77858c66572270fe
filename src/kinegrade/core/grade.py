"""A model's answer."""

from dataclasses import dataclass

from kinegrade.core.scale import Scale


@dataclass(frozen=True)
class Grade:
    value: int
    scale: Scale
    model: str
    probabilities: dict[int, float]
    range: tuple[int, int]  # the lowest and highest plausible grade
    cautions: tuple[str, ...] = ()  # ways in which the recording is outside what the model was trained on
