"""The keypoint table: a row for each time, point and track."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import Skeleton, skeleton_of
from kinegrade.io.output import whole_file

CENTRED = ["centred_x_m", "centred_y_m", "centred_z_m"]


def read_keypoints(path: Path, skeleton: Skeleton | None = None, units: str = "px") -> list[Motion]:
    table = pd.read_csv(path)
    if skeleton is None:
        skeleton = skeleton_of(table.point)
    if not pd.api.types.is_numeric_dtype(table.point):
        table["point"] = table.point.map(skeleton.points.index)
    motions = []
    for track, rows in table.groupby(table.get("track", np.ones(len(table), int))):
        times_s, frame = np.unique(rows.time_s, return_inverse=True)

        def grid(columns, rows=rows, frame=frame, times_s=times_s):
            values = np.full((len(times_s), len(skeleton.points), len(columns)), np.nan)
            values[frame, rows.point] = rows[columns]
            return values

        positions = grid([axis for axis in "xyz" if axis in rows]) / (1000 if units == "mm" else 1)
        motions.append(
            Motion(
                times_s,
                positions,
                np.nan_to_num(grid(["confidence"])[..., 0]) if "confidence" in rows else np.ones(positions.shape[:2]),
                skeleton,
                "px" if units == "px" else "m",
                str(track),
                rows.side.iloc[0] if "side" in rows else None,
                (int(rows.frame_width_px.iloc[0]), int(rows.frame_height_px.iloc[0])) if "frame_width_px" in rows else None,
                grid(CENTRED) if CENTRED[0] in rows else None,
            )
        )
    return motions


def write_keypoints(motions: Sequence[Motion], path: Path) -> None:
    tables = []
    for motion in motions:
        frames, points, axes = motion.positions.shape
        table = pd.DataFrame({"time_s": np.repeat(motion.times_s, points).round(6), "point": motion.skeleton.points * frames})
        table[list("xyz"[:axes])] = motion.positions.reshape(-1, axes).astype(float).round(2)
        table["confidence"] = motion.confidence.ravel().astype(float).round(3)
        table["track"] = motion.track
        if motion.side:
            table["side"] = motion.side
        if motion.frame_size_px:
            table["frame_width_px"], table["frame_height_px"] = motion.frame_size_px
        if motion.centred_m is not None:
            table[CENTRED] = motion.centred_m.reshape(-1, 3).astype(float).round(4)
        tables.append(table)
    with whole_file(path) as draft:
        pd.concat(tables).to_csv(draft, index=False)
