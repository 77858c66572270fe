"""The index page of a batch."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from kinegrade.core.assessment import Assessment
from kinegrade.exams.exam import Exam
from kinegrade.report.page import write_page

MEASURES_SHOWN = 4  # as many as fit across A4; the results table has them all


def write_index(assessments: Sequence[Assessment], exam: Exam, path: Path) -> None:
    """Write a row for each assessment. Links are relative, so the folder can be moved."""
    write_page(
        "index.html",
        path,
        exam=exam,
        rows=[(each, each.report and _link(each.report, path.parent)) for each in assessments],
        measures=exam.measures[:MEASURES_SHOWN],
        refused=sum(each.refusal is not None for each in assessments),
        models=sorted({each.grade.model for each in assessments if each.grade}),
    )


def _link(report: Path, folder: Path) -> str:
    return quote(os.fsencode(Path(os.path.relpath(report, folder)).as_posix()))
