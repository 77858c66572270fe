"""All that is reported about each method."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, is_dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from kinegrade.core.arrays import Floats, Ints
from kinegrade.evaluation.columns import CovariateTests, Subgroup, covariate_tests, subgroups
from kinegrade.evaluation.raters import RaterComparison, compare_with_raters
from kinegrade.evaluation.runs import Run
from kinegrade.evaluation.scores import Constant, best_constant, estimates
from kinegrade.stats.intervals import Estimate
from kinegrade.stats.paired import holm
from kinegrade.stats.significance import chance_p, subject_means, wilcoxon_p


@dataclass(frozen=True)
class Versus:
    """Wilcoxon's signed-rank test on each subject's mean absolute error under two methods."""

    method: str  # the other one
    mae_difference: float  # this method's less the other's, averaged over subjects
    p: float
    p_holm: float


@dataclass(frozen=True, eq=False)
class Evaluation:
    """How well one method or model graded a cohort. What is undefined is NaN, and null in JSON."""

    run: Run
    split: str
    seed: int
    metrics: dict[str, Estimate]
    constant: dict[str, Constant]
    chance_p: float
    raters: RaterComparison | None
    covariates: tuple[CovariateTests, ...]
    subgroups: tuple[Subgroup, ...]
    versus: Versus | None = None  # against the first method
    cautions: tuple[str, ...] = ()
    report: Path | None = None

    @property
    def method(self) -> str:
        return self.run.name

    def to_json(self) -> dict[str, Any]:
        dataset = self.run.dataset
        return _plain(
            {
                "method": self.method,
                "n": len(dataset.grades),
                "refused": len(dataset.refused),
                "metrics": self.metrics,
                "constant": self.constant,
                "training": {name: {"value": value} for name, value in self.run.training.items()},
                "subjects": len(set(dataset.subjects)),
                "split": self.split,
                "seed": self.seed,
                "chance_p": self.chance_p,
                "versus": self.versus,
                "raters": self.raters,
                "covariates": self.covariates,
                "subgroups": self.subgroups,
                "cautions": self.cautions,
            }
        )


def evaluate_run(
    run: Run,
    split: str,
    groups: Mapping[str, dict[str, Ints]],
    covariates: Mapping[str, Floats],
    seed: int,
) -> Evaluation:
    dataset, given = run.dataset, run.predictions.grades
    return Evaluation(
        run,
        split,
        seed,
        estimates(dataset.grades, run.predictions, dataset.subjects, dataset.scale, seed),
        best_constant(dataset.grades, dataset.scale),
        chance_p(dataset.grades, given, dataset.subjects, cross_validated=run.fold is not None, seed=seed),
        compare_with_raters(dataset, given, seed),
        tuple(covariate_tests(run, column, values) for column, values in covariates.items()),
        tuple(each for column, rows in groups.items() for each in subgroups(run, column, rows, seed)),
    )


def compared_with_first(evaluations: Sequence[Evaluation]) -> list[Evaluation]:
    first, *others = evaluations
    differences = [_subject_errors(each.run) - _subject_errors(first.run) for each in others]
    p_values = np.array([wilcoxon_p(each) for each in differences])
    return [first] + [
        replace(each, versus=Versus(first.method, float(difference.mean()), float(p), float(p_holm)))
        for each, difference, p, p_holm in zip(others, differences, p_values, holm(p_values), strict=True)
    ]


def _subject_errors(run: Run) -> Floats:
    true, given = np.searchsorted(run.dataset.scale.grades, [run.dataset.grades, run.predictions.grades])
    return subject_means(np.abs(true - given), run.dataset.subjects)


def _plain(value: Any) -> Any:
    """In JSON's types."""
    if is_dataclass(value):
        value = vars(value)
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
