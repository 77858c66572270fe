"""The table of a batch's results."""

from collections.abc import Sequence

import pandas as pd

from kinegrade.core.assessment import Assessment
from kinegrade.exams.exam import Exam

OUTCOME = ["recording", "exam", "side", "track", "view", "status", "reason"]
GRADES = ["grade", "grade_low", "grade_high"]


def results_table(assessments: Sequence[Assessment], exam: Exam) -> pd.DataFrame:
    """A row for each assessment. What is unknown is missing, never zero; text is left as it came."""
    scales = [exam.scale, *(assessment.grade.scale for assessment in assessments if assessment.grade)]
    probabilities = list(dict.fromkeys(f"p_{label}" for scale in scales for label in scale.labels))
    measures = [measure.name for measure in exam.measures]
    table = pd.DataFrame(
        [_row(assessment) for assessment in assessments],
        columns=[*OUTCOME, *GRADES, *probabilities, "model", "cautions", *measures],
    )
    return table.astype(dict.fromkeys(GRADES, "Int64") | dict.fromkeys(probabilities + measures, float))


def _row(assessment: Assessment) -> dict[str, object]:
    row: dict[str, object] = {
        "recording": assessment.recording,
        "exam": assessment.exam,
        "side": assessment.side,
        "status": assessment.status,
        "reason": str(assessment.refusal) if assessment.refusal else None,
        **assessment.measures,
    }
    if findings := assessment.findings:
        row.update(track=findings.motion.track, view=findings.view)
    if grade := assessment.grade:
        row.update(zip(GRADES, (grade.value, *grade.range), strict=True))
        row.update({f"p_{grade.scale.label(g)}": p for g, p in grade.probabilities.items()})
        row.update(model=grade.model, cautions=" ".join(grade.cautions) or None)
    return row
