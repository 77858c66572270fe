"""Prints the figures under "Validation" in docs/gait.md.

python benchmarks/gait_accuracy.py DATA [--tracked TABLE...] [--mocap] [--sensitivity]
"""

import argparse
import sys
from dataclasses import replace
from importlib import import_module
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from kinegrade.core.findings import Findings
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import SIDES, skeleton_of
from kinegrade.exams.gait.body import bridged, frame_rate_hz
from kinegrade.io.keypoints import read_keypoints
from kinegrade.signals.series import smooth

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from gait.recordings import CONVERSIONS, event_scores, frontal_walks, side_walk
from gait.walker import mirrored, outcome

from kinegrade.simulation.walker import HEIGHT_M, Walker, film

CADENCE, SPEED = "cadence_steps_per_min", "speed_legs_per_s"
KINDS = ("heel_strike", "toe_off")
THRESHOLDS = {
    "body": "MIN_CONFIDENCE SMOOTHING_FRAMES MAX_JITTER_LEGS ANKLE_CREEP USUAL_DISTANCE_LEGS",
    "route": "STRAIGHT_LEGS DEPTH_NOISE_LEGS",
    "swaps": "MAX_PASSING_DWELL TRUST_IN_MOVEMENT_S SHORT_STEP_LEGS",
    "steps": "MIN_SWING_LEGS MIN_LIFT_LEGS MIN_SHARE_OF_USUAL_SWING MIN_GAIN MIN_RHYTHM "
    "TOE_OFF_SPEED STRIKE_SPEED",
    "passes": "CLEAR_TRAVEL_LEGS LONG_STEP",
}


def table_of(outcomes: dict) -> pd.DataFrame:
    """The measures of each recording that was not refused."""
    rows = {name: found.measures for name, found in outcomes.items() if isinstance(found, Findings)}
    return pd.DataFrame(rows).T.astype(float)


def side_view(data: Path) -> None:
    cohort = pd.read_csv(data / "gait/side_view/cohort.csv", index_col="recording")
    walks = {name: side_walk(data, name) for name in cohort.index}
    outcomes = {name: outcome(walk) for name, walk in walks.items()}
    measures = table_of(outcomes)
    print(
        f"\nSide view: {len(measures)} of {len(walks)} measured, {measures[CADENCE].count()} with a cadence"
    )
    for kind in KINDS:
        recall, precision, errors_s = event_scores(
            pd.read_csv(data / "gait/side_view/events.csv"), outcomes, kind
        )
        print(
            f"  {kind}: recall {recall:.3f}, precision {precision:.3f}, "
            f"median error {1000 * np.median(errors_s):+.0f} ms, "
            f"absolute {1000 * np.median(abs(errors_s)):.0f} ms"
        )
    print(measures.groupby(cohort.grade).median().T.dropna(how="all").round(2))

    copies = {
        "mirrored": mirrored,
        "a third the size": lambda walk: replace(walk, positions=walk.positions / 3 + 100),
        "every other frame of 50 or 60 fps": halved,
        "camera follows": followed,
    }
    for label, copy in copies.items():
        other = table_of({name: outcome(made) for name, walk in walks.items() if (made := copy(walk))})
        change = other / measures.loc[other.index] - 1
        print(
            f"  {label}: {len(other)} walks, same step count {(change.step_count == 0).sum()}, "
            f"cadence within 3% {(abs(change[CADENCE]) < 0.03).sum()}, "
            f"speed within 3% {(abs(change[SPEED]) < 0.03).sum()} (median {change[SPEED].median():+.1%})"
        )


def halved(walk: Motion) -> Motion | None:
    if frame_rate_hz(walk) < 45:
        return None
    return replace(
        walk, times_s=walk.times_s[::2], positions=walk.positions[::2], confidence=walk.confidence[::2]
    )


def followed(walk: Motion) -> Motion:
    """As a camera would see it that keeps the walker in the middle."""
    positions = walk.positions.copy()
    positions[..., 0] -= smooth(bridged(walk.point("pelvis")[:, 0]), 0.3 * frame_rate_hz(walk))[:, None]
    return replace(walk, positions=positions)


def frontal_view(data: Path) -> None:
    print("\nFrontal view")
    walks, cadences = frontal_walks(data), {}
    for label, convert in CONVERSIONS.items():
        measures = table_of({name: outcome(convert(walk)) for name, walk in walks.items()})
        cadence = cadences[label] = measures[CADENCE]
        print(
            f"  {label}: {len(measures)} of {len(walks)} measured, {cadence.count()} with a cadence "
            f"({cadence.min():.0f} to {cadence.max():.0f}), {measures.turn_time_s.count()} with a turn time"
        )
    spread = pd.DataFrame(cadences).agg(lambda row: row.max() / row.min() - 1, axis=1)
    print(
        f"  cadence between conversions differs by {spread.median():.1%} (median), {spread.max():.1%} (most)"
    )


def simulated() -> None:
    walker = Walker(arms_m=(0.3, 0.15), lean_deg=10).walk(5).stand(3).walk(5).turn(2.0, 4).walk(10)
    views = {"3d": walker.motion(heading_deg=130), "panning": film(walker.motion(), pan=True)}
    views |= {f"{deg} deg": film(walker.motion(heading_deg=deg)) for deg in (0, 15, 45, 90)}
    print("\nSimulated: 109.1 steps/min, 0.6 m, stance 62%, arms 50%, lean 10, turn 2 s in 4 steps, halt 3 s")
    print(table_of({name: outcome(view, height_m=HEIGHT_M) for name, view in views.items()}).T.round(2))


def mocap(data: Path) -> None:
    import c3d  # only this check needs it

    markers = dict(hip="FEP", knee="FEO", ankle="TIO", heel="HEE", toe="TOE", shoulder="SHO", wrist="WRA")  # noqa: C408
    labels = {f"{side}_{joint}": side[0].upper() + code for side in SIDES for joint, code in markers.items()}
    skeleton = skeleton_of(labels)
    with (data / "gait/mocap/overground.c3d").open("rb") as file:
        reader = c3d.Reader(file)
        numbers, points_mm, _ = zip(*reader.read_frames(), strict=True)
    columns = [
        [label.strip() for label in reader.point_labels].index(labels[point]) for point in skeleton.points
    ]
    positions = np.array(points_mm)[:, columns][..., [0, 2, 1]] * [0.001, -0.001, 0.001]
    times_s = (np.array(numbers) - 1) / reader.point_rate
    found = outcome(Motion(times_s, positions, np.ones(positions.shape[:2]), skeleton, "m"))
    kinds, sides = (
        np.char.strip(list(reader.get(f"EVENT:{key}").string_array)) for key in ("LABELS", "CONTEXTS")
    )
    marked = pd.DataFrame({"recording": "mocap", "kind": np.where(kinds == "Foot Strike", *KINDS)})
    marked = marked.assign(side=np.char.lower(sides), time_s=reader.get("EVENT:TIMES").float_array[:, 1])
    print(f"\nMotion capture, from {times_s[0]} s")
    for kind in KINDS:
        recall, precision, errors_s = event_scores(marked, {"mocap": found}, kind)
        print(f"  {kind}: recall {recall:.2f}, precision {precision:.2f}, ms {(1000 * errors_s).round()}")
    feet = [foot.sort_values("time_s") for _, foot in marked.groupby("side")]
    cycles = [
        foot.time_s.to_numpy()[i : i + 3] for foot in feet for i in np.flatnonzero(foot.kind == KINDS[0])
    ]
    on, off, again = np.array([cycle for cycle in cycles if len(cycle) == 3]).T
    print(f"  cadence {found.measures[CADENCE]:.1f} against {120 / np.mean(again - on):.1f}")
    print(
        f"  stance {found.measures['stance_pct']:.1f} against {100 * np.mean((off - on) / (again - on)):.1f}"
    )


def sensitivity(data: Path) -> None:
    annotated = pd.read_csv(data / "gait/side_view/events.csv")
    side = {name: side_walk(data, name) for name in annotated.recording.unique()}
    frontal, rows = frontal_walks(data), {}
    for module_name, names in THRESHOLDS.items():
        module = import_module(f"kinegrade.exams.gait.{module_name}")
        for name, factor in product(names.split(), (0.75, 1.25)):
            with patch.object(module, name, getattr(module, name) * factor):
                outcomes = {recording: outcome(walk) for recording, walk in side.items()}
                row = {kind: min(event_scores(annotated, outcomes, kind)[:2]) for kind in KINDS}
                row["frontal"] = table_of({key: outcome(walk) for key, walk in frontal.items()})[
                    CADENCE
                ].count()
            rows[f"{name} x {factor}"] = row
    print("\nEach threshold a quarter down and up: the lower of recall and precision, and frontal cadences")
    print(pd.DataFrame(rows).T.agg(["min", "idxmin", "max"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of reference data")
    parser.add_argument("--tracked", type=Path, nargs="*", default=[], help="tables from `kinegrade track`")
    parser.add_argument("--mocap", action="store_true", help="needs `pip install c3d`")
    parser.add_argument("--sensitivity", action="store_true")
    args = parser.parse_args()
    side_view(args.data)
    frontal_view(args.data)
    simulated()
    for table in args.tracked:
        found = outcome(*read_keypoints(table))
        measured = isinstance(found, Findings)
        print(
            table.name,
            {name: found.measures[name] for name in (CADENCE, "step_count")} if measured else found,
        )
    if args.mocap:
        mocap(args.data)
    if args.sensitivity:
        sensitivity(args.data)


if __name__ == "__main__":
    main()
