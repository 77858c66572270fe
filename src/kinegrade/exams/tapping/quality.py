"""How well a bout was filmed and tracked. How well the patient moved plays no part."""

import numpy as np

from kinegrade.core.findings import Check
from kinegrade.exams.tapping.geometry import FRACTIONS_BELOW_PX, INDEX_TIP, THUMB_TIP, point
from kinegrade.exams.tapping.spells import Spell
from kinegrade.exams.tapping.trace import frame_rate_hz

MAX_LOST_SHARE = 0.5
GOOD_LOST_SHARE = 0.05
GOOD_SPIKE_SHARE = 0.03
GOOD_OUTSIDE_SHARE = 0.02
GOOD_PALM_PX = 50  # one pixel is then 2% of a palm
GOOD_RATE_HZ = 23.5
BETTER_VIEW = "Film in bright, even light against a plain background, with the finger gap facing the camera."


def lost_share(bout: Spell) -> float:
    return float(1 - bout.trace.tracked[bout.span].mean())


def outside_share(bout: Spell) -> float:
    """The share of frames with the wrist in the picture and a fingertip beyond its edge."""
    motion = bout.motion
    if motion.units != "px":
        return 0.0
    tips = np.stack([point(motion, THUMB_TIP), point(motion, INDEX_TIP)])
    edges = motion.frame_size_px or np.inf
    wrist_inside = (point(motion, "wrist") >= 0).all(axis=1)
    return float((((tips < 0) | (tips > edges)).any(axis=(0, 2)) & wrist_inside).mean())


def why_untrackable(bout: Spell) -> str | None:
    if lost_share(bout) > MAX_LOST_SHARE:
        return f"the hand was lost for {lost_share(bout):.0%} of the time"
    if bout.trace.unsteady(bout.span):
        return "the hand's points jump about from frame to frame"
    return None


def checks(bout: Spell) -> tuple[Check, ...]:
    def check(label: str, result: str, good: bool, advice: str) -> Check:
        return Check(label, result, None if good else advice)

    lost, spikes, rate_hz = lost_share(bout), bout.trace.spike_share(bout.span), frame_rate_hz(bout.motion)
    found = [
        check("Hand lost", f"{lost:.0%} of the time", lost <= GOOD_LOST_SHARE, BETTER_VIEW),
        check(
            "Tracking jumps",
            f"{spikes:.0%} of frames, left out",
            spikes <= GOOD_SPIKE_SHARE,
            "Add light, which shortens the exposure and so sharpens the moving fingers.",
        ),
        check(
            "Frame rate",
            f"{rate_hz:.0f} frames a second",
            rate_hz >= GOOD_RATE_HZ,
            "Film at 30 frames a second or more: at this rate fast taps read small or are missed.",
        ),
    ]
    if bout.motion.units != "px":
        return tuple(found)
    palm_px, outside = float(np.median(bout.trace.size[bout.span])), outside_share(bout)
    if palm_px < FRACTIONS_BELOW_PX:
        advice = (
            "If these are fractions of the frame, multiply x by its width and y by its height: "
            "unless it is square they distort amplitudes, angles and the grade."
        )
        return (*found, Check("Hand size", "unknown, as the coordinates are not pixels", advice))
    return (
        *found,
        check(
            "Hand size", f"palm of {palm_px:.0f} pixels", palm_px >= GOOD_PALM_PX, "Move the camera closer."
        ),
        check(
            "Fingertips outside the picture",
            f"{outside:.0%} of frames",
            outside <= GOOD_OUTSIDE_SHARE,
            "Leave room around the hand for the widest opening.",
        ),
    )
