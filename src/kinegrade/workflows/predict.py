"""The verb `predict`: a grade for each recording of a cohort, from a model."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from pathlib import Path

import pandas as pd

from kinegrade.core.errors import Refusal
from kinegrade.core.grade import Grade
from kinegrade.io.cohort import cohort_table
from kinegrade.io.problems import Problems
from kinegrade.io.tables import write_table
from kinegrade.learn.model import Model
from kinegrade.workflows.dataset import Sources, load_dataset
from kinegrade.workflows.model_sources import sources_for
from kinegrade.workflows.output_file import keypoints_beside

GRADES = ["grade", "grade_low", "grade_high"]
OTHER_EXAM = "The cohort lists it under another exam than the model's."


def predict(
    cohort: str | Path,
    model: str | Path | Model,
    *,
    output: str | Path | None = None,
    exam: str | None = None,
    features: str | Path | None = None,
    columns: Mapping[str, str] | None = None,
    skeleton: str | None = None,
    units: str = "px",
    executor: Executor | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> pd.DataFrame:
    """A row for each recording, in the cohort's order. A refused one has a reason and no grade.

    Without `features`, the cohort's files are measured, by default with the model's own exam. With `output`,
    the table is written there as CSV, and tracked keypoints are kept in a folder beside it.
    Raises `UsageError` if the call or a table is wrong.
    """
    model_files = [] if isinstance(model, Model) else [Path(model)]
    model = model if isinstance(model, Model) else Model.load(model)
    given = Sources(exam=exam, features=features, columns=columns or {}, skeleton=skeleton, units=units)
    sources = sources_for(model, given)
    kept = keypoints_beside(output, cohort, sources, model_files)
    dataset = load_dataset(
        cohort, keypoints_folder=kept, graded=False, executor=executor, progress=progress, **sources
    )
    outcomes: dict[str, Grade | Refusal] = {
        each.recording: Refusal(each.reason, "") for each in dataset.refused
    }
    outcomes.update(zip(dataset.cohort["recording"], model.grade_rows(dataset), strict=True))
    names = cohort_table(Path(cohort), ["recording"], columns, Problems())["recording"]
    rows = [
        {"recording": name, "model": model.name, **_cells(outcomes.get(name, Refusal(OTHER_EXAM, "")))}
        for name in names
    ]
    probabilities = [f"p_{label}" for label in model.scale.labels]
    header = ["recording", "grade", *probabilities, *GRADES[1:], "model", "status", "reason", "cautions"]
    table = pd.DataFrame(rows, columns=header).astype(dict.fromkeys(GRADES, "Int64"))
    if output:
        write_table(table, Path(output))
    return table


def _cells(outcome: Grade | Refusal) -> dict[str, object]:
    if isinstance(outcome, Refusal):
        return {"status": "refused", "reason": str(outcome)}
    return {
        **dict(zip(GRADES, (outcome.value, *outcome.range), strict=True)),
        **{f"p_{outcome.scale.label(grade)}": p for grade, p in outcome.probabilities.items()},
        "status": "ok",
        "cautions": " ".join(outcome.cautions) or None,
    }
