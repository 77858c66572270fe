"""Undo the left-right swaps that pose trackers make where one limb hides the other."""

from itertools import product

import numpy as np

from kinegrade.core.arrays import Bools, Floats

# Costs are in leg lengths of unexplained movement. The tracker's labels win unless a swap is clearly smoother.
SWITCH_COST = 0.02
SWAPPED_COST_PER_S = 0.05
MAX_LINK_S = 0.3  # frames further apart say nothing about each other


def unswap(times_s: Floats, limbs: Floats, leg: float) -> tuple[Floats, Bools]:
    """`limbs` (frames, joints, 2 sides, axes) relabelled to move smoothly, and the frames that changed."""
    frames = np.flatnonzero(np.isfinite(limbs).all(axis=(2, 3)).any(axis=1))
    swapped = np.zeros(len(times_s), bool)
    if len(frames) >= 3:
        apart = (limbs[frames, :, 0] - limbs[frames, :, 1]) / leg
        states = _smoothest_states(times_s[frames], apart)
        swapped = states[np.maximum(np.searchsorted(frames, np.arange(len(times_s)), "right") - 1, 0)]
    return np.where(swapped[:, None, None, None], limbs[:, :, ::-1], limbs), swapped


def _smoothest_states(times_s: Floats, apart: Floats) -> Bools:
    """Viterbi over whether each frame is swapped, which negates the vectors between the sides.

    A frame is predicted from the two before it: by position alone, legs that cross would seem to bounce.
    """
    steps_s = np.diff(times_s)
    reach = np.minimum(steps_s[1:] / steps_s[:-1], 2)[:, None, None]
    linked = steps_s[1:] <= MAX_LINK_S
    costs = np.empty((len(times_s) - 2, 2, 2, 2))
    for first, second, third in product((0, 1), repeat=3):
        a, b, c = apart[:-2] * (-1) ** first, apart[1:-1] * (-1) ** second, apart[2:] * (-1) ** third
        miss = np.linalg.norm(c - b - reach * (b - a), axis=2)
        mean_miss = np.nansum(miss, axis=1) / np.maximum(np.isfinite(miss).sum(axis=1), 1)
        costs[:, first, second, third] = linked * (
            mean_miss + SWITCH_COST * (second != third)
        ) + third * SWAPPED_COST_PER_S * np.minimum(steps_s[1:], MAX_LINK_S)
    total = np.array([[0, SWITCH_COST], [SWITCH_COST, 0]])
    came_from = np.empty((len(costs), 2, 2), int)
    for frame, cost in enumerate(costs):
        options = total[:, :, None] + cost
        came_from[frame], total = options.argmin(axis=0), options.min(axis=0)
    states = list(divmod(int(total.argmin()), 2))[::-1]
    for choice in came_from[::-1]:
        states.append(choice[states[-1], states[-2]])
    return np.array(states[::-1], bool)
