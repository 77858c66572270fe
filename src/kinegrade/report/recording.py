"""The report on one recording."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kinegrade.core.assessment import Assessment
from kinegrade.exams.exam import Exam
from kinegrade.report.animation import animation
from kinegrade.report.curves import plots
from kinegrade.report.page import write_page
from kinegrade.report.picked import picked_tracks
from kinegrade.report.wording import is_given, number, shareable_name

if TYPE_CHECKING:
    from kinegrade.learn.model import Model


def write_report(
    assessments: Sequence[Assessment],
    exam: Exam,
    model: "Model | None",
    path: Path,
    stills: Sequence[tuple[float, bytes]] = (),
) -> None:
    """Write one self-contained page for a recording's assessments: the walker's, or one for each hand.

    The page names no folder, and holds no video frames but `stills`, each a time in seconds and a JPEG.
    """
    first = assessments[0]
    findings = [each.findings for each in assessments if each.findings]
    picked = {each.motion: picked_tracks(each, assessments) for each in findings}
    motions = {motion.track: motion for motion in picked}  # those in `motions` are whole, so they win
    motions |= {motion.track: motion for each in assessments for motion in each.motions}
    bouts = dict.fromkeys(bout for each in assessments for bout in each.bouts)
    given = [m for m in exam.measures if any(is_given(each.measures.get(m.name)) for each in findings)]
    write_page(
        "recording.html",
        path,
        name=shareable_name(first.recording, first.source),
        source=first.source,
        exam=exam,
        model=model,
        assessments=assessments,
        measured=[each for each in assessments if each.findings],
        given=given,
        not_given=[measure for measure in exam.measures if measure not in given],
        sources=list(dict.fromkeys(m.healthy_source for m in given if m.healthy_range and m.healthy_source)),
        plots=plots(assessments),
        event_kinds=list(dict.fromkeys(k for each in findings for curve in each.curves for k in curve.marks)),
        animation=animation(list(motions.values()), picked),
        stills=stills,
        significant=_significant,
        bouts=sorted(bouts, key=lambda bout: bout.start_s),
        fell_short=len(findings) < len(assessments)
        or any(check.advice for each in findings for check in each.quality),
    )


def _significant(value: float) -> str:
    """Two or three digits, for measures whose size the page does not know."""
    return number(value, 2 - (abs(value) >= 10) - (abs(value) >= 100) + (0 < abs(value) < 0.1))
