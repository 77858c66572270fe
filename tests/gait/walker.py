"""Short ways to mirror a walk, pick its points and examine it."""

from dataclasses import replace

from kinegrade.exams.exam import Given
from kinegrade.exams.gait import GAIT


def mirrored(motion):
    order = motion.skeleton.mirror_order
    positions = motion.positions[:, order].copy()
    positions[..., 0] = (motion.frame_size_px or (0,))[0] - positions[..., 0]
    return replace(motion, positions=positions, confidence=motion.confidence[:, order])


def columns(motion, *words):
    return [index for index, name in enumerate(motion.skeleton.points) if any(w in name for w in words)]


def given_measures(findings):
    return {name: value for name, value in findings.measures.items() if value is not None}


def outcome(*motions, **given):
    (only,) = GAIT.examine(motions, Given(**given)).outcomes
    return only
