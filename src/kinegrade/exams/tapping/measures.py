"""The numbers reported for one bout of tapping."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.core.findings import Measure
from kinegrade.exams.tapping.pauses import HALT, HESITATION, Pause
from kinegrade.exams.tapping.taps import Tap, between
from kinegrade.exams.tapping.trace import RATE_HZ, Trace

MIN_FOR_SPREAD = 3
MIN_FOR_DECREMENT = 6  # two in each third


def _spread_and_decrement(name: str, label: str) -> tuple[Measure, Measure]:
    return (
        Measure(
            f"{name}_cv",
            f"{label} variability",
            "",
            "Standard deviation over mean, across taps.",
            better="lower",
        ),
        Measure(
            f"{name}_decrement_percent",
            f"{label} decrement",
            "%",
            "Fall from the mean of the first third of the taps to that of the last. Negative is a rise.",
            0,
            better="lower",
        ),
    )


MEASURES = (
    Measure(
        "tap_count",
        "Taps",
        "",
        "Openings of thumb and index finger that were followed by a closing.",
        0,
        predicts=False,
    ),
    Measure(
        "duration_s",
        "Duration",
        "s",
        "From the start of the first tap to the end of the last.",
        1,
        predicts=False,
    ),
    Measure(
        "tap_rate_hz",
        "Rate",
        "Hz",
        "One over the mean time between openings, halts included.",
        better="higher",
    ),
    Measure(
        "period_cv",
        "Rhythm variability",
        "",
        "Standard deviation over mean of the time between openings.",
        better="lower",
    ),
    _spread_and_decrement("rate", "Rate")[1],
    Measure(
        "amplitude_palms",
        "Amplitude",
        "palms",
        "Mean change in the gap between the fingertips. A palm is the length from wrist to index knuckle.",
        better="higher",
    ),
    *_spread_and_decrement("amplitude", "Amplitude"),
    Measure(
        "opening_speed_palms_per_s",
        "Opening speed",
        "palms/s",
        "Speed from 10% to 90% of the opening, averaged over the taps.",
        1,
        better="higher",
    ),
    *_spread_and_decrement("opening_speed", "Opening speed"),
    Measure(
        "closing_speed_palms_per_s",
        "Closing speed",
        "palms/s",
        "Speed from 10% to 90% of the closing, averaged over the taps.",
        1,
        better="higher",
    ),
    *_spread_and_decrement("closing_speed", "Closing speed"),
    Measure(
        "hesitation_count",
        "Hesitations",
        "",
        "Delays, open or closed, of at least half a cycle and 0.15 s that are shorter than a halt.",
        0,
        better="lower",
    ),
    Measure(
        "halt_count",
        "Halts",
        "",
        "Delays, open or closed, of at least a whole cycle and 0.5 s.",
        0,
        better="lower",
    ),
    Measure(
        "longest_halt_s",
        "Longest halt",
        "s",
        "The delay in the longest halt; 0 without one.",
        1,
        better="lower",
    ),
    Measure(
        "park_amplitude_deg",
        "Peak angle (PARK)",
        "°",
        "Median peak of the angle at the wrist between the two fingertips, by the PARK study's peak rule.",
        1,
        better="higher",
    ),
    Measure(
        "park_amplitude_cv",
        "Peak angle variability (PARK)",
        "",
        "Standard deviation over mean of those peaks.",
        better="lower",
    ),
    Measure("park_period_s", "Period (PARK)", "s", "Median time between those peaks.", better="lower"),
    Measure(
        "park_period_cv",
        "Period variability (PARK)",
        "",
        "Standard deviation over mean of those times.",
        better="lower",
    ),
)


def tap_measures(trace: Trace, taps: Sequence[Tap], pauses: Sequence[Pause]) -> dict[str, float | None]:
    """A tap during which the hand was lost adds to the count, and to nothing else."""
    whole = [tap for tap in taps if trace.tracked[tap.span].all()]
    periods_s = _periods_s(trace, taps)
    halts_s = [pause.delay_s for pause in pauses if pause.kind == HALT]
    measures: dict[str, float | None] = {
        "tap_count": len(taps),
        "duration_s": (taps[-1].closing.end - taps[0].opening.start) / RATE_HZ,
        "tap_rate_hz": float(1 / periods_s.mean()) if len(periods_s) else None,
        "period_cv": _cv(periods_s),
        "rate_decrement_percent": _decrement_percent(1 / periods_s),
    }
    if len(taps) > 1:
        measures["hesitation_count"] = sum(pause.kind == HESITATION for pause in pauses)
        measures["halt_count"] = len(halts_s)
        measures["longest_halt_s"] = max(halts_s, default=0.0)
    for name, unit, values in (
        ("amplitude", "palms", np.array([tap.amplitude for tap in whole])),
        ("opening_speed", "palms_per_s", np.array([tap.opening.speed_per_s for tap in whole])),
        ("closing_speed", "palms_per_s", np.array([tap.closing.speed_per_s for tap in whole])),
    ):
        measures[f"{name}_{unit}"] = float(values.mean()) if whole else None
        measures[f"{name}_cv"] = _cv(values)
        measures[f"{name}_decrement_percent"] = _decrement_percent(values)
    return measures


def _periods_s(trace: Trace, taps: Sequence[Tap]) -> Floats:
    """The times between taps, without those in which the hand was lost for long enough to hide one."""
    peaks = [tap.peak for tap in taps]
    periods = np.diff(peaks)
    if not len(periods):
        return periods
    lost = np.array([(~trace.tracked[between(*pair)]).sum() for pair in pairwise(peaks)])
    return periods[lost < np.median(periods) / 2] / RATE_HZ


def _cv(values: Floats) -> float | None:
    return float(values.std(ddof=1) / values.mean()) if len(values) >= MIN_FOR_SPREAD else None


def _decrement_percent(values: Floats) -> float | None:
    if len(values) < MIN_FOR_DECREMENT:
        return None
    third = len(values) // 3
    # Means, because the median of a few irregular taps leaps when one tap is read a little differently.
    return float(100 * (1 - values[-third:].mean() / values[:third].mean()))
