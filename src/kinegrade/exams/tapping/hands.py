"""From tracks to unbroken views of one hand. Track numbers swap, break and get reused: position decides."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import Side
from kinegrade.exams.tapping.geometry import apart_palms, may_be_one_hand, poses, usable, usual_pose

JUMP_PALMS = 1.5  # further than a hand goes between two frames
FOLLOW_S = 1.0  # too brief to take one hand away and put the other in its place
MAX_LOSS_S = 8.0  # a hand found later than this, even in the same place, starts afresh
DUPLICATE_PALMS = 0.5  # two tracks this close at one time show one hand
BRIEF_S = 0.3  # a sighting this short shows nothing of a movement
VOTE_S = 3.0  # a shorter track's side is too often wrong to keep two tracks apart


@dataclass(frozen=True, eq=False)
class _Sighting:
    """Frames of one hand, in order of time."""

    times_s: Floats
    poses: Floats
    side: Side | None  # only where it is sure
    sources: list[tuple[Motion, Ints]]

    def pose(self, start_s: float, end_s: float) -> Floats:
        """The usual pose in a span, or the nearest to it."""
        start, end = np.searchsorted(self.times_s, [start_s, end_s]).clip(max=len(self.times_s) - 1)
        return usual_pose(self.poses[start : end + 1])


def link_hands(motions: Sequence[Motion]) -> list[Motion]:
    """A motion for each time that a hand stays in view, of the frames in which it can be measured."""
    pieces = [piece for motion in motions for piece in _pieces(motion)]
    strands = [_merged(chain) for chain in _chained(pieces, FOLLOW_S, _step_palms)]
    lasting = [strand for strand in strands if np.ptp(strand.times_s) >= BRIEF_S]
    return [_motion(_merged(chain)) for chain in _chained(lasting, MAX_LOSS_S, _return_palms)]


def _pieces(motion: Motion) -> list[_Sighting]:
    """A track, cut wherever it jumps or is lost."""
    frames = np.flatnonzero(usable(motion))
    if not len(frames):
        return []
    times_s, own = motion.times_s[frames], poses(motion)[frames]
    breaks = (apart_palms(own[1:], own[:-1]) > JUMP_PALMS) | (np.diff(times_s) > FOLLOW_S)
    side = motion.side if np.ptp(times_s) >= VOTE_S else None
    edges = [0, *np.flatnonzero(breaks) + 1, len(frames)]
    return [_Sighting(times_s[a:b], own[a:b], side, [(motion, frames[a:b])]) for a, b in pairwise(edges)]


def _chained(
    sightings: list[_Sighting], memory_s: float, distance: Callable[[_Sighting, _Sighting], float]
) -> list[list[_Sighting]]:
    """Add each sighting to the nearest recent chain that it can continue. A chain's last item ends last."""
    chains: list[list[_Sighting]] = []
    recent: list[list[_Sighting]] = []
    for sighting in sorted(sightings, key=lambda sighting: sighting.times_s[0]):
        recent = [chain for chain in recent if sighting.times_s[0] - chain[-1].times_s[-1] <= memory_s]
        distances = [distance(chain[-1], sighting) for chain in recent]
        if min(distances, default=np.inf) == np.inf:
            chains.append([sighting])
            recent.append(chains[-1])
            continue
        chain = recent[int(np.argmin(distances))]
        sided = replace(sighting, side=sighting.side or chain[-1].side)
        chain.insert(len(chain) - int(sighting.times_s[-1] < chain[-1].times_s[-1]), sided)
    return chains


def _opposite(one: _Sighting, other: _Sighting) -> bool:
    return {one.side, other.side} == {"left", "right"}


def _step_palms(earlier: _Sighting, later: _Sighting) -> float:
    """How far the hand moved if `later` follows straight on; else infinite."""
    if later.times_s[0] <= earlier.times_s[-1] or _opposite(earlier, later):
        return np.inf
    step = float(apart_palms(earlier.poses[-1], later.poses[0]))
    return step if step <= JUMP_PALMS else np.inf


def _return_palms(earlier: _Sighting, later: _Sighting) -> float:
    """How far apart they are if `later` is the same hand found again, or tracked twice; else infinite."""
    start_s, end_s = later.times_s[0], earlier.times_s[-1]
    if start_s <= end_s:
        both = start_s, min(end_s, later.times_s[-1])
        apart = float(apart_palms(earlier.pose(*both), later.pose(*both)))
        return apart if apart < DUPLICATE_PALMS else np.inf
    lost, found = earlier.pose(end_s - FOLLOW_S, end_s), later.pose(start_s, start_s + FOLLOW_S)
    same = not _opposite(earlier, later) and may_be_one_hand(lost, found)
    return float(apart_palms(lost, found)) if same else np.inf


def _merged(chain: list[_Sighting]) -> _Sighting:
    times_s, order = np.unique(np.concatenate([part.times_s for part in chain]), return_index=True)
    longest_first = sorted(chain, key=lambda part: -len(part.times_s))
    sources = [source for part in longest_first for source in part.sources]
    return _Sighting(times_s, np.concatenate([part.poses for part in chain])[order], chain[-1].side, sources)


def _motion(sighting: _Sighting) -> Motion:
    """Named after the track, and sided by the vote, of most frames. The first source of a time wins."""
    tracks: Counter[Motion] = Counter()
    sides: Counter[Side] = Counter()
    for motion, frames in sighting.sources:
        tracks[motion] += len(frames)
        if motion.side:
            sides[motion.side] += len(frames)

    def gathered(field: str) -> Floats:
        return np.concatenate([getattr(motion, field)[frames] for motion, frames in sighting.sources])

    times_s, order = np.unique(gathered("times_s"), return_index=True)
    return replace(
        tracks.most_common(1)[0][0],
        times_s=times_s,
        positions=gathered("positions")[order],
        confidence=gathered("confidence")[order],
        centred_m=None if any(each.centred_m is None for each in tracks) else gathered("centred_m")[order],
        side=sides.most_common(1)[0][0] if sides else None,
    )
