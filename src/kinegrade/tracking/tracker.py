"""Follow every subject through a video.

Each frame's crops come from the frame before last, so two frames are in the networks at once while
FFmpeg decodes the next. Results are taken in frame order, and do not depend on the number of cores.
"""

import math
import os
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import NamedTuple

from kinegrade.core.motion import Motion
from kinegrade.io.frame import Frame
from kinegrade.tracking.crop import Crop
from kinegrade.tracking.finder import Finder, Sighting
from kinegrade.tracking.identity import motions_of
from kinegrade.tracking.search import Search
from kinegrade.tracking.track import Track

FRAMES_IN_FLIGHT = 2
MAX_THREADS = 4  # each holds its own copy of the networks
MAX_LAG_S = 0.09  # in slower video, a crop from two frames back is too stale
MAX_SUBJECTS = 6
COAST_S = 0.7  # how long to keep looking where a lost subject should be
SAME_SUBJECT = 0.12  # in `Crop.distance`
MIN_FIRST_PRESENCE = 0.9
# A subject is traced back through the recent frames once found, so the search can be sparse.
RECENT_BYTES = 150e6
RECENT_S = 2.0
SEARCHES_PER_RECENT = 4
CHANGE_S = 0.2  # what changes in this time is moving
IDLE_SEARCH_S = 0.1  # with nobody to follow, there is time to search more


class Job(NamedTuple):
    frame: Frame
    followed: dict[Track, Future[Sighting | None]]
    found: Future[list[Sighting]] | None


def follow(frames: Iterable[Frame], finder: Finder) -> list[Motion]:
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as pool:
        tracker = _Tracker(finder, pool)
        times_s, size_px = [], (0, 0)
        for frame in frames:
            tracker.start(frame)
            times_s.append(frame.time_s)
            size_px = frame.size_px
        while tracker.jobs:
            tracker.finish()
    return motions_of(tracker.tracks, times_s, size_px, finder)


class _Tracker:
    def __init__(self, finder: Finder, pool: Executor) -> None:
        self.tracks: list[Track] = []
        self.jobs: deque[Job] = deque()
        self._finder = finder
        self._pool = pool
        self._live: list[Track] = []
        self._recent: deque[Frame] = deque()
        self._search = Search(finder.window_shares)
        self._searched_s = -math.inf
        self._unsearched_frames = 0

    def start(self, frame: Frame) -> None:
        while len(self.jobs) >= FRAMES_IN_FLIGHT or (
            self.jobs and frame.time_s - self.jobs[0].frame.time_s > MAX_LAG_S
        ):
            self.finish()
        followed = {track: self._look_for(track, frame) for track in self._live}
        self.jobs.append(Job(frame, followed, self._search_if_due(frame)))

    def finish(self) -> None:
        frame, followed, found = self.jobs.popleft()
        time_s = frame.time_s
        claims = [
            (track.misfit(time_s, sighting), track, sighting)
            for track, future in followed.items()
            if (sighting := future.result())
        ]
        # Where two tracks land on one subject, as when people cross, the likelier keeps them.
        for misfit, track, sighting in sorted(claims, key=lambda claim: claim[0]):
            if misfit < math.inf and not _taken(self._live, time_s, sighting):
                track.add(time_s, sighting)
        self._live = [track for track in self._live if time_s - track.latest_s <= COAST_S]
        for sighting in found.result() if found else []:
            if len(self._live) < MAX_SUBJECTS and not _taken(self._live, time_s, sighting):
                self._begin(time_s, sighting)

        self._recent.append(frame)
        while len(self._recent) > _recent_frames(frame) or time_s - self._recent[0].time_s > RECENT_S:
            self._recent.popleft()

    def _look_for(self, track: Track, frame: Frame) -> Future[Sighting | None]:
        return self._pool.submit(self._finder.locate, frame, track.expected(frame.time_s))

    def _search_if_due(self, frame: Frame) -> Future[list[Sighting]] | None:
        self._unsearched_frames += 1
        interval_s = RECENT_S / SEARCHES_PER_RECENT if self._live else IDLE_SEARCH_S
        if (
            frame.time_s - self._searched_s < interval_s - 1e-3
            and self._unsearched_frames < _recent_frames(frame) / SEARCHES_PER_RECENT
        ):
            return None
        self._searched_s, self._unsearched_frames = frame.time_s, 0
        seen = [track for track in self._live if frame.time_s - track.latest_s <= 2 * MAX_LAG_S]
        earlier = next((old for old in self._recent if frame.time_s - old.time_s <= CHANGE_S), frame)
        window = self._search.next_window(
            frame, earlier, [each.points_by_time[each.latest_s] for each in seen]
        )
        known = [track.expected(frame.time_s) for track in seen]
        return self._pool.submit(self._newcomers, frame, window, known)

    def _newcomers(self, frame: Frame, window: Crop, known: list[Crop]) -> list[Sighting]:
        sightings = []
        for crop in self._finder.detect(frame, window)[:MAX_SUBJECTS]:
            if all(crop.distance(other) > SAME_SUBJECT for other in known):
                rough = self._finder.locate(frame, crop)
                sighting = rough and self._finder.locate(frame, rough.crop)  # a detector's crop is coarse
                if sighting and sighting.presence >= MIN_FIRST_PRESENCE:
                    sightings.append(sighting)
        return sightings

    def _begin(self, time_s: float, first: Sighting) -> None:
        past = Track(time_s, first)
        lately = [track for track in self.tracks if time_s - track.latest_s <= RECENT_S]
        for frame in reversed(self._recent):
            sighting = self._look_for(past, frame).result()
            if not sighting or past.misfit(frame.time_s, sighting) == math.inf:
                break
            if _taken(lately, frame.time_s, sighting):
                break
            past.add(frame.time_s, sighting)
        track = Track(time_s, first)
        track.absorb(past)
        self.tracks.append(track)
        self._live.append(track)
        for job in self.jobs:
            job.followed[track] = self._look_for(track, job.frame)


def _taken(tracks: list[Track], time_s: float, sighting: Sighting) -> bool:
    crops = (track.crop_by_time.get(time_s) for track in tracks)
    return any(crop and crop.distance(sighting.crop) < SAME_SUBJECT for crop in crops)


def _recent_frames(frame: Frame) -> float:
    return max(1, RECENT_BYTES / sum(plane.buffer_size for plane in frame.stored.planes))
