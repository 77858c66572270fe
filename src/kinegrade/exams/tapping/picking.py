"""Which bouts are whose, and which one is each hand's exam."""

from collections import Counter

import numpy as np

from kinegrade.core.skeleton import Side
from kinegrade.exams.tapping.geometry import INDEX_TIP, SAME_PLACE_PALMS, apart_palms, point
from kinegrade.exams.tapping.quality import outside_share, why_untrackable
from kinegrade.exams.tapping.spells import FEW_TAPS, MOVED_PALMS, Spell

FULL_EXAM_TAPS = 10
TOGETHER_S = 1.0  # bouts that share this much time are of two hands
CUT_OFF_SHARE = 0.2  # of frames with a fingertip outside the picture


def tapping_hands(bouts: list[Spell]) -> list[list[Spell]]:
    """The bouts of each hand that taps, best first. Hands come in the order of their best bouts."""
    bouts = sorted(bouts, key=lambda bout: (not _faulty(bout), _weight(bout)), reverse=True)
    full = [bout for bout in bouts if sum(tap.clear for tap in bout.taps) >= FEW_TAPS]
    firm = [bout for bout in full if not why_untrackable(bout)] or full
    hands: list[list[Spell]] = []
    for bout in bouts:
        if firm and bout not in firm and not _held_up(bout, firm):
            continue
        if own := _hand_of(bout, hands):
            own.append(bout)
        else:
            hands.append([bout])
    return sorted(hands, key=lambda hand: hand[0].start_s)


def rivals(hand: list[Spell]) -> list[Spell]:
    """The bouts that could each be the exam, in order of time. A short or spoilt try is none of them."""
    best, *others = hand
    comparable = [
        bout
        for bout in others
        if _faulty(bout) == _faulty(best)
        and _weight(bout) >= FEW_TAPS
        and (2 * _weight(bout) > _weight(best) or _weight(bout) >= FULL_EXAM_TAPS)
    ]
    return sorted([best, *comparable], key=lambda bout: bout.start_s)


def sides_of(hands: list[list[Spell]]) -> list[Side | None]:
    """The tracker's votes. Where it gives two hands the same side, neither is known."""
    votes = [hand[0].motion.side for hand in hands]
    counts = Counter(votes)
    return [vote if counts[vote] == 1 else None for vote in votes]


def _weight(bout: Spell) -> float:
    """Its taps, of which the faint ones that do not close, as in a resting hand, count a quarter."""
    return sum(1 if tap.clear or tap.touches else 0.25 for tap in bout.taps)


def _faulty(bout: Spell) -> bool:
    """Whether a full bout was badly filmed or tracked, so that another full one is to be preferred."""
    return _weight(bout) < FEW_TAPS or bool(why_untrackable(bout)) or outside_share(bout) > CUT_OFF_SHARE


def _hand_of(bout: Spell, hands: list[list[Spell]]) -> list[Spell] | None:
    """The hand that was followed to this bout, or has its side, or tapped in the same place and pose."""
    for hand in hands:
        # Linking can slip from one hand to the other as they pass: a mirror image elsewhere shows it.
        pose = hand[0].pose
        slipped = pose[1] * bout.pose[1] < 0 and apart_palms(pose, bout.pose) > SAME_PLACE_PALMS
        if any(other.trace is bout.trace for other in hand) and (bout.motion.side or not slipped):
            return hand
    free = [hand for hand in hands if all(bout.overlap_s(other) <= TOGETHER_S for other in hand)]
    for hand in sorted(free, key=lambda hand: float(apart_palms(hand[0].pose, bout.pose))):
        sides = hand[0].motion.side, bout.motion.side
        if all(sides):
            if sides[0] == sides[1]:
                return hand
        elif hand[0].pose[1] * bout.pose[1] >= 0:  # not mirror images
            # Two hands are held side by side. Once both are found, a further bout is theirs wherever it is.
            _, aside = _offset_palms(bout, hand[0])
            if aside <= SAME_PLACE_PALMS or len(hands) > 1:
                return hand
    return None


def _held_up(bout: Spell, firm: list[Spell]) -> bool:
    """Whether a doubtful bout is a hand's turn, and not the stirring of a hand at rest beside one that taps.

    A resting hand stirs while the other taps, or lies lower.
    """
    higher, _ = _offset_palms(bout, firm[0])
    alongside_s = sum(bout.overlap_s(other) for other in firm)
    return higher > -MOVED_PALMS and 2 * alongside_s < bout.end_s - bout.start_s


def _offset_palms(bout: Spell, tapping: Spell) -> tuple[float, float]:
    """How far above and aside of a tapping hand a bout is. Up is where that hand's fingers point."""
    up = np.median(point(tapping.motion, INDEX_TIP) - point(tapping.motion, "wrist"), axis=0)
    up /= np.linalg.norm(up) or 1
    offset = (bout.pose[2:] - tapping.pose[2:]) / tapping.pose[0]
    return float(offset @ up), float(np.linalg.norm(offset - (offset @ up) * up))
