"""The exams by name."""

from kinegrade.core.errors import UsageError
from kinegrade.exams.exam import Exam
from kinegrade.exams.gait import GAIT
from kinegrade.exams.tapping import TAPPING

EXAMS = {exam.name: exam for exam in (GAIT, TAPPING)}


def exam_named(name: str) -> Exam:
    try:
        return EXAMS[name.strip().lower()]
    except KeyError:
        raise UsageError(f"There is no exam {name!r}. Choose from {', '.join(EXAMS)}.") from None
