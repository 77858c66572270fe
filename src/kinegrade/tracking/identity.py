"""From stretches of tracking to one `Motion` for each subject."""

import math
from bisect import bisect_left, bisect_right

import numpy as np

from kinegrade.core.motion import Motion
from kinegrade.tracking.finder import Finder
from kinegrade.tracking.track import Track

MIN_SEEN_S = 0.4  # the networks see brief ghosts in furniture and foliage
MAX_ABSENCE_S = 15.0  # enough to turn round out of frame
MAX_REAPPEARANCE = 0.6  # in `Crop.distance` from where the subject vanished


def motions_of(
    tracks: list[Track], times_s: list[float], size_px: tuple[int, int], finder: Finder
) -> list[Motion]:
    """The subjects, numbered from 1 in order of appearance."""
    if not tracks:
        return []
    frame_s = (times_s[-1] - times_s[0]) / max(len(times_s) - 1, 1)
    min_frames = min(MIN_SEEN_S / (frame_s or 1), len(times_s) / 2)
    subjects = [track for track in _rejoined(tracks) if len(track.points_by_time) >= min_frames]
    return [_motion(track, str(number), times_s, size_px, finder) for number, track in enumerate(subjects, 1)]


def _rejoined(tracks: list[Track]) -> list[Track]:
    """Join each stretch to the subject who looks the same and vanished nearby a little earlier."""
    subjects: list[Track] = []
    for track in sorted(tracks, key=lambda track: track.start_s):
        start_s = track.start_s
        candidates = [
            (unlike + apart, subject)
            for subject in subjects
            if 0 < start_s - subject.latest_s <= MAX_ABSENCE_S
            and (unlike := math.dist(subject.look, track.look)) < 1
            and (apart := subject.crop_by_time[subject.latest_s].distance(track.crop_by_time[start_s]))
            < MAX_REAPPEARANCE
        ]
        if candidates:
            min(candidates, key=lambda candidate: candidate[0])[1].absorb(track)
        else:
            subjects.append(track)
    return subjects


def _motion(
    track: Track, name: str, times_s: list[float], size_px: tuple[int, int], finder: Finder
) -> Motion:
    span_s = times_s[bisect_left(times_s, track.start_s) : bisect_right(times_s, track.latest_s)]
    unseen = np.full_like(track.points_by_time[track.latest_s], np.nan)
    points = np.stack([track.points_by_time.get(time_s, unseen) for time_s in span_s])
    return Motion(
        np.array(span_s),
        positions=points[..., :3],
        confidence=np.nan_to_num(points[..., 3]),
        skeleton=finder.skeleton,
        track=name,
        side=finder.side(track.look),
        frame_size_px=size_px,
        centred_m=points[..., 4:],
    )
