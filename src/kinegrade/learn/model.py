"""A fitted method, with all that it takes to grade a recording and to judge the grade."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.core.dataset import Dataset, Input
from kinegrade.core.errors import Refusal, UsageError
from kinegrade.core.findings import Findings
from kinegrade.core.grade import Grade, Influence
from kinegrade.core.scale import Scale
from kinegrade.io.model_file import Contents, damaged, read_model_file, write_model_file
from kinegrade.learn.decisions import Decision, Predictions
from kinegrade.learn.influence import pushes
from kinegrade.learn.inputs import Extent, listed, transformed
from kinegrade.learn.method import Method
from kinegrade.learn.registry import METHODS

LEAST_PUSH = 0.005  # in log odds
UNCHECKED = "A table of features names no view or instrument, so kinegrade cannot check that the model fits."


@dataclass(frozen=True)
class Card:
    """What a reader of a grade should know about the model, ready to print."""

    title: str
    experimental: bool
    population: str
    validation: dict[str, str]  # label: figure
    method: str  # names the decision rule
    limits: tuple[str, ...]
    refused: int = 0  # recordings of the training cohort that gave no measures

    def __str__(self) -> str:
        figures = (f"  {label}: {figure}" for label, figure in self.validation.items())
        return "\n".join([self.title, self.method, f"Trained on: {self.population}", *figures, *self.limits])


@dataclass(frozen=True, eq=False)
class Model:
    label: str
    exam: str | None  # None if it learned from a features table; it then knows no views or sources
    views: tuple[str, ...]
    sources: tuple[str, ...]  # each a `Motion.source`
    inputs: tuple[Input, ...]
    card: Card
    method: Method
    decision: Decision
    extent: Extent
    covariates: tuple[str, ...] = ()  # the inputs that come from a cohort table's own columns

    @cached_property
    def name(self) -> str:
        """The label and a hash of the content, so that two different models never share a name."""
        return f"{self.label}-{self._contents().sha256[:8]}"

    @property
    def scale(self) -> Scale:
        return self.method.scale

    def mismatch(self, exam: str | None, view: str | None, source: str | None) -> str | None:
        """Why the model is not made for such input, if it is not. What is unknown is no mismatch."""
        if exam and self.exam and exam != self.exam:
            return f"The model grades {self.exam}, not {exam}."
        if source and self.sources and source not in self.sources:
            return f"The model was trained on {' and '.join(self.sources)}, and this recording is {source}."
        if view and self.views and view not in self.views:
            return (
                f"The model was trained on the {' or '.join(self.views)} view, and this is the {view} view."
            )
        return None

    def check_exam(self, exam: str, measures: Collection[str]) -> None:
        """Raise a `UsageError` unless the model can grade from this exam's measures alone."""
        if mismatch := self.mismatch(exam, None, None):
            raise UsageError(f"{mismatch} Give a {exam} model.")
        foreign = [each.name for each in self.inputs if each.name not in measures]
        if set(foreign) - set(self.covariates):
            raise UsageError(
                f"The model reads {listed(foreign)}, which the {exam} exam does not measure. "
                f"Grade with kinegrade predict --features, or train a model with --exam {exam}."
            )
        if foreign:
            raise UsageError(
                f"The model also reads {listed(foreign)} from a cohort table. "
                "Grade with kinegrade predict, or train a model without --predictor."
            )

    def predict(self, dataset: Dataset) -> Predictions:
        """An answer for every row, whatever its view, source or missing values: this is for testing."""
        return self.decision(self._probabilities(self._values(dataset)), self.scale)

    def grade(self, findings: Findings) -> Grade:
        """Raises a `Refusal` for input that the model was not made for, or that lacks what it relies on."""
        values = np.array([findings.measures.get(each.name) for each in self.inputs], dtype=float)
        values[np.isinf(values)] = np.nan
        cautions = self._check(values, findings.view, findings.motion.source)
        predictions = self.decision(self._probabilities(values[None]), self.scale)
        return self._grade(predictions, 0, cautions, self._influences(values))

    def grade_rows(self, dataset: Dataset) -> list[Grade | Refusal]:
        """The outcome of `grade` for each row of a dataset, without influences."""
        values = self._values(dataset)
        predictions = self.decision(self._probabilities(values), self.scale)
        origins = (
            dataset.cohort[["view", "source"]].to_numpy() if dataset.exam else [(None, None)] * len(values)
        )
        outcomes: list[Grade | Refusal] = []
        for row, (view, source) in enumerate(origins):
            try:
                outcomes.append(self._grade(predictions, row, self._check(values[row], view, source)))
            except Refusal as refusal:
                outcomes.append(refusal)
        return outcomes

    def save(self, path: str | Path) -> None:
        write_model_file(self._contents(), Path(path))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        contents = read_model_file(path := Path(path))
        try:
            about = _with_tuples(contents.about)
            if about["method"] not in METHODS:
                raise UsageError(f"{path} uses the unknown method {about['method']!r}. Upgrade kinegrade.")
            method = METHODS[about["method"]](Scale(**_with_tuples(about["scale"])), **about["settings"])
            return cls(
                about["label"],
                about["exam"],
                about["views"],
                about["sources"],
                tuple(Input(**each) for each in about["inputs"]),
                Card(**_with_tuples(about["card"])),
                method.from_arrays(contents.arrays["method"]),
                Decision(**_with_tuples(about["decision"])),
                Extent(**contents.arrays["extent"]),
                about["covariates"],
            )
        except (AttributeError, LookupError, TypeError) as error:
            raise damaged(path) from error

    def _values(self, dataset: Dataset) -> Floats:
        columns = {each.name: column for column, each in enumerate(dataset.inputs)}
        if absent := [each.name for each in self.inputs if each.name not in columns]:
            raise UsageError(
                f"The model reads {listed(absent)}, which these data lack. "
                "Give the same exam, or the same columns, as in training."
            )
        values = dataset.values[:, [columns[each.name] for each in self.inputs]]
        return np.where(np.isfinite(values), values, np.nan)

    def _probabilities(self, values: Floats) -> Floats:
        return self.method.predict_proba(transformed(self.inputs, values))

    def _check(self, values: Floats, view: str | None, source: str | None) -> list[str]:
        if mismatch := self.mismatch(None, view, source):
            raise Refusal(mismatch, "Record it as in training, or use a model trained on recordings like it.")
        # Between two features tables, there is nothing to check and nothing to warn of.
        return self.extent.check(self.inputs, values) + [UNCHECKED] * (bool(source) != bool(self.sources))

    def _influences(self, values: Floats) -> tuple[Influence, ...]:
        typical = self.extent.typical
        columns = values.tolist(), typical.tolist(), pushes(self._probabilities, values, typical).tolist()
        every = (Influence(*each) for each in zip(self.inputs, *columns, strict=True))
        felt = (each for each in every if abs(each.log_odds) >= LEAST_PUSH)
        return tuple(sorted(felt, key=lambda each: -abs(each.log_odds)))

    def _grade(
        self, predictions: Predictions, row: int, cautions: list[str], influences: tuple[Influence, ...] = ()
    ) -> Grade:
        probabilities, value, low, high = (column[row].tolist() for column in predictions)
        by_grade = dict(zip(self.scale.grades, probabilities, strict=True))
        return Grade(value, self.scale, self.name, by_grade, (low, high), tuple(cautions), influences)

    def _contents(self) -> Contents:
        settings = self.method.get_params()
        about = {
            "label": self.label,
            "exam": self.exam,
            "views": self.views,
            "sources": self.sources,
            "scale": asdict(settings.pop("scale")),
            "inputs": [asdict(each) for each in self.inputs],
            "covariates": self.covariates,
            "method": self.method.name,
            "settings": settings,
            "decision": asdict(self.decision),
            "card": asdict(self.card),
        }
        return Contents(about, {"method": dict(self.method.to_arrays()), "extent": asdict(self.extent)})


def _with_tuples(from_json: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in from_json.items()}
