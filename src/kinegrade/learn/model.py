"""A fitted method, with all that it takes to grade a recording and to judge the grade."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from numpy.typing import ArrayLike

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.errors import UsageError
from kinegrade.core.findings import Findings
from kinegrade.core.grade import Grade
from kinegrade.core.motion import Units
from kinegrade.core.scale import Scale
from kinegrade.io.model_file import Contents, damaged, read_model_file, write_model_file
from kinegrade.learn.decisions import calibrate, grade_ranges, median_grades
from kinegrade.learn.inputs import Extent, Input, transformed, values_of
from kinegrade.learn.method import Method
from kinegrade.learn.registry import METHODS

KEYPOINTS_IN = {"px": "keypoints in pixels, from video", "m": "keypoints in metres"}


@dataclass(frozen=True)
class Card:
    """What a reader of a grade should know about the model, ready to print."""

    title: str
    experimental: bool
    population: str
    validation: dict[str, str]  # label: figure
    method: str  # names the decision rule
    limits: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Model:
    label: str
    exam: str
    units: Units  # of the training keypoints
    inputs: tuple[Input, ...]
    card: Card
    method: Method
    range_cut: float  # grades at least this probable are in the range
    extent: Extent

    @classmethod
    def fit(
        cls,
        method: Method,
        values: Floats,
        grades: Ints,
        subjects: ArrayLike,
        ratings: Floats | None = None,
        *,
        label: str,
        exam: str,
        units: Units,
        inputs: Sequence[Input],
        card: Card,
    ) -> Self:
        """Fit and calibrate a copy of the method. `values` is (recordings, inputs), before any log."""
        training = transformed(inputs, values), grades, subjects, ratings
        fitted, cut = replace(method).fit(*training), calibrate(method, *training)
        return cls(label, exam, units, tuple(inputs), card, fitted, cut, Extent.of(inputs, values))

    @cached_property
    def name(self) -> str:
        """The label and a hash of the content, so that two different models never share a name."""
        return f"{self.label}-{self._contents().sha256[:8]}"

    @property
    def scale(self) -> Scale:
        return self.method.scale

    def grade(self, findings: Findings) -> Grade:
        """Raises a `Refusal` if the findings lack a measure that the model needs."""
        values = values_of(self.inputs, findings.measures)
        probabilities = self.method.predict_proba(transformed(self.inputs, values[None]))
        given = median_grades(probabilities, self.scale)
        low, high = grade_ranges(probabilities, given, self.range_cut, self.scale)
        cautions = self.extent.cautions(self.inputs, values)
        if findings.motion.units != self.units:
            cautions.append(
                f"The model was trained on {KEYPOINTS_IN[self.units]}, "
                f"and this recording has {KEYPOINTS_IN[findings.motion.units]}."
            )
        by_grade = dict(zip(self.scale.grades, probabilities[0].tolist(), strict=True))
        return Grade(
            given.item(), self.scale, self.name, by_grade, (low.item(), high.item()), tuple(cautions)
        )

    def save(self, path: Path) -> None:
        write_model_file(self._contents(), path)

    @classmethod
    def load(cls, path: Path) -> Self:
        contents = read_model_file(path)
        about = contents.about
        try:
            if about["method"] not in METHODS:
                raise UsageError(f"{path} uses the unknown method {about['method']!r}. Upgrade kinegrade.")
            method = METHODS[about["method"]](Scale(**_with_tuples(about["scale"])), **about["settings"])
            return cls(
                about["label"],
                about["exam"],
                about["units"],
                tuple(Input(**each) for each in about["inputs"]),
                Card(**_with_tuples(about["card"])),
                method.from_arrays(contents.arrays["method"]),
                about["range_cut"],
                Extent(**contents.arrays["extent"]),
            )
        except (AttributeError, KeyError, TypeError) as error:
            raise damaged(path) from error

    def _contents(self) -> Contents:
        settings = self.method.get_params()
        about = {
            "label": self.label,
            "exam": self.exam,
            "units": self.units,
            "scale": asdict(settings.pop("scale")),
            "inputs": [asdict(each) for each in self.inputs],
            "method": self.method.name,
            "settings": settings,
            "range_cut": self.range_cut,
            "card": asdict(self.card),
        }
        return Contents(about, {"method": self.method.to_arrays(), "extent": asdict(self.extent)})


def _with_tuples(from_json: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in from_json.items()}
