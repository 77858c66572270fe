"""An evaluation's CSV tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kinegrade.evaluation.raters import rater_spread
from kinegrade.evaluation.results import Evaluation
from kinegrade.evaluation.runs import Run


def predictions_table(evaluations: Sequence[Evaluation]) -> pd.DataFrame:
    """A row for each method and recording."""
    return pd.concat([recordings_table(each.run) for each in evaluations], ignore_index=True)


def recordings_table(run: Run) -> pd.DataFrame:
    dataset, predictions = run.dataset, run.predictions
    columns = {
        "method": run.name,
        "recording": dataset.cohort["recording"].to_numpy(),
        "subject": dataset.subjects,
        "fold": run.fold,
        "true_grade": dataset.grades,
        "grade": predictions.grades,
        "grade_low": predictions.low,
        "grade_high": predictions.high,
        **{f"p_{label}": predictions.probabilities[:, k] for k, label in enumerate(dataset.scale.labels)},
    }
    if dataset.ratings is not None:
        low, high = (pd.array(end, "Int64") for end in rater_spread(dataset.ratings))
        columns |= {"raters_low": low, "raters_high": high}
    return pd.DataFrame(columns)


def metrics_table(evaluations: Sequence[Evaluation]) -> pd.DataFrame:
    """A row for each method and metric: first on all recordings, then in each subgroup."""
    rows = []
    for each in evaluations:
        whole = ("", "", len(each.run.dataset.grades), each.metrics, each.constant, each.run.training)
        groups = [(g.column, g.value, g.n, g.metrics, g.constant, None) for g in each.subgroups]
        for column, value, count, metrics, constant, training in (whole, *groups):
            for name, estimate in metrics.items():
                beside = (
                    constant[name].value if name in constant else np.nan,
                    (training or {}).get(name, np.nan),
                )
                rows.append((each.method, column, value, count, name, *estimate, *beside))
    names = ["method", "by", "group", "n", "metric", "value", "low", "high", "constant", "training"]
    return pd.DataFrame(rows, columns=names)
