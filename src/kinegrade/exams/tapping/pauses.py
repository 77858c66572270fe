"""Hesitations and halts: the fingers stay open, or closed, for longer than in the taps around."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage

from kinegrade.core.arrays import Floats
from kinegrade.exams.tapping.taps import Tap, between
from kinegrade.exams.tapping.trace import RATE_HZ, Trace
from kinegrade.signals.series import runs

HESITATION, HALT = "hesitation", "halt"
# The least delay, as cycles and as seconds. A halt takes the time of a whole tap.
DELAYS = {HALT: (1.0, 0.5), HESITATION: (0.5, 0.15)}
NEIGHBOURS = 9  # the pace is taken from these taps, so that a change of pace is no pause
SLOWEST_PHASE_S = 2.0  # a longer phase is never the usual one, however few taps there are


@dataclass(frozen=True)
class Pause:
    kind: str
    start: float  # in samples of the trace
    delay_s: float


def find_pauses(trace: Trace, taps: Sequence[Tap]) -> list[Pause]:
    if len(taps) < 2:
        return []
    opened = [(tap.opening.middle, tap.closing.middle) for tap in taps]
    closed = [(tap.closing.middle, following.opening.middle) for tap, following in pairwise(taps)]
    seen_s = [np.array([_seen_s(trace, *phase) for phase in phases]) for phases in (opened, closed)]
    usual_s = [_usual_s(durations_s) for durations_s in seen_s]
    cycles_s = usual_s[0] + np.append(usual_s[1], usual_s[1][-1])
    pauses = []
    for phases, durations_s, expected_s in zip((opened, closed), seen_s, usual_s, strict=True):
        for (start, _), delay_s, cycle_s in zip(phases, durations_s - expected_s, cycles_s, strict=False):
            kinds = [
                kind
                for kind, (cycles, least_s) in DELAYS.items()
                if delay_s >= max(cycles * cycle_s, least_s)
            ]
            if kinds:
                pauses.append(Pause(kinds[0], start, float(delay_s)))
    return sorted(pauses, key=lambda pause: pause.start)


def _seen_s(trace: Trace, start: float, end: float) -> float:
    """The longest tracked stretch of a phase. The hand may have tapped while it was lost."""
    longest = max((run.stop - run.start for run in runs(trace.tracked[between(start, end)])), default=0)
    return min(end - start, longest) / RATE_HZ


def _usual_s(durations_s: Floats) -> Floats:
    return np.minimum(ndimage.median_filter(durations_s, NEIGHBOURS, mode="mirror"), SLOWEST_PHASE_S)
