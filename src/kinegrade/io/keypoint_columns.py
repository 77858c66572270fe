"""Checks and cleans each column of a keypoint table. Errors name the first row at fault."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from kinegrade.core.arrays import Bools, Floats, Ints
from kinegrade.core.errors import UsageError
from kinegrade.core.skeleton import SKELETONS, Skeleton, skeleton_of
from kinegrade.io.cells import parse_side, parse_track, plain_name, shown
from kinegrade.io.tables import row_error

MAX_POINTS = 1_000
MAX_TRACKS = 5_000
MAX_COORDINATE = 1e9
OVERSHOOT = 1.5  # scores read from heat maps, such as OpenPose's, can pass 1 a little


def reject(path: Path, table: pd.DataFrame, bad: Bools, problem: str) -> None:
    if bad.any():
        raise row_error(path, table.index[bad.argmax()], problem)


def clean_positions(path: Path, table: pd.DataFrame, units: str) -> Floats:
    """(rows, 2 or 3), NaN throughout where a point is missing."""
    axes = ["x", "y", "z"] if "z" in table and np.isfinite(table.z).any() else ["x", "y"]
    positions = finite(path, table, axes)
    needed = positions[:, :2] if units == "px" else positions  # beside pixels, z is only a guess
    confidence = table.confidence.to_numpy() if "confidence" in table else np.full(len(table), np.nan)
    # OpenPose writes 0, 0, 0 for a lost point. With no confidence, the image's very corner means the same.
    origin_is_corner = units == "px" and not (needed < 0).any()
    lost = (needed == 0).all(axis=1) & ((confidence == 0) | (np.isnan(confidence) & origin_is_corner))
    positions[lost | np.isnan(needed).any(axis=1)] = np.nan
    return positions / 1000 if units == "mm" else positions


def finite(path: Path, table: pd.DataFrame, columns: list[str]) -> Floats:
    values = table[columns].to_numpy(copy=True)
    values[np.isinf(values)] = np.nan
    huge = (np.abs(values) > MAX_COORDINATE).any(axis=1)
    reject(path, table, huge, "a coordinate is too large to be real. Leave missing points blank.")
    return values


def clean_confidence(path: Path, table: pd.DataFrame, seen: Bools) -> Floats:
    """From 0 to 1: 0 for a missing point, and 1 where the table gives none."""
    if "confidence" not in table:
        return seen.astype(float)
    confidence = np.where(seen, table.confidence, np.nan)
    given = confidence[~np.isnan(confidence)]
    if len(given) and not given.any():
        raise UsageError(
            f"{path} has confidence 0 for every point. If your tracker gives none, delete the column."
        )
    if len(given) and np.median(given[given != 0]) > 10 and given.max() <= 100 * OVERSHOOT:
        confidence /= 100
    problem = "confidence must run from 0 to 1, or be percentages throughout. Rescale or delete the column."
    reject(path, table, (confidence < 0) | (confidence > OVERSHOOT), problem)
    return np.where(np.isnan(confidence), seen, confidence.clip(max=1))


def point_indices(path: Path, table: pd.DataFrame, skeleton: Skeleton | None) -> tuple[Skeleton, Ints]:
    """The skeleton, and each row's place in it. Names make their own skeleton."""
    points = table.point.cat.remove_unused_categories().cat
    codes, texts = points.codes.to_numpy(), list(points.categories)
    reject(path, table, (table.point == "").to_numpy(), "point is blank. Fill it in, or delete the row.")
    if len(texts) > MAX_POINTS:
        raise UsageError(f"{path} has more than {MAX_POINTS:,} different points. Check the column point.")
    numbers = [re.fullmatch(r"([+-]?\d{1,9})(?:[.,]0*)?", text) for text in texts]
    if not any(numbers):
        names = [plain_name(text) for text in texts]
        skeleton = skeleton_of(names)
        return skeleton, np.array([skeleton.points.index(name) for name in names])[codes]

    is_index = np.array([bool(number) for number in numbers])[codes]
    odd = ~is_index if is_index.mean() > 0.5 else is_index
    reject(path, table, odd, "point mixes names and whole numbers. Use one or the other throughout.")
    indices = np.array([int(number[1]) for number in numbers if number])[codes]
    low, high = int(indices.min()), int(indices.max())
    sizes = {name: len(known.points) for name, known in SKELETONS.items() if low >= 0}
    fitting = [n for n, size in sizes.items() if size == high + 1] or [
        n for n, size in sizes.items() if size > high
    ]
    advice = (
        f"Those that fit: {', '.join(fitting)}." if fitting else "None fits: write the points' names instead."
    )
    advice += " Numbers must start at 0." * (low != 0)
    if skeleton is None:
        raise UsageError(
            f"{path} numbers its points {low} to {high}. Name their skeleton with --skeleton. {advice}"
        )
    size = len(skeleton.points)
    problem = f"{skeleton.name} has points 0 to {size - 1}, and this table {low} to {high}. Check --skeleton."
    reject(path, table, (indices < 0) | (indices >= size), f"{problem} {advice}")
    return skeleton, indices


def clean_sides(path: Path, table: pd.DataFrame) -> pd.Categorical:
    """Left, right or NaN for each row."""
    if "side" not in table:
        return pd.Categorical.from_codes(np.full(len(table), -1, np.int8), [])
    sides = {}
    for row, text in table.side.drop_duplicates().items():
        try:
            sides[text] = parse_side(text)
        except UsageError as error:
            raise row_error(path, row, f"side {error}") from None
    return pd.Categorical(table.side.map(sides))


def track_indices(
    path: Path, table: pd.DataFrame, sides: pd.Categorical, seen: Bools
) -> tuple[list[str], Ints]:
    """The tracks' names in order, and each row's place among them: -1 for a row of no track."""
    if "track" in table and (table.track != "").any():
        tracks, column = pd.Categorical(table.track.map(parse_track)).remove_unused_categories(), "track"
    elif len(sides.categories) == 2:
        tracks, column = sides, "side"
    else:
        return ["1"], np.zeros(len(table), np.int8)
    if len(tracks.categories) > MAX_TRACKS:
        raise UsageError(
            f"{path} has more than {MAX_TRACKS:,} tracks. Give each person or hand one, or split it."
        )
    names = sorted(filter(None, tracks.categories), key=lambda name: (len(name), name))  # 2 before 10
    indices = tracks.set_categories(names).codes
    problem = f"{column} is blank, though other rows have one, such as {shown(names[0])}. Fill it in."
    reject(path, table, (indices < 0) & seen, problem)
    return names, indices
