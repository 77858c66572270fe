"""More acts for the simulated hand, faults to add to its track, and short ways to examine it."""

from dataclasses import replace

import numpy as np

from kinegrade.exams.exam import Given
from kinegrade.exams.tapping import TAPPING
from kinegrade.simulation.hand import CLOSED, wave


def held_open(duration_s, rate_hz=2.0):
    """One tap that stops at its widest."""
    top_s = 0.5 / rate_hz
    return duration_s + 2 * top_s, lambda t: {
        "gap": CLOSED + wave(t - (t - top_s).clip(0, duration_s), rate_hz)
    }


def lowered(duration_s):
    return duration_s, lambda t: {"y": 3 * np.minimum(1, 2 * np.minimum(t, duration_s - t))}


def fists(count, rate_hz=1.5, depth=1.0):
    return count / rate_hz, lambda t: {"gap": 1.2, "curl": depth * wave(t, rate_hz)}


def turns(count, rate_hz=1.5):
    return count / rate_hz, lambda t: {"gap": 1.0, "turn": 2.8 * wave(t, rate_hz)}


def tremor(duration_s, gap=0.6, fingers=0.15, wrist=0.0):
    return duration_s, lambda t: {"gap": gap + fingers * wave(t, 5), "x": wrist * wave(t, 5)}


def gestures(duration_s):
    return duration_s, lambda t: {"gap": CLOSED + wave(t, 0.9), "x": 4 * wave(t, 0.6), "y": 2 * wave(t, 0.4)}


def frames(motion, keep, **fields):
    arrays = {name: getattr(motion, name)[keep] for name in ("times_s", "positions", "confidence")}
    return replace(motion, **arrays, centred_m=None, **fields)


def lost(motion, start_s, end_s):
    return frames(motion, (motion.times_s < start_s) | (motion.times_s >= end_s))


def spiked(motion, times_s, length=1):
    """The index tip jumps a palm away for `length` frames."""
    positions = motion.positions.copy()
    for first in np.searchsorted(motion.times_s, times_s):
        positions[first : first + length, 8, 1] -= 100
    return replace(motion, positions=positions)


def examine(*motions, **given):
    return TAPPING.examine(motions, Given(**given))


def outcome(*motions, **given):
    (only,) = examine(*motions, **given).outcomes
    return only


def times_of(findings, kind):
    return np.array([event.time_s for event in findings.events if event.kind == kind])
