"""Hand-built assessments, so that the pages are tested apart from the exams."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from kinegrade.core.assessment import Assessment
from kinegrade.core.errors import Refusal
from kinegrade.core.findings import Bout, Check, Curve, Event, Findings, Measure
from kinegrade.core.grade import Grade
from kinegrade.core.motion import Motion
from kinegrade.core.scale import UPDRS
from kinegrade.core.skeleton import COCO17
from kinegrade.exams.exam import Exam

SOURCE = Path("/clinic/jane_doe/visit.mp4")
EXAM = Exam(
    name="swinging",
    title="Swinging",
    item="item 9.9",
    part="hand",
    scale=UPDRS,
    measures=(
        Measure("rate_hz", "Rate", "Hz", "Swings in a second.", 1, (0.8, 1.2), "Twelve pendulums, 1656."),
        Measure("reach_m", "Reach", "m", "The widest swing."),
        Measure("drift_m", "Drift", "m", "How far the pivot moves."),
    ),
    examine=None,
    limits="The video cannot show friction.",
    filming=("Put the phone on a tripod.",),
)
GRADE = Grade(
    1, UPDRS, "pendulum-1", {0: 0.2, 1: 0.55, 2: 0.2, 3: 0.046, 4: 0.004}, (0, 2), ("Unusually slow.",)
)

# A figure one unit tall, in COCO's order: the nose, then left and right from the eyes to the ankles.
_HALF = [
    (0.02, 0),
    (0.04, 0.01),
    (0.12, 0.15),
    (0.15, 0.32),
    (0.16, 0.48),
    (0.08, 0.5),
    (0.09, 0.75),
    (0.1, 1),
]
FIGURE = np.array([(0, 0.03), *((sign * x, y) for x, y in _HALF for sign in (1, -1))])


def figure(track="1", seconds=6.0, rate_hz=30, start_px=(100, 300), travel_px=1000, height_px=200):
    """A stiff figure that crosses a 1280 by 720 frame at a steady speed."""
    times_s = np.arange(round(seconds * rate_hz) + 1) / rate_hz
    positions = np.tile(FIGURE * height_px + start_px, (len(times_s), 1, 1))
    positions[:, :, 0] += travel_px * times_s[:, None] / seconds
    confidence = np.ones(positions.shape[:2])
    return Motion(times_s, positions, confidence, COCO17, track=track, frame_size_px=(1280, 720))


def measured(motion=None, side=None, **changes):
    """A swing of 1 Hz, with an event on each peak."""
    motion = motion or figure()
    end_s = float(motion.times_s[-1])
    findings = Findings(
        motion,
        {"rate_hz": 1.04, "reach_m": 0.256, "drift_m": None},
        tuple(Event("full_swing", side, time_s) for time_s in np.arange(0.25, end_s).tolist()),
        (Curve("Swing", "m", motion.times_s, np.sin(2 * np.pi * motion.times_s), side, ("full_swing",)),),
        (Check("Frame rate", "30 fps"),),
        side,
        remarks=("The string stretched.",),
    )
    bouts = (Bout("swinging", motion.track, 0.0, end_s, side, measured=True),)
    whole = Assessment(
        "visit", EXAM.name, SOURCE, side, findings, grade=GRADE, motions=(motion,), bouts=bouts
    )
    return replace(whole, **changes)


def refused(**changes):
    refusal = Refusal(f"Nothing swings in {SOURCE}.", "Give it a push.")
    return replace(Assessment("visit", EXAM.name, SOURCE, refusal=refusal), **changes)
