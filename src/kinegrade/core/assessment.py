"""The outcome for one recording, or for one hand in it."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from kinegrade.core.errors import Refusal
from kinegrade.core.findings import Bout, Findings
from kinegrade.core.grade import Grade
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import Side


@dataclass(frozen=True, eq=False)
class Assessment:
    """Holds findings or a refusal; both, where the chosen model is not made for this recording.

    Findings may come without a grade: `why_ungraded` then says why.
    """

    recording: str
    exam: str
    source: Path
    side: Side | None = None
    findings: Findings | None = None
    refusal: Refusal | None = None
    grade: Grade | None = None
    why_ungraded: str | None = None
    motions: tuple[Motion, ...] = ()  # everyone who was tracked
    bouts: tuple[Bout, ...] = ()  # every bout found in the recording, measured or not
    report: Path | None = None
    index: Path | None = None  # the page that lists its batch

    @property
    def status(self) -> str:
        return "refused" if self.refusal else "ok"

    @property
    def measures(self) -> dict[str, float | None]:
        return self.findings.measures if self.findings else {}

    def to_json(self) -> dict[str, Any]:
        """The object that `assess --json` prints."""
        findings, grade = self.findings, self.grade
        return {
            "recording": self.recording,
            "exam": self.exam,
            "side": self.side,
            "status": self.status,
            "reason": str(self.refusal) if self.refusal else None,
            "measures": self.measures,
            "events": [asdict(event) for event in findings.events] if findings else [],
            "grade": grade
            and {
                "value": grade.value,
                "range": list(grade.range),
                "probabilities": {grade.scale.label(g): p for g, p in grade.probabilities.items()},
                "model": grade.model,
                "cautions": list(grade.cautions),
                "influences": {each.input.name: each.log_odds for each in grade.influences},
            },
            "why_ungraded": self.why_ungraded,
            "track": findings and findings.motion.track,
            "view": findings and findings.view,
            "bouts": [asdict(bout) for bout in self.bouts],
            "remarks": list(findings.remarks) if findings else [],
            "quality": [asdict(check) for check in findings.quality] if findings else [],
            "report": self.report and str(self.report),
        }
