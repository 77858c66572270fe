"""The verb `track`: from a video to keypoints."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from kinegrade.core.errors import Refusal, UsageError
from kinegrade.core.motion import Motion
from kinegrade.core.span import span_s
from kinegrade.io.frame import Frame
from kinegrade.io.output import check_outputs
from kinegrade.io.video import Video
from kinegrade.tracking.body import BodyFinder
from kinegrade.tracking.finder import Finder
from kinegrade.tracking.hand import HandFinder
from kinegrade.tracking.tracker import follow

FINDERS: dict[str, Callable[[], Finder]] = {"body": BodyFinder, "hand": HandFinder}


def track(
    video: str | Path,
    part: str,
    *,
    output: str | Path | None = None,
    start_s: float | None = None,
    end_s: float | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> list[Motion]:
    """Follow every `part` ("body" or "hand") in a video, and return a `Motion` for each.

    With `output`, also write them as a keypoint table. `progress` is told the share done, from 0 to 1.
    Raises `Refusal` if the file cannot be read or shows no such part.
    """
    path = Path(video)
    if part not in FINDERS:
        raise UsageError(f"There is no part {part!r}. Choose from {', '.join(FINDERS)}.")
    if output:
        check_outputs([Path(output)], [path])
        if not str(output).lower().endswith((".csv", ".csv.gz")):
            raise UsageError(f"{output} would be a CSV table. End its name in .csv or .csv.gz.")
    source = Video(path, *span_s(start_s, end_s))
    motions = follow(_reported(source, progress), _finder(part))
    if not motions:
        subject = "person" if part == "body" else part
        raise Refusal(
            f"No {subject} was found in {path.name}.",
            f"Check that it is the right file, and film the whole {subject} from closer and in better light.",
        )
    if output:
        from kinegrade.io.keypoints import write_keypoints  # pandas is slow to import

        write_keypoints(motions, Path(output))
    return motions


@cache
def _finder(part: str) -> Finder:
    return FINDERS[part]()


def _reported(video: Video, progress: Callable[[float], None]) -> Iterator[Frame]:
    for frame in video.frames():
        progress((frame.time_s - video.start_s) / (video.end_s - video.start_s))
        yield frame
