"""What the terminal shows: progress on standard error, results on standard output."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kinegrade.core.assessment import Assessment

BATCH_MEASURES = 2


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the share done. The bar appears when it is first called."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal)
    task = bar.add_task(label, total=1)

    def show(share: float) -> None:
        bar.start()
        bar.update(task, completed=share)

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()


def print_summary(assessments: Sequence["Assessment"]) -> None:
    """Everything about each recording, or for a batch a line each and the path of its index."""
    from kinegrade.exams.registry import EXAMS

    for each in assessments:
        measures = [
            (measure.label, f"{value:.{measure.decimals}f} {measure.unit}".strip())
            for measure in EXAMS[each.exam].measures
            if (value := each.measures.get(measure.name)) is not None
        ]
        name = each.recording + (f" ({each.side})" if each.side else "")
        if each.index:
            parts = [*(f"{label} {value}" for label, value in measures[:BATCH_MEASURES]), _verdict(each)]
            print(f"{name}: {'; '.join(filter(None, parts))}")
            continue
        print(
            f"{name}: {EXAMS[each.exam].title}"
            + (f", track {each.findings.motion.track}" if each.findings else "")
        )
        notes = [_verdict(each) or f"No grade. {each.why_ungraded}"]
        notes += [
            *(each.grade.cautions if each.grade else ()),
            *(each.findings.remarks if each.findings else ()),
        ]
        width = max((len(label) for label, _ in measures), default=0)
        for line in (
            *notes,
            *(f"{label:{width}}  {value}" for label, value in measures),
            f"Report: {each.report}",
        ):
            print(f"  {line}")
    if assessments and assessments[0].index:
        refused = sum(each.refusal is not None for each in assessments)
        print(f"{len(assessments) - refused} measured, {refused} refused. Index: {assessments[0].index}")


def _verdict(assessment: "Assessment") -> str:
    if assessment.refusal:
        return f"Refused. {assessment.refusal}"
    if not (grade := assessment.grade):
        return ""
    from kinegrade.report.wording import grade_range

    return f"Grade {grade.scale.label(grade.value)} (plausible range: {grade_range(grade)}), by {grade.model}"
