"""The contract that every method meets."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Literal, Self

from numpy.typing import ArrayLike, NDArray

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.scale import Scale

# One entry a recording, indexable by rows: a (recordings, measures) matrix, or an array of objects.
Samples = NDArray[Any]


@dataclass(eq=False)
class Method(ABC):
    """An estimator in scikit-learn's style: settings are dataclass fields, and what `fit` learns ends in `_`.

    Settings other than the scale are JSON values, since model files keep them. It does not inherit from
    `BaseEstimator`, whose import would add a second to every command.
    """

    name: ClassVar[str]
    needs: ClassVar[Literal["measures", "curves", "motion"]]

    scale: Scale

    @abstractmethod
    def fit(self, samples: Samples, grades: Ints, subjects: ArrayLike, ratings: Floats | None = None) -> Self:
        """Learn everything, scaling and tuning included, from these recordings alone.

        Any inner split is by `subjects`. `ratings` is (recordings, raters), NaN where a rater gave no grade.
        """

    @abstractmethod
    def predict_proba(self, samples: Samples) -> Floats:
        """(recordings, grades of the whole scale). A row depends on its own recording alone."""

    def explain(self, samples: Samples) -> Floats | None:
        """How far each part of each sample pushed toward a worse grade, if the method can say."""
        return None

    @abstractmethod
    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """All that `fit` learned, as numeric arrays."""

    @abstractmethod
    def from_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """Take back what `to_arrays` gave, in place of fitting."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        if unknown := settings.keys() - self.get_params().keys():
            raise ValueError(f"{self.name} has no setting {', '.join(sorted(unknown))}.")
        vars(self).update(settings)
        return self
