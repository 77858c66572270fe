"""The measures that a model reads, and how far its training data reached in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.dataset import Input
from kinegrade.core.errors import Refusal
from kinegrade.core.wording import first_few
from kinegrade.learn.influence import Predict, changes
from kinegrade.learn.scaling import Scaling, unexplained

KEY_INPUTS = 5  # cautions look at these only: among many, some measure is always out of range
# Shares of a model's importance that may be lost with missing measures, after the others have told what they
# can: without a caution, without a refusal, and without one where a training recording lost as much.
UNNOTICED, MAY_LOSE, MAY_LOSE_AT_MOST = 0.05, 0.2, 0.5
NAMES_SHOWN = 6


def transformed(inputs: Sequence[Input], values: Floats) -> Floats:
    """The values as the method sees them. The log of 0 is kept finite."""
    return np.where([each.log for each in inputs], np.log(values.clip(np.finfo(float).tiny)), values)


def listed(names: Sequence[str]) -> str:
    return first_few(names, NAMES_SHOWN)


@dataclass(frozen=True, eq=False)
class Extent:
    """The region that the training recordings fill, and how much each measure matters there."""

    low: Floats  # these three in the measures' own units
    typical: Floats
    high: Floats
    importance: Floats  # shares of 1
    loadings: Floats  # how the measures go together
    may_lose: Floats  # a share of the importance
    key: Ints  # the most important inputs
    centre: Floats  # of their transformed values
    whitening: Floats  # scaled so that the most unusual training recording lies at distance 1

    @classmethod
    def of(cls, inputs: Sequence[Input], values: Floats, predict: Predict) -> Self:
        low, lower, typical, upper, high = np.nanpercentile(values, [0, 5, 50, 95, 100], axis=0)
        swing = sum(np.abs(changes(predict, typical, end)) for end in (lower, upper)) + np.full(
            len(low), 1e-9
        )
        importance = swing / swing.sum()
        loadings = Scaling.ranked(values).loadings
        lost = unexplained(loadings, ~np.isnan(values)) @ importance
        may_lose = lost.max().clip(MAY_LOSE, MAY_LOSE_AT_MOST)
        key = np.sort(np.argsort(-importance, stable=True)[:KEY_INPUTS])
        samples = transformed(inputs, values)[:, key]
        centre = np.nanmean(samples, axis=0)
        centred = np.nan_to_num(samples - centre)
        whitening = np.linalg.pinv(np.linalg.qr(centred, mode="r"))  # gives Mahalanobis distances
        farthest = np.linalg.norm(centred @ whitening, axis=1).max()
        return cls(
            low, typical, high, importance, loadings, may_lose, key, centre, whitening / (farthest or 1)
        )

    def check(self, inputs: Sequence[Input], values: Floats) -> list[str]:
        """The cautions for one recording. Raises a `Refusal` if it lacks the measures that matter."""
        lacking = [i for i in np.argsort(-self.importance, stable=True).tolist() if np.isnan(values[i])]
        names = listed([inputs[i].name for i in lacking])
        lost = unexplained(self.loadings, ~np.isnan(values[None]))[0] @ self.importance if lacking else 0
        if lost > self.may_lose + 1e-9:
            raise Refusal(
                f"The model relies on measures that this recording does not give: {names}.",
                "Supply them or record again, or have a clinician grade it.",
            )
        estimated = [f"The model estimated what this recording does not give: {names}."] * bool(
            lost > UNNOTICED
        )
        return self._unusual(inputs, values) + estimated

    def _unusual(self, inputs: Sequence[Input], values: Floats) -> list[str]:
        beyond = []
        for i in self.key.tolist():
            value, low, high, unit = values[i], self.low[i], self.high[i], inputs[i].unit
            if value < low or value > high:
                side = "below" if value < low else "above"
                beyond.append(
                    f"The {inputs[i].label}, {_amount(value, unit)}, is {side} "
                    f"that of every recording the model was trained on ({low:.3g} to {_amount(high, unit)})."
                )
        if beyond:
            return beyond
        distance = np.linalg.norm((transformed(inputs, values)[self.key] - self.centre) @ self.whitening)
        unusual = "The mix of measures is more unusual than in any recording the model was trained on."
        return [unusual] if distance > 1 + 1e-9 else []


def _amount(value: float, unit: str) -> str:
    return f"{value:.3g} {unit}".replace(" °", "°").strip()
