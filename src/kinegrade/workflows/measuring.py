"""An exam's measures for the recordings of a cohort."""

from collections.abc import Callable
from concurrent.futures import Executor
from itertools import compress, groupby
from pathlib import Path

import pandas as pd

from kinegrade.core.assessment import Assessment
from kinegrade.core.dataset import Input
from kinegrade.exams.registry import exam_named
from kinegrade.io.cohort import recordings_in
from kinegrade.io.problems import Problems
from kinegrade.workflows.assessor import Assessor
from kinegrade.workflows.motions import MotionReader
from kinegrade.workflows.recordings import of_exam

TWO_HANDS = (
    "Both hands tap, and the cohort gives one grade. Give each hand a row, with its `side` or its span."
)


class Measuring:
    """Checks the cohort's rows of one exam when made, and measures them when asked."""

    def __init__(self, exam: str, cohort: Path, table: pd.DataFrame, problems: Problems) -> None:
        self.exam = exam_named(exam)
        self.inputs = [
            Input(m.name, m.label[0].lower() + m.label[1:], m.unit) for m in self.exam.measures if m.predicts
        ]
        recordings = recordings_in(cohort, table, problems)
        chosen = of_exam(recordings, self.exam.name, cohort)
        self.table, self._recordings = table[chosen], list(compress(recordings, chosen))
        for (row, text), recording in zip(self.table["path"].items(), self._recordings, strict=True):
            if text and not recording.path.is_file():
                problems.add(
                    cohort, row, f"there is no file {recording.path}. Give its path from the table's folder."
                )

    def measure(
        self,
        names: pd.Series,
        skeleton: str | None,
        units: str,
        kept: Path | None,
        executor: Executor | None,
        progress: Callable[[float], None],
    ) -> pd.DataFrame:
        """A row for each named recording: its view, source and measures, or the reason why it has none."""
        wanted = set(names)
        assessor = Assessor(self.exam, MotionReader.of(self.exam, skeleton, units, kept))
        assessments = assessor.run(
            [each for each in self._recordings if each.name in wanted], executor, progress
        )
        rows = [_row(list(hands)) for _, hands in groupby(assessments, lambda each: each.recording)]
        texts = ["view", "source", "reason"]
        table = pd.DataFrame(rows, columns=[*texts, *(each.name for each in self.inputs)], dtype=object)
        return table.fillna(dict.fromkeys(texts, ""))


def _row(hands: list[Assessment]) -> dict[str, object]:
    if len(hands) > 1:
        return {"reason": TWO_HANDS}
    if not (findings := hands[0].findings):
        return {"reason": str(hands[0].refusal)}
    return {"view": findings.view, "source": findings.motion.source, **findings.measures}
