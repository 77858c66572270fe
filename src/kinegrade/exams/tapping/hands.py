"""From tracks to hands. Track numbers may swap, break or be reused, so position decides."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import Side
from kinegrade.exams.tapping.geometry import palm_length, point, thumb_turn, usable

JUMP_PALMS = 1.5  # further than a hand goes between two frames
FOLLOW_S = 1.0  # too brief to take one hand away and put the other in its place
SAME_PLACE_PALMS = 2.0  # two hands held up side by side are further apart
DUPLICATE_PALMS = 0.5  # two tracks this close at one time show one hand
BRIEF_S = 0.5  # a sighting this short shows nothing of a movement
VOTE_S = 3.0  # a shorter track's side is too often wrong to keep two tracks apart


@dataclass(frozen=True, eq=False)
class _Piece:
    """Frames of one track between two jumps or losses."""

    motion: Motion
    frames: Ints
    times_s: Floats
    poses: Floats  # for each frame: palm length, thumb turn, the wrist's coordinates
    sure_side: Side | None


@dataclass(eq=False)
class _Strand:
    """Pieces that follow on from each other."""

    pieces: list[_Piece]
    side: Side | None


@dataclass(frozen=True, eq=False)
class _Sighting:
    """A finished strand."""

    pieces: list[_Piece]
    side: Side | None
    times_s: Floats
    poses: Floats

    def pose(self, start_s: float, end_s: float) -> Floats:
        """The usual pose in a span, or the nearest to it."""
        start, end = np.searchsorted(self.times_s, [start_s, end_s]).clip(max=len(self.times_s) - 1)
        return np.median(self.poses[start : end + 1], axis=0)


def link_hands(motions: Sequence[Motion]) -> list[Motion]:
    """One motion for each hand, of the frames in which it can be measured, in order of appearance."""
    pieces = sorted((piece for motion in motions for piece in _pieces(motion)), key=lambda p: p.times_s[0])
    hands: list[list[_Sighting]] = []
    for sighting in _sightings(pieces):
        distances = [_mismatch(hand[-1], sighting) for hand in hands]
        if min(distances, default=np.inf) > SAME_PLACE_PALMS:
            hands.append([sighting])
            continue
        hand = hands[int(np.argmin(distances))]
        hand.append(sighting)
        hand.sort(key=lambda seen: seen.times_s[-1])
    return [_joined([piece for seen in hand for piece in seen.pieces]) for hand in hands]


def _apart_palms(one: Floats, other: Floats) -> Floats:
    return np.linalg.norm(one[..., 2:] - other[..., 2:], axis=-1) / np.maximum(one[..., 0], other[..., 0])


def _pieces(motion: Motion) -> list[_Piece]:
    frames = np.flatnonzero(usable(motion))
    if not len(frames):
        return []
    times_s = motion.times_s[frames]
    poses = np.column_stack([palm_length(motion), thumb_turn(motion), point(motion, "wrist")])[frames]
    breaks = (_apart_palms(poses[1:], poses[:-1]) > JUMP_PALMS) | (np.diff(times_s) > FOLLOW_S)
    side = motion.side if np.ptp(times_s) >= VOTE_S else None
    edges = [0, *np.flatnonzero(breaks) + 1, len(frames)]
    return [_Piece(motion, frames[a:b], times_s[a:b], poses[a:b], side) for a, b in pairwise(edges)]


def _sightings(pieces: list[_Piece]) -> list[_Sighting]:
    """Give each piece to the strand that has just ended nearest to it."""
    strands: list[_Strand] = []
    recent: list[_Strand] = []
    for piece in pieces:
        start_s = piece.times_s[0]
        recent = [strand for strand in recent if start_s - strand.pieces[-1].times_s[-1] <= FOLLOW_S]
        distances = [
            float(_apart_palms(strand.pieces[-1].poses[-1], piece.poses[0]))
            if strand.pieces[-1].times_s[-1] < start_s and not _opposite(strand.side, piece.sure_side)
            else np.inf
            for strand in recent
        ]
        if min(distances, default=np.inf) <= JUMP_PALMS:
            strand = recent[int(np.argmin(distances))]
            strand.pieces.append(piece)
            strand.side = strand.side or piece.sure_side
        else:
            strands.append(_Strand([piece], piece.sure_side))
            recent.append(strands[-1])
    return [
        _Sighting(
            strand.pieces,
            strand.side,
            np.concatenate([piece.times_s for piece in strand.pieces]),
            np.concatenate([piece.poses for piece in strand.pieces]),
        )
        for strand in strands
        if strand.pieces[-1].times_s[-1] - strand.pieces[0].times_s[0] >= BRIEF_S
    ]


def _opposite(one: Side | None, other: Side | None) -> bool:
    return {one, other} == {"left", "right"}


def _mismatch(earlier: _Sighting, later: _Sighting) -> float:
    """How far apart two sightings are in palms: nothing if they must be one hand, infinite if they cannot."""
    start_s, end_s = later.times_s[0], earlier.times_s[-1]
    if start_s <= end_s:
        both = start_s, min(end_s, later.times_s[-1])
        return 0.0 if _apart_palms(earlier.pose(*both), later.pose(*both)) < DUPLICATE_PALMS else np.inf
    if earlier.side and later.side:
        return 0.0 if earlier.side == later.side else np.inf
    # The hand is back where it was lost, or where it mostly was. The other hand would be its mirror image.
    pairs = [(earlier.pose(end_s - s, end_s), later.pose(start_s, start_s + s)) for s in (FOLLOW_S, np.inf)]
    return min((float(_apart_palms(a, b)) for a, b in pairs if a[1] * b[1] >= 0), default=np.inf)


def _joined(pieces: list[_Piece]) -> Motion:
    """Named after the track, and sided by the vote, of most frames."""
    tracks: Counter[Motion] = Counter()
    sides: Counter[Side] = Counter()
    for piece in pieces:
        tracks[piece.motion] += len(piece.frames)
        if piece.motion.side:
            sides[piece.motion.side] += len(piece.frames)
    times_s, order = np.unique(np.concatenate([piece.times_s for piece in pieces]), return_index=True)

    def gathered(field: str) -> Floats:
        return np.concatenate([getattr(piece.motion, field)[piece.frames] for piece in pieces])[order]

    return replace(
        tracks.most_common(1)[0][0],
        times_s=times_s,
        positions=gathered("positions"),
        confidence=gathered("confidence"),
        centred_m=None if any(motion.centred_m is None for motion in tracks) else gathered("centred_m"),
        side=sides.most_common(1)[0][0] if sides else None,
    )
