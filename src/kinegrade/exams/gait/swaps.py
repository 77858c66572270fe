"""Undo the left-right swaps that pose trackers make."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from kinegrade.core.arrays import Bools, Floats
from kinegrade.exams.gait.body import FOOT, MAX_GAP_S, Body
from kinegrade.exams.gait.route import Stretch
from kinegrade.signals.series import resample, running_median, smooth
from kinegrade.signals.zigzag import zigzag

TOGETHER_LEGS = 0.05  # closer than this, the picture does not tell which foot is ahead
MAX_PASSING_DWELL = 0.55  # see _passing_evidence: a steady pass gives 1/3, and a stop at least 0.56
SHORT_STEP_LEGS = 0.2  # with shorter steps, perspective can keep one foot ahead throughout
MIN_PASSING_FRAMES = 4  # a briefer valley is the tracker putting both feet on one
TRUST_IN_MOVEMENT_S = 1.2  # a valley's shape outweighs the tracker's labels over this long


def unswap(body: Body, stretches: Sequence[Stretch]) -> Body:
    """The body with left and right put right along each stretch."""
    samples = {joint: points.copy() for joint, points in body.samples.items()}
    feet_swapped = np.zeros(len(body.samples_s), bool)
    for stretch in stretches:
        grid_s = body.times_s[stretch.frames]
        rows = body.rows(stretch.frames)
        apart = {joint: points[rows, 0] - points[rows, 1] for joint, points in body.samples.items()}
        if stretch.view == "frontal":
            # Trackers confuse front and back. Whoever comes toward the camera has their left on the right.
            legs = (apart["hip"] + apart["knee"])[:, 0] * stretch.heading[1] > 0
            arms = apart["shoulder"][:, 0] * stretch.heading[1] > 0
            swaps = dict.fromkeys(FOOT, legs) | dict.fromkeys(("shoulder", "wrist"), arms)
        else:
            lead = stretch.forward(apart["ankle"])
            swaps = dict.fromkeys(FOOT, _swapped_feet(body.samples_s[rows], lead, grid_s))
        for joint, swapped in swaps.items():
            samples[joint][rows][swapped] = body.samples[joint][rows][swapped, ::-1]
        feet_swapped[rows] = swaps["ankle"]
    return replace(body, samples=samples, swapped_s=body.samples_s[feet_swapped])


def _swapped_feet(times_s: Floats, lead: Floats, grid_s: Floats) -> Bools:
    """Which samples have the wrong foot ahead, given the left foot's `lead` as the tracker has it.

    The distance between the feet needs no labels. The lead can change only in its valleys, so one label is
    chosen for each hill: the one that best fits the tracker's votes and the shape of the valleys.
    """
    clear = abs(lead) > TOGETHER_LEGS
    if clear.sum() < 2:
        return np.zeros(len(lead), bool)
    distance = smooth(running_median(resample(times_s, abs(lead), grid_s, MAX_GAP_S), 3), 0.7)
    borders, evidence = [], []
    for (top, bottom), (start, stop) in pairwise(zigzag(distance, TOGETHER_LEGS / 2)):
        if bottom != start:  # a gap in tracking
            borders.append(start)
            evidence.append(0.0)
        elif distance[bottom] < distance[top]:
            borders.append(bottom)
            evidence.append(_passing_evidence(distance[top : stop + 1], bottom - top))
    hill = np.searchsorted(grid_s[borders], times_s[clear])
    votes = np.tanh(lead[clear] / TOGETHER_LEGS / 2)  # graded, as a tie would break to one side
    votes_s = np.bincount(hill, votes, len(borders) + 1) * np.median(np.diff(times_s))
    leads = _best_signs(votes_s, TRUST_IN_MOVEMENT_S * np.array(evidence))
    wrong = leads[hill] != np.sign(lead[clear])
    return wrong[np.maximum(np.cumsum(clear) - 1, 0)]  # where it is unclear, as last seen


def _passing_evidence(valley: Floats, bottom: int) -> float:
    """Up to 1 if one foot swept past the other, down to -1 if they stayed apart, 0 if they stopped level."""
    rim = min(valley[0], valley[-1])
    certainty = float(np.interp(rim, (SHORT_STEP_LEGS, 2 * SHORT_STEP_LEGS), (0, 1)))
    if valley[bottom] > rim / 2:
        return -certainty * (valley[bottom] > SHORT_STEP_LEGS)
    depth = (valley - valley[bottom]) / (rim - valley[bottom])
    floor, width = np.sum(depth < 0.25), np.sum(depth < 0.75)
    return certainty * bool(floor < MAX_PASSING_DWELL * width and width >= MIN_PASSING_FRAMES)


def _best_signs(votes: Floats, changes: Floats) -> Floats:
    """By Viterbi's method, the signs that agree most with `votes` and differ where `changes` is high."""
    signs = np.array([1.0, -1.0])
    score, came_from = signs * votes[0], []
    for vote, change in zip(votes[1:], changes, strict=True):
        options = score[:, None] - change * np.outer(signs, signs)
        came_from.append(options.argmax(axis=0))
        score = options.max(axis=0) + signs * vote
    states = [score.argmax()]
    for choice in reversed(came_from):
        states.append(choice[states[-1]])
    return signs[states[::-1]]
