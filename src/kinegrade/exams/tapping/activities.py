"""What a hand does when: tapping, and the movements that could be taken for it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from kinegrade.core.arrays import Bools, Floats, Ints
from kinegrade.exams.tapping.taps import Tap, between, find_taps
from kinegrade.exams.tapping.trace import RATE_HZ, Trace, samples
from kinegrade.signals.peaks import find_peaks
from kinegrade.signals.series import smooth

TAPPING, HAND_OPENING, TURNING, TREMOR = "tapping", "hand opening", "pronation-supination", "tremor"

MAX_HALT_S = 8.0  # after a longer pause with the hand still in place, a new bout starts
MOVED_PALMS = 1.2  # the hand has been lowered or moved elsewhere
TRAVEL_PALMS = 0.8  # of the wrist during one tap; more is a gesture
FIST_PALMS = 1.0  # in a fist the fingertips are nearer the wrist than the knuckles are
FIST_SWING_PALMS = 0.3
TURN_SWING_PALMS = 0.6  # the knuckles span about 0.7 palms, so this is a turn of some 50 degrees or more
SLOWEST_CYCLE_S = 3.0
TREMOR_CYCLE_S = 0.29  # tremor is faster than 3.5 Hz
TREMOR_PALMS = 0.3
TREMOR_CYCLES = 8
NEAR_CONTACT_PALMS = 0.4  # the landmarks lie inside the fingers, so touching tips are not at zero
NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Spell:
    """A bout of one activity, in samples of the trace."""

    activity: str
    span: slice
    taps: tuple[Tap, ...] = ()


def find_spells(trace: Trace) -> list[Spell]:
    others = [*_hand_opening(trace), *_turning(trace)]
    taken = _covered(trace, others)
    taps = [tap for tap in find_taps(trace) if not taken[round(tap.peak)]]
    taps = [tap for tap, shakes in zip(taps, _tremulous(trace, taps), strict=True) if not shakes]
    tapping = [
        Spell(TAPPING, between(run[0].opening.start, run[-1].closing.end), tuple(run))
        for group in _grouped(trace, taps, taken)
        if (run := _trimmed(trace, group))
    ]
    spells = [*others, *tapping]
    return sorted([*spells, *_tremor(trace, ~_covered(trace, spells))], key=lambda spell: spell.span.start)


def travel_palms(trace: Trace, span: slice) -> float:
    """How far the wrist gets from where it started."""
    path = trace.wrist[span]
    return float(np.linalg.norm(path - path[0], axis=1).max() / trace.size[span].max())


def _covered(trace: Trace, spells: list[Spell]) -> Bools:
    mask = np.zeros(len(trace.times_s), bool)
    for spell in spells:
        mask[spell.span] = True
    return mask


def _rhythms(activity: str, beats: Ints, slowest_s: float, cycles: int) -> list[Spell]:
    """The runs of at least so many beats, with half a cycle before and after."""
    spells = []
    for run in np.split(beats, np.flatnonzero(np.diff(beats) > samples(slowest_s)) + 1):
        if len(run) >= cycles:
            half = np.median(np.diff(run)) / 2
            spells.append(Spell(activity, between(max(0, run[0] - half), run[-1] + half)))
    return spells


def _along_main_axis(path: Floats) -> Floats:
    """A path's swing about its course, along the direction in which it swings most."""
    swing = np.nan_to_num(path - smooth(path, samples(1.0)))
    axis = np.linalg.eigh(swing.T @ swing)[1][:, -1]
    along = swing @ axis
    return along if (along**3).sum() >= 0 else -along  # the same in a mirror image


def _hand_opening(trace: Trace) -> list[Spell]:
    """All fingers curl into the palm and out again. In tapping the others may follow, but not so far."""
    fists = find_peaks(-trace.outer_reach, FIST_SWING_PALMS)
    fists = fists[(trace.outer_reach[fists] < FIST_PALMS) & (trace.index_reach[fists] < FIST_PALMS)]
    return _rhythms(HAND_OPENING, fists, SLOWEST_CYCLE_S, 3)


def _turning(trace: Trace) -> list[Spell]:
    return _rhythms(
        TURNING, find_peaks(_along_main_axis(trace.knuckles), TURN_SWING_PALMS), SLOWEST_CYCLE_S, 3
    )


def _tremor(trace: Trace, free: Bools) -> list[Spell]:
    quick = (trace.index_tip - smooth(trace.index_tip, samples(0.1))) / trace.size[:, None]
    beats = find_peaks(np.where(free & trace.tracked, _along_main_axis(quick), np.nan), 0.06)
    return _rhythms(TREMOR, beats, TREMOR_CYCLE_S, TREMOR_CYCLES)


def _tremulous(trace: Trace, taps: list[Tap]) -> Bools:
    """Fast, small cycles in which the fingers stay apart, or the wrist shakes as much as they move."""
    if len(taps) < NEIGHBOURS:
        return np.zeros(len(taps), bool)
    intervals = np.diff([tap.peak for tap in taps], prepend=-np.inf, append=np.inf)
    fast = np.minimum(intervals[1:], intervals[:-1]) < TREMOR_CYCLE_S * RATE_HZ
    small = np.array([tap.amplitude < TREMOR_PALMS for tap in taps])
    idle = [
        tap.narrowest > NEAR_CONTACT_PALMS or travel_palms(trace, tap.span) > tap.amplitude for tap in taps
    ]
    return small & ndimage.median_filter(fast & small & idle, NEIGHBOURS, mode="mirror")


def _grouped(trace: Trace, taps: list[Tap], taken: Bools) -> list[list[Tap]]:
    """A pause ends a bout only if the hand moves away, does something else, or waits very long."""
    groups: list[list[Tap]] = []
    for tap in taps:
        if groups:
            pause = between(groups[-1][-1].closing.start, tap.opening.end)
            waits = tap.opening.start - groups[-1][-1].closing.end > samples(MAX_HALT_S)
            if not (waits or taken[pause].any() or travel_palms(trace, pause) > MOVED_PALMS):
                groups[-1].append(tap)
                continue
        groups.append([tap])
    return groups


def _trimmed(trace: Trace, taps: list[Tap]) -> list[Tap]:
    """Drop what the fingers do at either end while the hand is raised, held ready or lowered."""
    usual_open = np.median([tap.closing.middle - tap.opening.middle for tap in taps])

    def belongs(tap: Tap) -> bool:
        held = tap.closing.middle - tap.opening.middle > max(4 * usual_open, samples(1.0))
        return not held and travel_palms(trace, tap.span) < TRAVEL_PALMS

    kept = np.flatnonzero([belongs(tap) for tap in taps])
    return taps[kept[0] : kept[-1] + 1] if 2 * len(kept) > len(taps) else []
