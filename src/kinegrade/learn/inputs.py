"""The measures that a model reads, and how far its training data reached in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.core.errors import Refusal


@dataclass(frozen=True)
class Input:
    name: str  # a `Measure.name` of the exam
    label: str  # as it reads inside a sentence
    unit: str = ""
    log: bool = False


def values_of(inputs: Sequence[Input], measures: Mapping[str, float | None]) -> Floats:
    values = np.array([measures.get(each.name) for each in inputs], dtype=float)
    lacking = [f"{inputs[i].label} ({inputs[i].name})" for i in np.flatnonzero(~np.isfinite(values)).tolist()]
    if lacking:
        raise Refusal(
            f"The model needs measures that this recording does not give: {', '.join(lacking)}.",
            "Read the other measures, and have a clinician grade it.",
        )
    return values


def transformed(inputs: Sequence[Input], values: Floats) -> Floats:
    """The values as the method sees them. The log of 0 is kept finite."""
    return np.where([each.log for each in inputs], np.log(values.clip(np.finfo(float).tiny)), values)


@dataclass(frozen=True, eq=False)
class Extent:
    """The region that the training recordings fill."""

    low: Floats  # in the measures' own units
    high: Floats
    centre: Floats  # of the transformed values
    whitening: Floats  # scaled so that the most unusual training recording lies at distance 1

    @classmethod
    def of(cls, inputs: Sequence[Input], values: Floats) -> Self:
        samples = transformed(inputs, values)
        centre = samples.mean(axis=0)
        whitening = np.linalg.pinv(np.linalg.qr(samples - centre, mode="r"))  # gives Mahalanobis distances
        farthest = np.linalg.norm((samples - centre) @ whitening, axis=1).max()
        return cls(values.min(axis=0), values.max(axis=0), centre, whitening / (farthest or 1))

    def cautions(self, inputs: Sequence[Input], values: Floats) -> list[str]:
        """A sentence for each way in which one recording lies outside the region."""
        beyond = [
            f"The {each.label}, {_amount(value, each.unit)}, is {'below' if value < low else 'above'} that "
            f"of every recording the model was trained on ({low:.3g} to {_amount(high, each.unit)})."
            for each, value, low, high in zip(inputs, values, self.low, self.high, strict=True)
            if not low <= value <= high
        ]
        distance = np.linalg.norm((transformed(inputs, values) - self.centre) @ self.whitening)
        if not beyond and round(distance, 9) > 1:
            return ["The mix of measures is more unusual than in any recording the model was trained on."]
        return beyond


def _amount(value: float, unit: str) -> str:
    return f"{value:.3g} {unit}".strip()
