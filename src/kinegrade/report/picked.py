"""Which tracks an assessment rests on."""

from collections.abc import Sequence

from kinegrade.core.assessment import Assessment
from kinegrade.core.findings import Findings


def picked_tracks(findings: Findings, assessments: Sequence[Assessment]) -> list[str]:
    """The findings' own track, then any that the exam joined to it, as when a walker left and came back."""
    taken = {each.findings.motion.track for each in assessments if each.findings}
    joined = (
        bout.track
        for each in assessments
        for bout in each.bouts
        if bout.measured and bout.track not in taken and bout.side in (None, findings.side)
    )
    return [findings.motion.track, *dict.fromkeys(joined)]
