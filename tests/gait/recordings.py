"""Readers for the real recordings in the reference data, and scoring against their events."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import BODY25, MEDIAPIPE_POSE, SIDES
from kinegrade.io.keypoints import read_keypoints

TOLERANCE_S = 0.1
FRAME_PX = (1280, 720)

# The frontal files hold fractions of a frame of unrecorded shape. People will convert them in all these ways.
CONVERSIONS = {
    "fractions": lambda motion: motion,
    "fractions, frame size": lambda motion: replace(motion, frame_size_px=FRAME_PX),
    "pixels": lambda motion: replace(motion, positions=motion.positions * (*FRAME_PX, FRAME_PX[0])),
    "pixels of a square": lambda motion: replace(motion, positions=motion.positions * 1000),
}


def side_walk(data, recording):
    (motion,) = read_keypoints(data / f"gait/side_view/walks/{recording}.csv.gz", BODY25)
    return motion


def frontal_walks(data):
    walks = {}
    for path in sorted((data / "gait/frontal").glob("*.csv.gz")):
        rows = pd.read_csv(path, header=None).to_numpy(float)
        positions = rows[:, 2:].reshape(len(rows), 33, 3)
        walks[path.name] = Motion(rows[:, 0] / 1e6, positions, np.ones((len(rows), 33)), MEDIAPIPE_POSE)
    return walks


def event_scores(annotated, findings_by_recording, kind):
    """Recall, precision and the errors of the matches: on the right foot, inside the annotated spans."""
    errors_s, detected = [], 0
    for recording, rows in annotated.groupby("recording"):
        start_s, end_s = rows.time_s.min() - TOLERANCE_S, rows.time_s.max() + TOLERANCE_S
        for side in SIDES:
            events = findings_by_recording[recording].events
            found = [e.time_s for e in events if (e.kind, e.side) == (kind, side)]
            found_s = np.array([time_s for time_s in found if start_s <= time_s <= end_s])
            detected += len(found_s)
            for time_s in rows.time_s[(rows.kind == kind) & (rows.side == side)]:
                errors_s += [error for error in found_s - time_s if abs(error) <= TOLERANCE_S][:1]
    return len(errors_s) / (annotated.kind == kind).sum(), len(errors_s) / detected, np.array(errors_s)
