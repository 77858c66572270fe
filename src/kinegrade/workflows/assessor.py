"""One recording, from its file to its report."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from kinegrade.core.assessment import Assessment
from kinegrade.core.cohort import Recording
from kinegrade.core.errors import KinegradeError, Refusal, UsageError
from kinegrade.core.findings import Findings
from kinegrade.core.motion import Motion
from kinegrade.core.span import WHOLE_S, span_s
from kinegrade.exams.exam import Exam, Given
from kinegrade.learn.model import Model
from kinegrade.report.picked import picked_tracks
from kinegrade.report.recording import write_report
from kinegrade.workflows.motions import MotionReader
from kinegrade.workflows.recordings import OVERLAY_ENDING, file_stems, is_table

log = logging.getLogger(__name__)

STILLS = 4
NO_MODEL = (
    "No {exam} model ships with kinegrade, because no open data supports one. Train one on your own rated "
    "recordings (kinegrade train cohort.csv --exam {exam} -o MODEL), and give it with --model."
)


@dataclass(frozen=True)
class Assessor:
    """The settings that a batch shares. It can be sent to another process."""

    exam: Exam
    reader: MotionReader
    model: Model | None = None
    folder: Path | None = None  # for reports
    overlay: bool = False
    frames: bool = False
    is_batch: bool = True
    model_was_chosen: bool = False  # by the user, who then expects its grade

    def run(
        self, recordings: Sequence[Recording], executor: Executor | None, progress: Callable[[float], None]
    ) -> list[Assessment]:
        done, stems = 0, file_stems(recordings)

        def report(share_of_next: float = 0.0) -> None:
            progress((done + share_of_next) / len(recordings))

        if executor:
            results = executor.map(self, recordings, stems)
        else:
            results = map(partial(self, progress=report), recordings, stems)
        assessments = []
        for result in results:
            assessments += result
            done += 1
            report()
        # A fault in every input, such as a missing --skeleton, is a fault in the call.
        if all(isinstance(each.refusal, _BadInput) for each in assessments):
            raise UsageError(str(assessments[0].refusal))
        return assessments

    def __call__(
        self, recording: Recording, stem: str, progress: Callable[[float], None] = lambda share: None
    ) -> list[Assessment]:
        motions: list[Motion] = []
        try:
            motions = self.reader(recording, progress)
            given = Given(
                recording.side, recording.height_m, span=span_s(recording.start_s, recording.end_s) != WHOLE_S
            )
            outcomes, bouts = self.exam.examine(_chosen(motions, recording), given)
        except Refusal as refusal:
            outcomes, bouts = [refusal.with_traceback(None)], []
        except UsageError as error:
            if not self.is_batch:
                raise
            outcomes, bouts = (
                [_BadInput(str(error).replace(str(recording.path), recording.path.name), "")],
                [],
            )
        except KinegradeError:
            raise
        except Exception as error:  # one file must not stop a batch, whatever is in it
            log.debug("Failed on %s", recording.path, exc_info=True)
            cause = f"kinegrade failed on {recording.path.name} ({type(error).__name__}: {error})."
            outcomes, bouts = [Refusal(cause, "Please report this as a bug.")], []

        report = self.folder and self.folder / f"{stem}.html"
        blank = Assessment(
            recording.name,
            self.exam.name,
            recording.path,
            motions=tuple(motions),
            bouts=tuple(bouts),
            report=report,
        )
        assessments = [self._judged(blank, outcome, recording) for outcome in outcomes]
        if report:
            write_report(
                assessments, self.exam, self.model, report, self._pictures(recording, assessments, report)
            )
        return [replace(each, motions=()) for each in assessments] if self.is_batch else assessments

    def _judged(self, blank: Assessment, outcome: Findings | Refusal, recording: Recording) -> Assessment:
        blank = replace(blank, side=outcome.side or (recording.side if self.exam.part == "hand" else None))
        if isinstance(outcome, Refusal):
            return replace(blank, refusal=outcome)
        if not self.model:
            return replace(blank, findings=outcome, why_ungraded=NO_MODEL.format(exam=self.exam.name))
        try:
            return replace(blank, findings=outcome, grade=self.model.grade(outcome))
        except Refusal as ungraded:
            # A patient too impaired for the model is a finding. The wrong model for a recording is a refusal.
            unfit = self.model_was_chosen and self.model.mismatch(None, outcome.view, outcome.motion.source)
            refusal = ungraded.with_traceback(None) if unfit else None
            return replace(blank, findings=outcome, refusal=refusal, why_ungraded=str(ungraded))

    def _pictures(
        self, recording: Recording, assessments: Sequence[Assessment], report: Path
    ) -> list[tuple[float, bytes]]:
        """Write the overlay and return the stills, where they were asked for and there is a video."""
        motions = assessments[0].motions
        if not (self.overlay or self.frames) or not motions:
            return []
        if is_table(recording.path):
            log.warning("%s is a keypoint table, so it has no overlay or frames", recording.path.name)
            return []
        from kinegrade.io.video import Video
        from kinegrade.report.overlay import still, write_overlay

        findings = [each.findings for each in assessments if each.findings]
        picked = [each.motion for each in findings] or motions
        names = {name for each in findings for name in picked_tracks(each, assessments)}
        names = names or {motion.track for motion in motions}
        if self.overlay:
            video = Video(recording.path, *span_s(recording.start_s, recording.end_s))
            write_overlay(video, motions, names, report.with_suffix(OVERLAY_ENDING))
        if not self.frames:
            return []
        seen_s = np.concatenate([motion.times_s[motion.seen] for motion in picked])
        times_s = np.unique(np.quantile(seen_s, (np.arange(STILLS) + 0.5) / STILLS, method="nearest"))
        return [(time_s, still(recording.path, time_s, motions, names)) for time_s in times_s.tolist()]


class _BadInput(Refusal):
    """A `UsageError` about one file of a batch."""


def _chosen(motions: list[Motion], recording: Recording) -> list[Motion]:
    name = recording.path.name
    if not motions:
        raise Refusal(
            f"No person or hand is in {name}, or in that span of it.", "Check the file, --start and --end."
        )
    chosen = [motion for motion in motions if recording.track in (None, motion.track)]
    if not chosen:
        tracks = ", ".join(motion.track for motion in motions)
        raise Refusal(f"{name} has no track {recording.track} there.", f"Choose --track from {tracks}.")
    return chosen
