"""Group passes into walks, and pick the one that is the exam."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.core.errors import Refusal
from kinegrade.core.motion import Motion
from kinegrade.exams.gait.body import median
from kinegrade.exams.gait.measures import typical_step_time_s
from kinegrade.exams.gait.passes import Pass
from kinegrade.exams.gait.route import Turn

MAX_BREAK_S = 30.0  # between the passes of one exam
COMPARABLE = 0.6  # a rival with this share of the best walk's weight makes the choice the user's
MAX_OVERLAP_S = 0.5  # of two tracks of one person
MAX_REENTRY_LEGS = 2.5  # a person comes back into the picture near where they left it
MAX_STEP_TIME_RATIO = 1.25


@dataclass(frozen=True, eq=False)
class Walk:
    """One person's passes that follow each other closely, in order."""

    passes: list[Pass]

    @property
    def tracks(self) -> list[str]:
        return list(dict.fromkeys(each.body.motion.track for each in self.passes))

    @property
    def start_s(self) -> float:
        return self.passes[0].start_s

    @property
    def end_s(self) -> float:
        return self.passes[-1].end_s

    @property
    def weight(self) -> float:
        """Time spent walking, by size in the picture: patients are slow, and passers-by are far off."""
        return sum(each.walking_s * (median(each.body.leg[each.frames]) or 0) for each in self.passes)

    def __str__(self) -> str:
        return f"track {' and '.join(self.tracks)} from {self.start_s:.1f} to {self.end_s:.1f} s"


def group_walks(passes: Sequence[Pass], turns: Sequence[Turn], one_span: bool) -> list[Walk]:
    """The walks, weightiest first. With `one_span`, no break is long enough to part a person's passes."""
    walks: list[Walk] = []
    for each in sorted(passes, key=lambda each: each.start_s):
        track = each.body.motion.track
        for walk in sorted(walks, key=lambda walk: (track not in walk.tracks, -walk.end_s)):
            turning_s = sum(
                turn.end_s - turn.start_s
                for turn in turns
                if turn.body is each.body
                and turn.timed
                and walk.passes[-1].start_s < turn.start_s < each.start_s
            )
            soon = one_span or each.start_s - walk.end_s - turning_s <= MAX_BREAK_S
            if soon and (track in walk.tracks or _same_person(walk, each)):
                walk.passes.append(each)
                break
        else:
            walks.append(Walk([each]))
    return sorted(walks, key=lambda walk: -walk.weight)


def _same_person(walk: Walk, following: Pass) -> bool:
    """Whether a new track takes up where the walk's track was lost, at the same pace."""
    lost, found = walk.passes[-1].body, following.body
    (left_s, left_at), (back_s, back_at) = _sighting(lost.motion, -1), _sighting(found.motion, 0)
    near = np.linalg.norm(back_at - left_at) <= MAX_REENTRY_LEGS * max(lost.leg[-1], found.leg[0])
    paces = [typical_step_time_s(passes) for passes in (walk.passes, [following])]
    known = [pace for pace in paces if pace]
    same_pace = len(known) < 2 or max(known) <= MAX_STEP_TIME_RATIO * min(known)
    return bool(back_s >= left_s - MAX_OVERLAP_S and near and same_pace)


def _sighting(motion: Motion, which: int) -> tuple[float, Floats]:
    """When and where the hips were first (0) or last (-1) seen."""
    hips = (motion.point("left_hip") + motion.point("right_hip")) / 2
    frame = np.flatnonzero(np.isfinite(hips[:, 0]))[which]
    return float(motion.times_s[frame]), hips[frame]


def ambiguity(walks: Sequence[Walk], one_span: bool) -> Refusal | None:
    """A request to choose, if another walk rivals the first."""
    rivals = [walk for walk in walks if walk.weight >= COMPARABLE * walks[0].weight]
    if len(rivals) == 1:
        return None
    rivals.sort(key=lambda walk: walk.start_s)
    spans = "; ".join(map(str, rivals))
    if len({walk.tracks[0] for walk in rivals}) == 1:
        return Refusal(
            f"There are {len(rivals)} separate walks: {spans}.", "Choose one with --start and --end."
        )
    return Refusal(
        f"More than one person seems to walk: {spans}.",
        "Choose the patient with --track" + ("." if one_span else ", or a span with --start and --end."),
    )
