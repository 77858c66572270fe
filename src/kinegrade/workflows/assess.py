"""The verb `assess`: from videos or keypoints to measures, grades and reports."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from kinegrade.core.assessment import Assessment
from kinegrade.core.cohort import Recording
from kinegrade.core.errors import UsageError
from kinegrade.exams.exam import Exam
from kinegrade.exams.registry import exam_named
from kinegrade.io.cells import parse_side
from kinegrade.io.cohort import parse_height_m
from kinegrade.io.output import check_outputs
from kinegrade.io.tables import write_table
from kinegrade.learn.model import Model
from kinegrade.report.index import write_index
from kinegrade.report.results import results_table
from kinegrade.workflows.assessor import Assessor
from kinegrade.workflows.motions import KEPT_FOLDER, MotionReader
from kinegrade.workflows.recordings import OVERLAY_ENDING, file_stems, find_recordings

INDEX_NAME, RESULTS_NAME = "index.html", "results.csv"


def assess(
    inputs: str | Path | Iterable[str | Path],
    exam: str,
    *,
    output: str | Path | None = None,
    model: str | Path | None = None,
    side: str | None = None,
    start_s: float | None = None,
    end_s: float | None = None,
    height_m: float | None = None,
    track: str | None = None,
    skeleton: str | None = None,
    units: str = "px",
    columns: Mapping[str, str] | None = None,
    overlay: bool = False,
    frames: bool = False,
    executor: Executor | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> list[Assessment]:
    """Measure and grade videos, keypoint tables, folders of them, or the rows of cohort tables.

    Returns an `Assessment` for each recording (for tapping, each hand); one that cannot be judged holds
    a refusal. With `output`, writes a report for each there, and for a batch an index and a results table.
    The other options are those of `kinegrade assess`; a cohort table's own cells win over them.
    Recordings run on `executor` if there is one. `progress` is told the share done, from 0 to 1.
    Raises `UsageError` if the call is wrong.
    """
    paths = [Path(inputs)] if isinstance(inputs, str | Path) else [Path(path) for path in inputs]
    chosen = exam_named(exam)
    if not paths:
        raise UsageError("There is nothing to assess. Give a video, a table or a folder.")
    if (overlay or frames) and output is None:
        raise UsageError("An overlay or frames need an output folder. Give one.")
    given: dict[str, Any] = {
        "side": side and parse_side(side),
        "start_s": start_s,
        "end_s": end_s,
        "height_m": None if height_m is None else parse_height_m(str(height_m)),
        "track": None if track is None else str(track),
    }
    recordings = [
        replace(each, **{name: value for name, value in given.items() if getattr(each, name) is None})
        for each in find_recordings(paths, chosen.name, columns)
    ]
    is_batch = [each.path for each in recordings] != [path.absolute() for path in paths[:1]]
    folder = None if output is None else Path(output)
    if folder:
        endings = [".html", *[OVERLAY_ENDING] * overlay]
        names = [stem + ending for stem in file_stems(recordings) for ending in endings]
        names += [INDEX_NAME, RESULTS_NAME] * is_batch
        check_outputs([folder / name for name in names], [*paths, *(each.path for each in recordings)])

    reader = MotionReader.of(chosen, skeleton, units, folder and folder / KEPT_FOLDER)
    assessor = Assessor(
        chosen, reader, _model_for(chosen, model), folder, overlay, frames, is_batch, bool(model)
    )
    assessments = assessor.run(recordings, executor, progress)
    if folder and is_batch:
        write_table(_with_cohort(results_table(assessments, chosen), recordings), folder / RESULTS_NAME)
        write_index(assessments, chosen, folder / INDEX_NAME)
        return [replace(each, index=folder / INDEX_NAME) for each in assessments]
    return assessments


def _model_for(exam: Exam, path: str | Path | None) -> Model | None:
    path = path or exam.starter_model
    model = Model.load(Path(path)) if path else None
    if model:
        model.check_exam(exam.name, [measure.name for measure in exam.measures])
    return model


def _with_cohort(results: pd.DataFrame, recordings: Sequence[Recording]) -> pd.DataFrame:
    """Add the cohort table's own columns. Those that we also write, such as `grade`, get a prefix."""
    cohort = pd.DataFrame(
        [{"subject": each.subject, **each.columns} for each in recordings], [each.name for each in recordings]
    ).dropna(axis="columns", how="all")
    return results.join(cohort.rename(columns=lambda name: "cohort_" * (name in results) + name), "recording")
