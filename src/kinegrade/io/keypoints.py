"""The keypoint table: a row for each time, point and track."""

import gzip
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.errors import UsageError
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import Skeleton
from kinegrade.io import keypoint_columns as columns
from kinegrade.io.cells import inert, shown
from kinegrade.io.output import whole_file
from kinegrade.io.tables import KEYPOINT_COLUMNS, read_table, row_error

UNITS = ("px", "mm", "m")
CENTRED = ["centred_x_m", "centred_y_m", "centred_z_m"]
FRAME_SIZE = ["frame_width_px", "frame_height_px"]
NUMERIC = {"time_s", "x", "y", "z", "confidence", *CENTRED, *FRAME_SIZE}

MAX_SPAN_H = 4
MAX_TRACKED_H = 24  # over all tracks, since exams resample each over its whole span
SHORTEST_STEP_S, LONGEST_STEP_S = 0.0009, 0.9  # just past 1,000 frames a second, and short of frame numbers
MAX_SLOTS = 30_000_000  # frames times points, over all tracks
MAX_SLOTS_PER_ROW = 40  # enough for a table that lists one point of a skeleton

DECIMALS = {"px": 2, "m": 5}
ROWS_PER_PIECE = 30_000


def read_keypoints(path: Path, skeleton: Skeleton | None = None, units: str = "px") -> list[Motion]:
    """A motion for each track that has a position. `skeleton` is needed only for numbered points."""
    if units not in UNITS:
        raise UsageError(f"There are no units {units!r}. Choose from {', '.join(UNITS)}.")
    table = read_table(path, KEYPOINT_COLUMNS, NUMERIC)
    times_s = table.time_s.to_numpy()
    positions = columns.clean_positions(path, table, units)
    seen = ~np.isnan(positions[:, 0])
    if not seen.any():
        return []
    columns.reject(
        path, table, ~np.isfinite(times_s), "time_s is blank or infinite. Fill it in, or delete the row."
    )
    confidence = columns.clean_confidence(path, table, seen)
    centred_m = columns.finite(path, table, CENTRED) if set(CENTRED) <= set(table) else None
    skeleton, point = columns.point_indices(path, table, skeleton)
    sides = columns.clean_sides(path, table)
    names, track = columns.track_indices(path, table, sides, seen)

    order = np.argsort(track, kind="stable")
    rows_of = np.split(order, np.searchsorted(track[order], range(len(names))))[1:]
    tracks = [(name, rows, np.unique(times_s[rows])) for name, rows in zip(names, rows_of, strict=True)]
    tracks = [(name, rows, frames_s) for name, rows, frames_s in tracks if seen[rows].any()]
    _check_size(path, [frames_s for _, _, frames_s in tracks], len(skeleton.points), len(table))

    motions = []
    for name, rows, frames_s in tracks:
        # For each frame and point, the row that gives it, or -1. A blank row never hides a filled one.
        source = np.full((len(frames_s), len(skeleton.points)), -1)
        rows = rows[seen[rows]]
        slots = np.searchsorted(frames_s, times_s[rows]), point[rows]
        source[slots] = rows
        _check_repeats(path, table, positions, rows, source[slots])
        side = sides[rows].dropna().unique()
        if len(side) > 1:
            raise UsageError(f"{path} gives track {shown(name)} both sides. Give each hand its own track.")
        xyz = _gathered(positions, source)
        centred = None if centred_m is None else _gathered(centred_m, source)
        motions.append(
            Motion(
                frames_s,
                xyz[..., :2] if np.isnan(xyz[..., 2:]).all() else xyz,
                np.where(source < 0, 0.0, confidence[source]),
                skeleton,
                "px" if units == "px" else "m",
                name,
                side[0] if len(side) else None,
                _frame_size(path, table, rows),
                None if centred is None or np.isnan(centred).all() else centred,
            )
        )
    return motions


def _gathered(values: Floats, source: Ints) -> Floats:
    grid = values[source]
    grid[source < 0] = np.nan
    return grid


def _check_size(path: Path, tracks_s: list[Floats], points: int, rows: int) -> None:
    """Stop times that are not seconds, and tables that would fill memory once laid out by frame."""
    first_s, last_s = min(float(times[0]) for times in tracks_s), max(float(times[-1]) for times in tracks_s)
    if last_s - first_s > MAX_SPAN_H * 3600:
        raise UsageError(
            f"{path} has time_s from {first_s:g} to {last_s:g}, more than {MAX_SPAN_H} hours. "
            "Convert milliseconds or frame numbers to seconds, correct a stray time, or split the table."
        )
    steps_s = np.concatenate([np.diff(times) for times in tracks_s])
    if len(steps_s) > 1 and not SHORTEST_STEP_S < np.median(steps_s) < LONGEST_STEP_S:
        raise UsageError(
            f"{path} has time_s in steps of {np.median(steps_s):.3g}, which cannot be seconds a frame. "
            "Divide frame numbers by the frame rate, or milliseconds by 1,000."
        )
    slots = points * sum(map(len, tracks_s))
    if slots > MAX_SLOTS or sum(times[-1] - times[0] for times in tracks_s) > MAX_TRACKED_H * 3600:
        raise UsageError(
            f"{path} has more than {MAX_TRACKED_H} hours of tracks or {MAX_SLOTS:,} points. Split it."
        )
    if slots > MAX_SLOTS_PER_ROW * max(rows, 10_000):
        raise UsageError(
            f"{path} has few of its {points} points at each time. Give a frame's points one time_s."
        )


def _check_repeats(path: Path, table: pd.DataFrame, positions: Floats, rows: Ints, kept: Ints) -> None:
    rows, kept = rows[rows != kept], kept[rows != kept]
    differ = ~np.isclose(positions[rows], positions[kept], rtol=0, atol=0, equal_nan=True).all(axis=1)
    if differ.any():
        first, second = sorted((rows[differ][0], kept[differ][0]))
        raise row_error(
            path,
            table.index[second],
            f"row {table.index[first]} puts point {shown(table.point.iloc[first])} elsewhere at the same "
            "time. Tell people or hands apart in a track column, or give time_s more decimals.",
        )


def _frame_size(path: Path, table: pd.DataFrame, rows: Ints) -> tuple[int, int] | None:
    if not set(FRAME_SIZE) <= set(table):
        return None
    sizes = table[FRAME_SIZE].iloc[rows].dropna()
    if sizes.empty:
        return None
    width, height = size = sizes.iloc[0]
    if not size.between(1, columns.MAX_COORDINATE).all():
        raise row_error(
            path, sizes.index[0], f"no frame is {width:g} by {height:g} pixels. Correct or blank it."
        )
    return round(width), round(height)


def write_keypoints(motions: Sequence[Motion], path: Path) -> None:
    """CSV, gzipped if the name ends in .gz. The table does not record the units."""
    with whole_file(path) as draft, draft.open("wb") as file:
        pieces = (piece.encode() for piece in _csv_pieces(motions, "\t" if ".tsv" in path.suffixes else ","))
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as packed:
                packed.writelines(pieces)
        else:
            file.writelines(pieces)


def _csv_pieces(motions: Sequence[Motion], separator: str) -> Iterator[str]:
    """Formats a piece at a time with one `%`, which is several times as fast as pandas."""
    axes = max((motion.positions.shape[2] for motion in motions), default=2)
    centred = CENTRED * any(motion.centred_m is not None for motion in motions)
    labels = [
        "track",
        *["side"] * any(m.side for m in motions),
        *FRAME_SIZE * any(m.frame_size_px for m in motions),
    ]
    yield separator.join(["time_s", "point", *"xyz"[:axes], "confidence", *centred, *labels]) + "\n"
    for motion in motions:
        known = {"track": motion.track, "side": motion.side or ""}
        known |= zip(FRAME_SIZE, map(str, motion.frame_size_px or ("", "")), strict=True)
        ending = separator.join(_cell(known[label]) for label in labels)
        points = [_cell(point) for point in motion.skeleton.points]
        decimals = [DECIMALS[motion.units]] * axes + [3] + [DECIMALS["m"]] * len(centred)
        template = "".join(f"{separator}%.{places}f" for places in decimals) + f"{separator}\n"
        frames_per_piece = ROWS_PER_PIECE // len(points)
        for start in range(0, len(motion.times_s), frames_per_piece):
            piece = slice(start, start + frames_per_piece)
            times = [f"{time_s:.6f}{separator}" for time_s in motion.times_s[piece].tolist()]
            values = np.full((len(times), len(points), len(decimals)), np.nan)
            values[..., : motion.positions.shape[2]] = motion.positions[piece]
            values[..., axes] = motion.confidence[piece]
            if motion.centred_m is not None:
                values[..., axes + 1 :] = motion.centred_m[piece]
            numbers = template * (len(times) * len(points)) % tuple(values.ravel().tolist())
            rows = zip(product(times, points), numbers.replace("nan", "").splitlines(), strict=True)
            yield "".join([f"{time}{point}{cells}{ending}\n" for (time, point), cells in rows])


def _cell(text: str) -> str:
    text = inert(text)
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',"\t\n') else text
