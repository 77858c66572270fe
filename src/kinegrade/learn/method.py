"""The contract that every method meets."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.scale import Scale
from kinegrade.stats.splits import Fold, subject_folds

# One entry a recording, indexable by rows: a (recordings, measures) matrix, or an array of objects.
Samples = NDArray[Any]
Arrays = Mapping[str, NDArray[Any]]

INNER_FOLDS = 5


@dataclass(eq=False)
class Method(ABC):
    """An estimator in scikit-learn's style: settings are dataclass fields, and what `fit` learns ends in `_`.

    Settings other than the scale are JSON values, since model files keep them. It does not inherit from
    `BaseEstimator`, whose import would add a second to every command.
    """

    name: ClassVar[str]
    needs: ClassVar[Literal["measures", "curves", "motion"]]

    scale: Scale
    seed: int = 0

    @abstractmethod
    def fit(self, samples: Samples, grades: Ints, subjects: ArrayLike, ratings: Floats | None = None) -> Self:
        """Learn everything, imputation, scaling and tuning included, from these recordings alone.

        Any inner split is by `subjects`. `ratings` is (recordings, raters), NaN where a rater gave no grade;
        it is given when the method is to learn from every rater. A fold may hold a single grade.
        """

    @abstractmethod
    def predict_proba(self, samples: Samples) -> Floats:
        """(recordings, grades of the whole scale). A row depends on its own recording alone."""

    def fit_held_out(
        self, samples: Samples, grades: Ints, subjects: ArrayLike, ratings: Floats | None = None
    ) -> Floats:
        """Fit, and give each recording's probabilities from a copy that never saw its subject."""
        self.fit(samples, grades, subjects, ratings)
        subjects = np.asarray(subjects)
        probabilities = np.empty((len(grades), len(self.scale.grades)))
        for train, test in self.inner_folds(subjects, grades):
            their_ratings = None if ratings is None else ratings[train]
            copy = replace(self).fit(samples[train], grades[train], subjects[train], their_ratings)
            probabilities[test] = copy.predict_proba(samples[test])
        return probabilities

    def inner_folds(self, subjects: ArrayLike, grades: Ints) -> list[Fold]:
        return subject_folds(subjects, grades, INNER_FOLDS, self.seed)

    @abstractmethod
    def describe(self, names: list[str]) -> str:
        """Sentences on the fitted method for the model's card, given the names of its inputs."""

    @abstractmethod
    def to_arrays(self) -> Arrays:
        """All that `fit` learned, as numeric arrays."""

    @abstractmethod
    def from_arrays(self, arrays: Arrays) -> Self:
        """Take back what `to_arrays` gave, in place of fitting."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        if unknown := settings.keys() - self.get_params().keys():
            raise ValueError(f"{self.name} has no setting {', '.join(sorted(unknown))}.")
        vars(self).update(settings)
        return self


def packed(**parts: Any) -> Arrays:
    """The fields of several dataclasses of arrays, as `part.field`."""
    return {
        f"{name}.{key}": np.asarray(value)
        for name, part in parts.items()
        for key, value in vars(part).items()
    }


def unpacked(arrays: Arrays, part: str) -> dict[str, Any]:
    return {
        key.removeprefix(f"{part}."): array for key, array in arrays.items() if key.startswith(f"{part}.")
    }
