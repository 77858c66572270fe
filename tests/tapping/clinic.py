"""The clinic recordings of Deng et al. 2024 as Motions, converted in the ways that a user might."""

import gzip
from functools import cache

import numpy as np
import pandas as pd
from tapping.hand import examine

from kinegrade.core.findings import Findings
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import MEDIAPIPE_HAND

PIXELS = (1280, 720)  # the files hold fractions of a frame that is taken to be 16:9
FRACTIONS = (1, 1)


@cache
def _detections(path):
    """The time, place in the frame's list, and points of every hand."""
    found = []
    with gzip.open(path, "rt") as lines:
        for line in lines:
            row = np.array(line.split(","), float)
            found += [(row[0] / 1e6, *listed) for listed in enumerate(row[2:].reshape(-1, 21, 3)[..., :2])]
    return tuple(np.array(column) for column in zip(*found, strict=True))


def _motion(times_s, points, track, side=None):
    times_s, first = np.unique(times_s, return_index=True)
    return Motion(times_s, points[first], np.ones((len(first), 21)), MEDIAPIPE_HAND, track=track, side=side)


def by_list_order(path, scale=PIXELS):
    """Tracks that swap between the hands from frame to frame."""
    times_s, places, points = _detections(path)
    return [_motion(times_s[places == n], points[places == n] * scale, str(n)) for n in np.unique(places)]


def by_image_side(path, scale=PIXELS):
    """The right hand, which is on the image's left, and then the left hand."""
    times_s, _, points = _detections(path)
    x = points[:, 0, 0]
    frame = pd.Series(x).groupby(times_s)
    middle = (frame.transform("min") + frame.transform("max")) / 2
    right = x < middle.where(frame.transform("size") > 1).ffill().bfill().to_numpy()
    return [_motion(times_s[own], points[own] * scale, track) for track, own in (("1", right), ("2", ~right))]


# Each gives the tables that one recording becomes.
CONVERSIONS = {
    "tracks by list order": lambda path: [by_list_order(path)],
    "tracks by image side": lambda path: [by_image_side(path)],
    "a table for each hand": lambda path: [[motion] for motion in by_image_side(path)],
    "fractions of the frame": lambda path: [by_list_order(path, FRACTIONS)],
}


def findings_by_side(path, conversion="tracks by list order"):
    """The findings of a recording in which both hands tap. The right hand is on the image's left."""
    found = [
        each
        for table in CONVERSIONS[conversion](path)
        for each in examine(*table).outcomes
        if isinstance(each, Findings)
    ]
    found.sort(key=lambda findings: np.median(findings.motion.positions[:, 0, 0]))
    return dict(zip(("right", "left"), found, strict=False))
