"""From the tracked hands to an outcome for each one that taps."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from kinegrade.core.errors import Refusal
from kinegrade.core.findings import Bout, Findings
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import Side
from kinegrade.exams.exam import Examination, Given
from kinegrade.exams.tapping.findings import findings_of
from kinegrade.exams.tapping.geometry import NEEDED, in_pixels
from kinegrade.exams.tapping.hands import link_hands
from kinegrade.exams.tapping.picking import TOGETHER_S, rivals, sides_of, tapping_hands
from kinegrade.exams.tapping.quality import BETTER_VIEW, MAX_LOST_SHARE, why_untrackable
from kinegrade.exams.tapping.spells import MOVED_PALMS, STEADY_S, TAPPING, Spell, find_spells
from kinegrade.exams.tapping.trace import Trace, frame_rate_hz, trace_of

MAX_HALT_S = 8.0  # after a longer pause a new bout starts, unless the user chose the span
MIN_RATE_HZ = 11.5  # two frames for each of the fastest taps
NAMED_SPANS = 6
RECORD_AGAIN = "Film the hand held up in one place for at least ten taps of the index finger on the thumb."


def examine(motions: Sequence[Motion], given: Given) -> Examination:
    if refusal := _unreadable(motions):
        return Examination([Refusal(*refusal, given.side)], [])
    traces = [trace_of(hand) for hand in link_hands([in_pixels(motion) for motion in motions])]
    spells = [spell for trace in traces for spell in find_spells(trace, np.inf if given.span else MAX_HALT_S)]
    hands = tapping_hands([spell for spell in spells if spell.activity == TAPPING])
    sides = sides_of(hands)
    if given.side and len(hands) == 1:
        sides = [given.side]
    chosen = [(hand, side) for hand, side in zip(hands, sides, strict=True) if given.side in (None, side)]

    outcomes: list[Findings | Refusal]
    if not hands:
        outcomes = [Refusal(*_no_tapping(motions, traces, spells), given.side)]
    elif not 0 < len(chosen) <= 2:
        chosen = []
        doubt = f"it is not known which is the {given.side} one" if given.side else "a patient has two"
        cause = f"{len(hands)} hands tap ({_spans(hand[0] for hand in hands)}), and {doubt}."
        outcomes = [Refusal(cause, "Choose one with --track, or with --start and --end.", given.side)]
    else:
        outcomes = [_outcome(hand, side, hands, given) for hand, side in chosen]

    measured = [hand[0] for (hand, _), o in zip(chosen, outcomes, strict=False) if isinstance(o, Findings)]
    side_of = {bout: side for hand, side in zip(hands, sides, strict=True) for bout in hand}
    bouts = [
        Bout(
            spell.activity,
            spell.motion.track,
            spell.start_s,
            spell.end_s,
            side_of.get(spell, spell.motion.side),
            spell in measured,
        )
        for spell in sorted(spells, key=lambda spell: spell.start_s)
        if spell.activity != TAPPING or spell in side_of
    ]
    return Examination(outcomes, bouts)


def _spans(spells: Iterable[Spell]) -> str:
    spans = [f"{spell.start_s:.1f} to {spell.end_s:.1f} s" for spell in spells]
    return ", ".join(spans[:NAMED_SPANS]) + (" and more" if len(spans) > NAMED_SPANS else "")


def _outcome(
    hand: list[Spell], side: Side | None, hands: list[list[Spell]], given: Given
) -> Findings | Refusal:
    bout = hand[0]
    if why := why_untrackable(bout):
        return Refusal(
            f"Tracking is too poor to measure tapping from {_spans([bout])}: {why}.", BETTER_VIEW, side
        )
    if not given.span and len(candidates := rivals(hand)) > 1:
        cause = f"This hand taps in {len(candidates)} separate bouts: {_spans(candidates)}."
        return Refusal(cause, "Choose one with --start and --end.", side)
    return findings_of(bout, side, list(_choice_remarks(hand, side, hands)))


def _choice_remarks(hand: list[Spell], side: Side | None, hands: list[list[Spell]]) -> Iterator[str]:
    bout, *others = hand
    if tries := [other for other in others if sum(tap.clear for tap in other.taps) > 1]:
        yield (
            f"The bout from {_spans([bout])} was measured. The hand also taps, more briefly or less well "
            f"recorded, from {_spans(sorted(tries, key=lambda other: other.start_s))}."
        )
    if side and bout.motion.side not in (None, side):
        yield f"This hand is called {side} as you asked, although its track says {bout.motion.side}."
    if any(other is not hand and other[0].overlap_s(bout) > TOGETHER_S for other in hands):
        yield "Another hand taps at the same time. Check that this one is the patient's, tested on its own."


def _unreadable(motions: Sequence[Motion]) -> tuple[str, str] | None:
    """Cause and remedy where the keypoints could not show tapping, whatever the hand did."""
    skeleton = motions[0].skeleton
    if skeleton.part != "hand":
        return (
            f"These are keypoints of a body ({skeleton.name}), which do not show the fingers.",
            "Give the video itself, or hand keypoints such as those from `kinegrade track --part hand`.",
        )
    if lacking := [name for name in NEEDED if not skeleton.candidates(name)]:
        return f"The keypoints lack {' and '.join(lacking)}.", f"Export at least {', '.join(NEEDED)}."
    rate_hz = max((frame_rate_hz(motion) for motion in motions if len(motion.times_s) > 1), default=np.inf)
    if rate_hz < MIN_RATE_HZ:
        return (
            f"The recording has {rate_hz:.2g} frames a second, too few to follow tapping.",
            "Film at 30 frames a second or more. In a keypoint table, check that time_s is in seconds.",
        )
    return None


def _no_tapping(motions: Sequence[Motion], traces: list[Trace], spells: list[Spell]) -> tuple[str, str]:
    """Cause and remedy, naming what the hand does instead."""
    if others := [spell for spell in spells if spell.activity != TAPPING]:
        names = dict.fromkeys(spell.activity for spell in others)
        seen = " and ".join(f"{name} ({_spans(s for s in others if s.activity == name)})" for name in names)
        return f"No finger tapping was found. The recording shows {seen}.", RECORD_AGAIN
    longest = max(traces, key=lambda trace: trace.tracked.sum(), default=None)
    seen_s = longest.tracked_s if longest else 0.0
    length_s = max(motion.times_s[-1] for motion in motions) - min(motion.times_s[0] for motion in motions)
    whole = slice(None)
    moves = longest is not None and longest.travel_palms(whole) > MOVED_PALMS
    if length_s < STEADY_S:
        gesture = " The hand moves about as in a gesture." if moves else ""
        cause = f"No finger tapping was found in the {length_s:.1f} s that show a hand, which is too short."
        return cause + gesture, RECORD_AGAIN
    if longest is None or seen_s < STEADY_S or longest.tracked.mean() < MAX_LOST_SHARE:
        return (
            f"Tracking is too poor to find tapping: no hand is followed for more than {seen_s:.1f} s.",
            BETTER_VIEW,
        )
    if longest.unsteady(whole):
        return "Tracking is too poor to find tapping: the hand's points jump about.", BETTER_VIEW
    if moves:
        return "No finger tapping was found. The hand moves about, as in gesturing or signing.", RECORD_AGAIN
    return (
        "No finger tapping was found. The hand rests: thumb and index finger do not open and close.",
        f"{RECORD_AGAIN} If the patient tried and could not move, have a clinician grade the video.",
    )
