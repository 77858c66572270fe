"""Picks the hands that tap, and each one's bout."""

from collections.abc import Sequence

from kinegrade.core.errors import Refusal
from kinegrade.core.findings import Findings
from kinegrade.core.motion import Motion
from kinegrade.exams.exam import Examination, Given
from kinegrade.exams.tapping.activities import find_spells
from kinegrade.exams.tapping.findings import findings_of
from kinegrade.exams.tapping.hands import link_hands
from kinegrade.exams.tapping.trace import trace_of


def examine(motions: Sequence[Motion], given: Given) -> Examination:
    outcomes: list[Findings | Refusal] = []
    for hand in link_hands(motions):
        trace = trace_of(hand)
        spells = [spell for spell in find_spells(trace) if len(spell.taps) >= 5]
        if spells:
            best = max(spells, key=lambda spell: sum(tap.amplitude for tap in spell.taps))
            outcomes.append(findings_of(trace, best, given.side or hand.side))
    return Examination(outcomes or [Refusal("No hand taps.", "Film the finger-tapping exam.")], [])
