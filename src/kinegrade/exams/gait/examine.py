"""From the tracks of a recording to the findings on its walker."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.core.errors import Refusal
from kinegrade.core.findings import Bout, Curve, Event, Findings
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import SIDES
from kinegrade.exams.exam import Examination, Given
from kinegrade.exams.gait.body import Body, frame_rate_hz, prepare
from kinegrade.exams.gait.choice import MAX_BREAK_S, Walk, ambiguity, group_walks
from kinegrade.exams.gait.measures import measure, measured_leg_m
from kinegrade.exams.gait.passes import Pass, find_passes
from kinegrade.exams.gait.quality import checks, too_short, why_no_walk
from kinegrade.exams.gait.route import Turn

MIN_RATE_HZ = 7.5  # under four frames a step
MIN_FRAMES = 5
TINY_STEP_LEGS = 0.2
ERRATIC_PCT = 30
LEG_POINTS = [f"{side}_{joint}" for joint in ("hip", "knee", "ankle") for side in SIDES]


def examine(motions: Sequence[Motion], given: Given) -> Examination:
    try:
        bodies = _bodies(motions)
    except Refusal as refusal:
        return Examination([refusal], [])
    found = [find_passes(body) for body in bodies]
    passes = [each for body_passes, _ in found for each in body_passes]
    turns = [turn for _, body_turns in found for turn in body_turns]
    walks = group_walks([each for each in passes if not each.running], turns, given.span)
    refused = ambiguity(walks, given.span) if walks else why_no_walk(bodies, someone_runs=bool(passes))
    if refused:
        return Examination([refused], _bouts(passes, turns, [], []))
    walk = walks[0]
    own = {each.body for each in walk.passes}
    own_turns = [turn for turn in turns if turn.body in own and walk.start_s < turn.end_s < walk.end_s]
    findings = _findings(walk, own_turns, walks[1:], given)
    return Examination([findings], _bouts(passes, turns, walk.passes, own_turns))


def _bodies(motions: Sequence[Motion]) -> list[Body]:
    skeleton = motions[0].skeleton
    if skeleton.part == "hand":
        raise Refusal("These keypoints are of a hand.", "Track the body, or choose the tapping exam.")
    if missing := [point for point in LEG_POINTS if not skeleton.candidates(point)]:
        raise Refusal(
            f"The keypoints lack {', '.join(missing)}.", "Give hips, knees and ankles under these names."
        )
    long_enough = [motion for motion in motions if len(motion.times_s) >= MIN_FRAMES]
    if long_enough and (rate_hz := max(map(frame_rate_hz, long_enough))) < MIN_RATE_HZ:
        raise Refusal(
            f"At {rate_hz:.2g} frames a second, steps cannot be followed.",
            "Film at 30 fps or more, and check that times are in seconds.",
        )
    bodies = [prepare(piece) for motion in long_enough for piece in _appearances(motion)]
    if not bodies:
        raise too_short(max(float(np.ptp(motion.times_s)) for motion in motions))
    return bodies


def _appearances(motion: Motion) -> Iterator[Motion]:
    """The track cut at long absences, which would otherwise fill memory with empty frames."""
    for times_s in np.split(motion.times_s, 1 + np.flatnonzero(np.diff(motion.times_s) > MAX_BREAK_S)):
        if len(times_s) >= MIN_FRAMES:
            yield motion.between(times_s[0], times_s[-1])


def _bouts(
    passes: Sequence[Pass],
    turns: Sequence[Turn],
    used_passes: Sequence[Pass],
    used_turns: Sequence[Turn],
) -> list[Bout]:
    bouts = [
        Bout(
            "run" if p.running else "walk", p.body.motion.track, p.start_s, p.end_s, measured=p in used_passes
        )
        for p in passes
    ]
    bouts += [
        Bout("turn", t.body.motion.track, t.start_s, t.end_s, measured=t.timed and t in used_turns)
        for t in turns
    ]
    return sorted(bouts, key=lambda bout: bout.start_s)


def _findings(walk: Walk, turns: list[Turn], others: Sequence[Walk], given: Given) -> Findings:
    seconds: Counter[str] = Counter()
    for each in [each for each in walk.passes if each.steps] or walk.passes:
        seconds[each.stretch.view] += each.frames.stop - each.frames.start
    view = seconds.most_common(1)[0][0]
    measures = measure(walk.passes, turns, given.height_m)
    events = [
        Event(kind, SIDES[step.foot], time_s)
        for each in walk.passes
        for step in each.steps
        for kind, time_s in (("toe_off", step.toe_off_s), ("heel_strike", step.strike_s))
        if np.isfinite(time_s)
    ]
    return Findings(
        _joined_motion(walk),
        measures,
        tuple(sorted(events, key=lambda event: event.time_s)),
        tuple(_curves(walk.passes)),
        checks(walk.passes, view),
        view=view,
        remarks=tuple(_remarks(walk, others, view, measures)),
    )


def _joined_motion(walk: Walk) -> Motion:
    """The walker over the span measured, from however many tracks."""
    pieces: list[Motion] = []
    after_s = walk.start_s - 0.1
    for body in dict.fromkeys(each.body for each in walk.passes):
        last_seen_s = body.motion.times_s[body.motion.seen][-1]
        pieces.append(body.motion.between(after_s, min(last_seen_s, walk.end_s + 0.1)))
        after_s = np.nextafter(last_seen_s, np.inf)
    centred = [piece.centred_m for piece in pieces if piece.centred_m is not None]
    return replace(
        pieces[0],
        times_s=np.concatenate([piece.times_s for piece in pieces]),
        positions=np.concatenate([piece.positions for piece in pieces]),
        confidence=np.concatenate([piece.confidence for piece in pieces]),
        centred_m=np.concatenate(centred) if len(centred) == len(pieces) else None,
    )


def _curves(passes: Sequence[Pass]) -> Iterator[Curve]:
    """The step signals, with a gap after each pass."""
    labels = {False: "Left ankle ahead of the right", True: "Left foot ahead, by height in the picture"}
    for frontal, label in labels.items():
        rows: list[Floats] = []
        for each in passes:
            if (each.stretch.view == "frontal") == frontal:
                times_s = each.body.times_s[each.stretch.frames]
                shown = (times_s >= each.start_s - 0.05) & (times_s <= each.end_s + 0.05)
                rows += [
                    np.column_stack([times_s, each.signal])[shown],
                    np.array([[times_s[shown][-1], np.nan]]),
                ]
        if rows:
            times_s, values = np.concatenate(rows[:-1]).T
            marks = ("heel_strike",) if frontal else ("heel_strike", "toe_off")
            yield Curve(label, "leg lengths", times_s, values, marks=marks)


def _remarks(
    walk: Walk, others: Sequence[Walk], view: str, measures: dict[str, float | None]
) -> Iterator[str]:
    if measures["step_count"] is None:
        yield (
            "The person moves along slowly, but the steps are too small to tell apart. "
            "This can be severe shuffling: look at the video."
        )
    elif measures["step_time_s"] is None:
        yield (
            "The steps have no steady rhythm, so none is given, and speed includes the halts. "
            "The cause may be severe impairment, or a tracker that confuses the walker with a helper."
        )
    elif view == "frontal":
        yield "From the front or back, heel strikes are approximate, and lengths and stance cannot be seen."
    if measures["step_count"] and (stepless := [each for each in walk.passes if not each.steps]):
        spans = " and ".join(f"from {each.start_s:.1f} to {each.end_s:.1f} s" for each in stepless)
        yield f"No steps show {spans}, yet the person moves. This can be freezing: look at the video."
    if (measures["step_length_legs"] or np.inf) < TINY_STEP_LEGS:
        yield "The person barely steps. The smallest steps may be missed, and their timing is uncertain."
    if (measures["step_time_variability_pct"] or 0) > ERRATIC_PCT:
        yield (
            "The steps are very irregular, so the measures are rough. The cause may be severe impairment, "
            "or a tracker that confuses the walker with a helper: look at the video."
        )
    if walk.passes[0].body.motion.units == "m" and not measured_leg_m(walk.passes[0]):
        yield "In the units given, the legs have no human length, so that scale was not used. Check --units."
    if measures["speed_legs_per_s"] is not None and measures["speed_m_per_s"] is None:
        yield "For step length and speed in metres, give the person's height with --height."
    if len(walk.tracks) > 1:
        yield f"Tracks {' and '.join(walk.tracks)} were taken for one person who left and came back."
    if others:
        yield f"Not measured: {'; '.join(map(str, others))}. Choose with --track, or --start and --end."
