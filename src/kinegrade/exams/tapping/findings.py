"""Everything reported about one hand's bout."""

from collections.abc import Iterator, Sequence

import numpy as np

from kinegrade.core.findings import Curve, Event, Findings
from kinegrade.core.skeleton import Side
from kinegrade.exams.tapping.measures import MEASURES, tap_measures
from kinegrade.exams.tapping.park import CLOSED_DEG, MIN_PEAKS, Park, park_of
from kinegrade.exams.tapping.pauses import HALT, HESITATION, Pause, find_pauses
from kinegrade.exams.tapping.picking import FULL_EXAM_TAPS
from kinegrade.exams.tapping.quality import GOOD_LOST_SHARE, checks, lost_share
from kinegrade.exams.tapping.spells import Spell
from kinegrade.exams.tapping.taps import NEAR_CONTACT_PALMS
from kinegrade.exams.tapping.trace import RATE_HZ, samples

OPENING, CLOSING = "opening", "closing"
MARGIN_S = 0.5  # shown before and after the bout
LONG_HALT_S = 2.0
PARK_MISCOUNT_SHARE = 0.25


def findings_of(bout: Spell, side: Side | None, remarks: Sequence[str]) -> Findings:
    trace, taps = bout.trace, bout.taps
    pauses = find_pauses(trace, taps)
    park = park_of(bout)
    measures = tap_measures(trace, taps, pauses) | park.measures
    instants = [
        *((OPENING, tap.widest_at) for tap in taps),
        *((CLOSING, tap.closing.end) for tap in taps),
        *((pause.kind, pause.start) for pause in pauses),
    ]
    events = [Event(kind, side, trace.time_s(instant)) for kind, instant in instants]
    shown = slice(max(0, bout.span.start - samples(MARGIN_S)), bout.span.stop + samples(MARGIN_S))
    gap = np.where(trace.tracked, trace.aperture, np.nan)[shown]
    return Findings(
        bout.motion,
        {measure.name: measures.get(measure.name) for measure in MEASURES},
        tuple(sorted(events, key=lambda event: event.time_s)),
        (
            Curve("Fingertip gap", "palms", trace.times_s[shown], gap, side, (OPENING, HESITATION, HALT)),
            Curve("Angle at the wrist (PARK)", "°", park.times_s, park.angle_deg, side),
        ),
        checks(bout),
        side,
        remarks=(*remarks, *_remarks(bout, pauses), *_park_remarks(len(taps), park)),
    )


def _remarks(bout: Spell, pauses: Sequence[Pause]) -> Iterator[str]:
    taps, trace = bout.taps, bout.trace
    if len(taps) < FULL_EXAM_TAPS:
        yield (
            f"Only {len(taps)} of the {FULL_EXAM_TAPS} taps that the exam asks for "
            f"{'was' if len(taps) == 1 else 'were'} seen. If the patient could do no more, that is a finding."
        )
    if not any(tap.clear for tap in taps):
        yield "The taps are very small. Check in the video that they are not tremor or the tracker's noise."
    elif not any(tap.clear for tap in taps[-3:]):
        yield "The taps fade away. Any later ones were too small to tell from the tracker's noise."
    if unclosed := sum(tap.narrowest > NEAR_CONTACT_PALMS for tap in taps):
        yield f"The fingertips stayed apart in {unclosed} of {len(taps)} taps."
    for pause in pauses:
        if pause.delay_s >= LONG_HALT_S:
            yield (
                f"The pause of {pause.delay_s:.1f} s at {trace.time_s(pause.start):.1f} s counts as a halt. "
                "If the patient was told to stop, choose one run with --start and --end."
            )
    if lost_share(bout) > GOOD_LOST_SHARE:
        yield (
            f"The hand was lost for {(~trace.tracked[bout.span]).sum() / RATE_HZ:.1f} s of the bout. "
            "Taps and halts in that time are not counted."
        )
    if np.isnan(trace.outer_reach).all():
        yield "The keypoints lack the ring and little fingers, so hand opening cannot be told from tapping."


def _park_remarks(taps: int, park: Park) -> Iterator[str]:
    rule = "The starter model's measures follow the PARK rule, which"
    found = f"{rule} finds {park.peak_count} peaks in these {taps} taps"
    skips = f"It skips small taps and those that do not close to under {CLOSED_DEG}°"
    if taps < MIN_PEAKS:
        yield f"{rule} needs {MIN_PEAKS} taps, so those measures are missing."
    elif not park.measures:
        yield f"{found} and needs {MIN_PEAKS} in a row, so those measures are missing. {skips}."
    elif park.offset_deg:
        yield (
            f"{rule} needs the fingers to close to under {CLOSED_DEG}°. These do not, so "
            f"{park.offset_deg:.0f}° was taken off the angle. The model was not trained on such hands."
        )
    elif abs(park.peak_count - taps) > PARK_MISCOUNT_SHARE * taps:
        yield f"{found}. {skips}, and it can count noise where all taps are small."
