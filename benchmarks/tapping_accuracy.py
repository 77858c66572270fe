"""Prints the figures under "Validation" in docs/tapping.md.

python benchmarks/tapping_accuracy.py DATA [--tracked TABLE...] [--sensitivity]
"""

import argparse
import json
import sys
from collections import Counter
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from kinegrade.core.findings import Findings
from kinegrade.exams.tapping import TAPPING
from kinegrade.io.keypoints import read_keypoints
from kinegrade.learn.model import Model

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from tapping import clinic
from tapping.hand import examine, frames, outcome, times_of

from kinegrade.simulation.hand import hand, hold, taps

THRESHOLDS = (
    *("MIN_TAP_PALMS", "MIN_SHARE_OF_NEARBY", "MIN_RETURN", "CLEAR_PALMS", "SPIKE_S", "GLITCH_S"),
    *("MOVED_PALMS", "FIST_PALMS", "TURN_SWING_PALMS", "MAX_JITTER_PALMS", "MAX_HALT_S"),
)


def openings(data: Path, tables: list[Path]) -> None:
    labels_s = json.loads((data / "videos/tapping.labels.json").read_text())["opening_times_s"]
    for table in tables:
        motions = read_keypoints(table)
        copies = {"as tracked": motions}
        if np.median(np.diff(motions[0].times_s)) < 1 / 50:
            for name, first in (("even frames", 0), ("odd frames", 1)):
                copies[name] = [frames(motion, slice(first, None, 2)) for motion in motions]
        for name, copy in copies.items():
            findings = outcome(*copy)
            found_s = times_of(findings, "opening")
            hits = (np.abs(found_s[:, None] - labels_s) <= 0.15).any(axis=0).sum()
            print(
                f"{table.name}, {name}: {hits} of {len(labels_s)} openings, {len(found_s) - hits} false, "
                f"{findings.measures['tap_rate_hz']:.3f} Hz"
            )


def graded_hands(folder: Path, model: Model, conversion: str = "tracks by list order") -> pd.DataFrame:
    rows = []
    for row in pd.read_csv(folder / "index.csv").dropna().itertuples():
        found = clinic.findings_by_side(folder / row.file, conversion)
        for side, truth in (("right", row.grade_right), ("left", row.grade_left)):
            rows.append({"subject": row.subject, "truth": int(truth), "grade": np.nan})
            if side in found and found[side].measures["park_period_s"] is not None:
                grade = model.grade(found[side])
                rows[-1] |= {
                    "grade": grade.value,
                    "covered": grade.range[0] <= truth <= grade.range[1],
                    "offset": any("taken off the angle" in remark for remark in found[side].remarks),
                    **found[side].measures,
                }
    return pd.DataFrame(rows)


def grades(folder: Path, model: Model) -> None:
    for name in clinic.CONVERSIONS:
        hands = graded_hands(folder, model, name)
        graded = hands.dropna(subset="grade")
        by_subject = [rows for _, rows in graded.groupby("subject")]
        draws = np.random.default_rng(0).integers(len(by_subject), size=(500, len(by_subject)))
        resampled = [pd.concat(by_subject[index] for index in draw) for draw in draws]
        low, high = np.percentile([(rows.grade - rows.truth).abs().mean() for rows in resampled], [2.5, 97.5])
        print(
            f"{name}: {len(graded)} of {len(hands)} graded, {graded.offset.sum()} with an angle offset; "
            f"ungraded by true grade {dict(Counter(hands.truth[hands.grade.isna()]))}; "
            f"MAE {(graded.grade - graded.truth).abs().mean():.2f} ({low:.2f} to {high:.2f}; "
            f"best constant {(graded.truth - graded.truth.median()).abs().mean():.2f}), "
            f"bias {(graded.grade - graded.truth).mean():+.2f}, "
            f"Spearman {spearmanr(graded.grade, graded.truth).statistic:.2f}, "
            f"range holds the truth in {graded.covered.sum()}"
        )


def correlations(folder: Path, model: Model) -> None:
    hands = graded_hands(folder, model)
    names = [measure.name for measure in TAPPING.measures]
    with_truth = hands[names].corrwith(hands.truth, method="spearman").sort_values()
    print("Spearman with the true grade:", ", ".join(f"{name} {rho:.2f}" for name, rho in with_truth.items()))


def resting(folder: Path) -> None:
    """Each hand alone, over the span in which the other one taps."""
    counts = []
    for path in sorted(folder.glob("*.gz")):
        motions = dict(zip(("left", "right"), clinic.by_image_side(path), strict=True))  # the other hand
        for side, findings in clinic.findings_by_side(path).items():
            idle = motions[side].between(findings.motion.times_s[0] + 1, findings.motion.times_s[-1] - 1)
            if len(idle.times_s) >= 90:
                found = [o for o in examine(idle).outcomes if isinstance(o, Findings)]
                counts.append(found[0].measures["tap_count"] if found else 0)
    print(
        f"resting hands alone: {np.count_nonzero(counts)} of {len(counts)} reported, with taps",
        *filter(None, counts),
    )


def simulated() -> None:
    for fps in (15, 30, 60, 240):
        exact, errors = [], []
        for seed, (rate_hz, amplitude) in enumerate(product((0.5, 1, 2, 3, 4, 5), (0.3, 0.6, 1.2))):
            script = hold(1), taps(15, rate_hz, amplitude), hold(1)
            measures = outcome(hand(*script, fps=fps, noise=0.01, uneven=0.3, seed=seed)).measures
            exact.append(measures["tap_count"] == 15)
            speed = 0.8 * amplitude * rate_hz / 0.295  # of a raised cosine, from 10% to 90%
            found = [
                measures[name] for name in ("tap_rate_hz", "amplitude_palms", "opening_speed_palms_per_s")
            ]
            errors.append(np.divide(found, [rate_hz, amplitude, speed]) - 1)
        spans = [
            f"{low:+.1%} to {high:+.1%}"
            for low, high in zip(np.min(errors, 0), np.max(errors, 0), strict=True)
        ]
        print(
            f"simulated, {fps} fps: {sum(exact)} of {len(exact)} counts exact; rate, amplitude, speed errors",
            *spans,
            sep="; ",
        )


def sensitivity(folder: Path, model: Model) -> None:
    usual = graded_hands(folder, model)
    modules = [module for name, module in sys.modules.items() if name.startswith("kinegrade.exams.tapping.")]
    for name, factor in product(THRESHOLDS, (0.8, 1.2)):
        with ExitStack() as stack:
            for module in filter(lambda module: hasattr(module, name), modules):
                stack.enter_context(patch.object(module, name, factor * getattr(module, name)))
            hands = graded_hands(folder, model)
        print(
            f"{name} x {factor}: {hands.grade.count()} graded, "
            f"{((hands.grade - usual.grade).abs() > 0).sum()} grades and "
            f"{((hands.tap_count / usual.tap_count - 1).abs() > 0.1).sum()} counts (by over 10%) change"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of reference data")
    parser.add_argument(
        "--tracked", type=Path, nargs="+", default=[], help="tables of tapping.mp4 and its copies"
    )
    parser.add_argument("--sensitivity", action="store_true", help="move each threshold by 20%%")
    options = parser.parse_args()
    folder, model = options.data / "tapping/keypoints", Model.load(TAPPING.starter_model)
    openings(options.data, options.tracked)
    grades(folder, model)
    correlations(folder, model)
    resting(folder)
    simulated()
    if options.sensitivity:
        sensitivity(folder, model)


if __name__ == "__main__":
    main()
