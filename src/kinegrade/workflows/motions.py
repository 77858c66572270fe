"""A recording's motions, from its keypoint table or its video. A video is tracked once."""

import hashlib
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

from kinegrade.core.cohort import Recording
from kinegrade.core.errors import UsageError
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import Part, Skeleton, skeleton_named
from kinegrade.core.span import WHOLE_S, span_s
from kinegrade.exams.exam import Exam
from kinegrade.io.keypoints import read_keypoints, write_keypoints
from kinegrade.tracking import VERSION
from kinegrade.workflows.recordings import KEPT_ENDING, is_table

KEPT_FOLDER = "keypoints"  # inside an output folder
SPAN_PREFIX = "s"


@dataclass(frozen=True)
class MotionReader:
    part: Part
    skeleton: Skeleton | None  # of keypoint tables
    units: str
    kept: Path | None  # the folder in which tracked keypoints are kept

    @classmethod
    def of(cls, exam: Exam, skeleton: str | None, units: str, kept: Path | None) -> Self:
        return cls(exam.part, skeleton_named(skeleton) if skeleton else None, units, kept)

    def __call__(self, recording: Recording, progress: Callable[[float], None]) -> list[Motion]:
        """Everyone who is seen in the recording's span."""
        span = span_s(recording.start_s, recording.end_s)
        if is_table(recording.path):
            motions = read_keypoints(recording.path, self.skeleton, self.units)
        elif span == WHOLE_S or (recording.track or "").isdigit():
            motions = self._tracked(recording.path, WHOLE_S, progress)
        else:
            # Tracks are numbered as they appear, so a span alone numbers them otherwise than the whole
            # video does. Its tracks get other names, and a plain number always means the whole video's.
            motions = self._tracked(recording.path, span, progress)
            motions = [replace(motion, track=SPAN_PREFIX + motion.track) for motion in motions]
        start_s = -math.inf if recording.start_s is None else span[0]  # a table's clock may start below 0
        return [cut for motion in motions if (cut := motion.between(start_s, span[1])).seen.any()]

    def _tracked(
        self, video: Path, span: tuple[float, float], progress: Callable[[float], None]
    ) -> list[Motion]:
        def follow() -> list[Motion]:
            from kinegrade.workflows.track import track  # keypoints need none of the video libraries

            return track(video, self.part, start_s=span[0], end_s=span[1], progress=progress)

        if self.kept is None or not (content := _sha256(video)):
            return follow()
        key = hashlib.sha256(f"{content} {self.part} {span} {VERSION}".encode()).hexdigest()[:24]
        table = self.kept / (key + KEPT_ENDING)
        with suppress(UsageError):  # not there yet, or damaged
            if kept := read_keypoints(table):
                return kept
        write_keypoints(follow(), table)
        return read_keypoints(table)  # the first time too, so that rounding cannot make two runs differ


def _sha256(path: Path) -> str | None:
    """None if the file cannot be read: the video reader then says why."""
    try:
        status = path.stat()
        return _sha256_while_unchanged(path, status.st_ino, status.st_size, status.st_ctime_ns)
    except OSError:
        return None


@lru_cache(maxsize=1024)
def _sha256_while_unchanged(path: Path, *status: int) -> str:
    """Remembered, because one long video may hold many recordings."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
