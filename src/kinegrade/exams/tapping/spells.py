"""What one hand does when: its bouts of tapping, and of the movements that could be taken for it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from kinegrade.core.arrays import Bools, Floats
from kinegrade.core.motion import Motion
from kinegrade.exams.tapping import rhythms
from kinegrade.exams.tapping.geometry import poses, usual_pose
from kinegrade.exams.tapping.taps import NEAR_CONTACT_PALMS, Tap, between, find_taps
from kinegrade.exams.tapping.trace import RATE_HZ, Trace, samples

TAPPING, HAND_OPENING, TURNING, TREMOR = "tapping", "hand opening", "pronation-supination", "tremor"

MOVED_PALMS = 1.2  # the hand has been lowered or moved elsewhere
TRAVEL_PALMS = 0.8  # of the wrist during one tap; more is a gesture
TREMOR_PALMS = 0.35  # larger cycles are voluntary
NEIGHBOURS = 5
BEAT_TAPS = 6  # noise seldom keeps a beat for this many cycles
BEAT_S = 2.5  # at the slowest
BEAT_TOLERANCE = 1.6  # the longest interval over the shortest
FAINT_TOUCH_PALMS = 0.1  # about 1 cm
FAINT_TOUCH_JITTERS = 11.0
HELD_S = 0.5  # and four times as long as usual: the fingers wait, open, to start
FEW_TAPS = 5
STEADY_S = 3.0  # fewer taps count only in a hand that is kept in place for this long


@dataclass(frozen=True, eq=False)
class Spell:
    """A bout of one activity. `span` is in samples of the trace."""

    activity: str
    trace: Trace
    span: slice
    taps: tuple[Tap, ...] = ()

    @property
    def start_s(self) -> float:
        return float(self.trace.times_s[self.span][0])

    @property
    def end_s(self) -> float:
        return float(self.trace.times_s[self.span][-1])

    @cached_property
    def motion(self) -> Motion:
        """With the frame before and the frame after."""
        times_s = self.trace.motion.times_s
        first, last = np.searchsorted(times_s, [self.start_s, self.end_s]).tolist()
        return self.trace.motion.between(times_s[max(0, first - 1)], times_s[min(last, len(times_s) - 1)])

    @cached_property
    def pose(self) -> Floats:
        return usual_pose(poses(self.motion))

    def overlap_s(self, other: "Spell") -> float:
        return max(0.0, min(self.end_s, other.end_s) - max(self.start_s, other.start_s))


def find_spells(trace: Trace, max_halt_s: float) -> list[Spell]:
    """In order of time. A pause longer than `max_halt_s` ends a bout of tapping."""
    spells = [
        Spell(activity, trace, span)
        for activity, spans in (
            (TURNING, rhythms.turning(trace)),
            (HAND_OPENING, rhythms.hand_opening(trace)),
        )
        for span in spans
        if not trace.unsteady(span)
    ]
    taken = _covered(trace, spells)
    taps = [tap for tap in find_taps(trace) if not taken[round(tap.peak)]]
    taps = _where(taps, ~_tremulous(trace, taps))
    least = np.maximum(FAINT_TOUCH_PALMS, FAINT_TOUCH_JITTERS * trace.jitter)
    touches = np.array([tap.touches and tap.shorter_stroke > least[round(tap.peak)] for tap in taps], bool)
    for group in _grouped(trace, _where(taps, _sure(taps) | touches), taken, max_halt_s):
        if run := _trimmed(trace, group):
            spells.append(
                Spell(TAPPING, trace, between(run[0].opening.start, run[-1].closing.end), tuple(run))
            )
    spells = [spell for spell in spells if spell.activity != TAPPING or _deliberate(spell, taken)]
    spells += [Spell(TREMOR, trace, span) for span in rhythms.tremor(trace, ~_covered(trace, spells))]
    return sorted(spells, key=lambda spell: spell.span.start)


def _where(taps: list[Tap], keep: Bools) -> list[Tap]:
    return [taps[index] for index in np.flatnonzero(keep)]


def _covered(trace: Trace, spells: list[Spell]) -> Bools:
    mask = np.zeros(len(trace.times_s), bool)
    for spell in spells:
        mask[spell.span] = True
    return mask


def _tremulous(trace: Trace, taps: list[Tap]) -> Bools:
    """Fast, small cycles in which the fingers stay apart, or the whole hand shakes as much as they move."""
    if len(taps) < NEIGHBOURS:
        return np.zeros(len(taps), bool)
    intervals = np.diff([tap.peak for tap in taps], prepend=-np.inf, append=np.inf)
    fast = np.minimum(intervals[1:], intervals[:-1]) < rhythms.TREMOR_CYCLE_S * RATE_HZ
    small = np.array([tap.amplitude < TREMOR_PALMS for tap in taps])
    aimless = [
        tap.narrowest > NEAR_CONTACT_PALMS or trace.travel_palms(tap.span) > tap.amplitude for tap in taps
    ]
    return small & ndimage.median_filter(fast & small & aimless, NEIGHBOURS, mode="mirror")


def _sure(taps: list[Tap]) -> Bools:
    """The cycles that a resting hand's drift would not give: they are large, or they keep a beat."""
    sure = np.array([tap.clear for tap in taps], bool)
    if len(taps) >= BEAT_TAPS:
        intervals = sliding_window_view(np.diff([tap.peak for tap in taps]), BEAT_TAPS - 1)
        beat = intervals.max(axis=1) < np.minimum(BEAT_TOLERANCE * intervals.min(axis=1), samples(BEAT_S))
        sure |= np.convolve(beat, np.ones(BEAT_TAPS)) > 0
    return sure


def _grouped(trace: Trace, taps: list[Tap], taken: Bools, max_halt_s: float) -> list[list[Tap]]:
    """A pause ends a bout only if the hand moves away, does something else, or waits very long."""
    groups = [[tap] for tap in taps[:1]]
    for last, tap in pairwise(taps):
        pause = between(last.closing.start, tap.opening.end)
        waits = (tap.opening.start - last.closing.end) / RATE_HZ > max_halt_s
        if waits or taken[pause].any() or trace.travel_palms(pause) > MOVED_PALMS:
            groups.append([])
        groups[-1].append(tap)
    return groups


def _trimmed(trace: Trace, taps: list[Tap]) -> list[Tap]:
    """Drop what the fingers do at either end, while the hand is raised, held ready or lowered."""
    opened = np.array([tap.open_for for tap in taps])
    held = opened > max(4 * np.median(opened), samples(HELD_S))
    travels = np.array([trace.travel_palms(tap.span) for tap in taps])
    fits = ~held & (travels < np.clip(3 * np.median(travels), TRAVEL_PALMS / 2, TRAVEL_PALMS))
    if 2 * fits.sum() <= len(taps):
        return []
    # Faint cycles belong where they run on from sure ones without a break.
    intervals = np.diff([tap.peak for tap in taps], prepend=taps[0].peak)
    run = np.cumsum(intervals > 2 * np.median(intervals))
    anchors = fits & _sure(taps)
    if (clear := fits & [tap.clear for tap in taps]).any():
        # A faint beat elsewhere than the clear taps is the noise of a hand that has been put down.
        places = trace.wrist[[round(tap.peak) for tap in taps]]
        away = np.linalg.norm(places - np.median(places[clear], axis=0), axis=1)
        anchors &= clear | (away < TRAVEL_PALMS / 2 * trace.size[round(taps[0].peak)])
    if anchors.any():
        fits &= np.isin(run, run[anchors])
    kept = np.flatnonzero(fits)
    return taps[kept[0] : kept[-1] + 1]


def _deliberate(spell: Spell, taken: Bools) -> bool:
    """A gesture or a fidget can hold a pinch or two, but seldom in a hand that is kept still."""
    taps, trace = spell.taps, spell.trace
    if len(taps) >= FEW_TAPS:
        return True
    start, stop = spell.span.start, spell.span.stop
    if taken[max(0, start - samples(STEADY_S)) : stop + samples(STEADY_S)].any():
        return False  # the start or end of the other activity
    missing = max(0, samples(STEADY_S) - (stop - start))
    spans = [slice(max(0, start - before), stop + missing - before) for before in (0, missing // 2, missing)]
    steady = any(
        trace.tracked[span].sum() >= 0.9 * samples(STEADY_S) and trace.travel_palms(span) < TRAVEL_PALMS
        for span in spans
    )
    return steady and (len(taps) >= rhythms.MIN_CYCLES or any(tap.touches for tap in taps))
