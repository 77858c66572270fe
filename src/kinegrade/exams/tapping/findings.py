"""Everything reported about one hand's bout."""

import numpy as np

from kinegrade.core.findings import Curve, Event, Findings
from kinegrade.core.skeleton import Side
from kinegrade.exams.tapping.activities import Spell
from kinegrade.exams.tapping.measures import MEASURES, tap_measures
from kinegrade.exams.tapping.park import park_angle, park_measures, park_peaks
from kinegrade.exams.tapping.pauses import HALT, HESITATION, find_pauses
from kinegrade.exams.tapping.trace import RATE_HZ, Trace


def findings_of(trace: Trace, spell: Spell, side: Side | None) -> Findings:
    def time_s(sample: float) -> float:
        return float(trace.times_s[0] + sample / RATE_HZ)

    taps = spell.taps
    pauses = find_pauses(trace, taps)
    start_s, end_s = time_s(spell.span.start) - 0.1, time_s(spell.span.stop) + 0.1
    _, angle = park_angle(trace, start_s, end_s)
    measures = tap_measures(trace, taps, pauses) | park_measures(angle, park_peaks(angle))
    events = [Event("opening", side, time_s(tap.peak)) for tap in taps]
    events += [Event(pause.kind, side, time_s(pause.start)) for pause in pauses]
    shown = np.where(trace.tracked, trace.aperture, np.nan)[spell.span]
    return Findings(
        trace.motion.between(start_s, end_s),
        {measure.name: measures.get(measure.name) for measure in MEASURES},
        tuple(sorted(events, key=lambda event: event.time_s)),
        (
            Curve(
                "Fingertip gap",
                "palms",
                trace.times_s[spell.span],
                shown,
                side,
                ("opening", HESITATION, HALT),
            ),
        ),
        (),
        side,
    )
