"""The report of a consensus: how well the raters agree, and where they do not."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.scale import Scale
from kinegrade.raters import agreement
from kinegrade.raters.agreement import Agreement, Pair
from kinegrade.raters.consensus import Verdict
from kinegrade.report.page import write_page
from kinegrade.report.plot import HeatMap, heat_map


class Room(NamedTuple):
    """How much one item's section shows. These bound the page's size, whatever the table's."""

    raters: int
    second_looks: int
    grid_cells: int
    matrix_cells: int


AMPLE, TIGHT = Room(12, 15, 3000, 5000), Room(6, 5, 700, 150)
AMPLE_SECTIONS, MAX_SECTIONS, MAX_OVERVIEW_ROWS = 3, 40, 200
GRID_WIDTH = 36  # recordings in a strip, as many as fit across A4


class Look(NamedTuple):
    recording: str
    votes: list[float]
    consensus: str
    steps_apart: float


class Section(NamedTuple):
    summary: Agreement
    tied: int
    raters_shown: int
    pairs: list[Pair]
    retests: list[Pair]
    matrices: list[tuple[str, HeatMap]]  # of the raters shown, then of others as room allows
    against_consensus: list[tuple[int, float, float]]  # recordings, share equal, mean steps above
    looks: list[Look]
    grid: list[HeatMap]


def write_agreement(
    verdicts: Sequence[Verdict],
    summaries: Sequence[Agreement],
    source: str,
    unscored: int,
    seed: int,
    path: Path,
) -> None:
    """`verdicts` and `summaries` have an entry for each item and condition."""
    least_agreed = np.argsort([each.alpha for each in summaries], kind="stable").tolist()
    room = AMPLE if len(verdicts) <= AMPLE_SECTIONS else TIGHT
    write_page(
        "agreement.html",
        path,
        source=source,
        method=verdicts[0].method,
        scale=verdicts[0].panel.scale,
        seed=seed,
        unscored=unscored,
        ratings=sum(each.ratings for each in summaries),
        panels=len(verdicts),
        several_items=len({each.item for each in summaries}) > 1,
        overview=[summaries[index] for index in sorted(least_agreed[:MAX_OVERVIEW_ROWS])],
        disputed=_most_disputed(verdicts),
        folded=room is TIGHT,
        sections=[_section(verdicts[i], summaries[i], room) for i in sorted(least_agreed[:MAX_SECTIONS])],
    )


def rater_matrices(
    raters: Sequence[str], matrices: Floats, scale: Scale, truth: str = "Consensus", decimals: int = 0
) -> list[tuple[str, HeatMap]]:
    """For the macro of the same name. `matrices` is (raters, true, given): counts or probabilities."""
    return [
        (rater, heat_map(matrix, scale.labels, scale.labels, truth, "Grade given", decimals=decimals))
        for rater, matrix in zip(raters, matrices, strict=True)
    ]


def _section(verdict: Verdict, summary: Agreement, room: Room) -> Section:
    panel = verdict.panel
    raters = agreement.busiest(panel, room.raters)
    others = np.setdiff1d(agreement.busiest(panel, room.matrix_cells // panel.steps**2), raters)
    drawn = np.r_[raters, others]
    matrices = agreement.confusions(panel, verdict.steps)[drawn]
    above = np.arange(panel.steps) - np.arange(panel.steps)[:, None]
    return Section(
        summary,
        verdict.tied,
        len(raters),
        agreement.pairs(panel, raters),
        _retests(verdict, room),
        rater_matrices(panel.raters[drawn], matrices, panel.scale),
        [(int(m.sum()), m.trace() / m.sum(), (m * above).sum() / m.sum()) for m in matrices],
        _looks(verdict, room),
        _grid(verdict, raters, room),
    )


def _retests(verdict: Verdict, room: Room) -> list[Pair]:
    """The raters with the most repeats, after all raters together if several have some."""
    matrices, names = agreement.retests(verdict.panel), verdict.panel.raters
    repeats = matrices.sum(axis=(1, 2))
    most = np.sort(np.argsort(-repeats, kind="stable")[: room.raters])
    each = [Pair(names[rater], "", matrices[rater]) for rater in most if repeats[rater]]
    together = Pair(f"All {np.count_nonzero(repeats):,} raters with repeats", "", matrices.sum(axis=0))
    return [together, *each] if len(each) > 1 else each


def _looks(verdict: Verdict, room: Room) -> list[Look]:
    panel, apart = verdict.panel, agreement.disagreement(verdict.panel)
    return [
        Look(panel.recordings[i], panel.votes[i].tolist(), _consensus_label(verdict, i), apart[i])
        for i in np.argsort(-apart, kind="stable")[: room.second_looks]
        if apart[i] > 0
    ]


def _consensus_label(verdict: Verdict, recording: int) -> str:
    return verdict.panel.scale.labels[verdict.steps[recording]]


def _grid(verdict: Verdict, raters: Ints, room: Room) -> list[HeatMap]:
    """Strips of recordings by rising consensus: the best covered, evenly spaced if still too many."""
    panel = verdict.panel
    steps = np.vstack([agreement.grid(panel, raters), verdict.steps.astype(np.int8)])
    most = min(room.grid_cells // len(steps), steps.shape[1])
    coverage = (steps >= 0).sum(axis=0)
    order = np.lexsort((panel.shares @ np.arange(panel.steps), verdict.steps))
    order = order[coverage[order] >= np.sort(coverage)[-most]]
    order = order[np.linspace(0, len(order) - 1, most).round().astype(int)]
    words = np.array([*panel.scale.labels, ""])
    return [
        heat_map(
            steps[:, strip],
            [*panel.raters[raters], "Consensus"],
            panel.recordings[strip].tolist(),
            darkness=(steps[:, strip] + 0.1)
            / (panel.steps - 0.9),  # blank is white, and the lowest grade pale
            texts=words[steps[:, strip]].tolist(),
        )
        for strip in np.array_split(order, math.ceil(most / GRID_WIDTH))
    ]


def _most_disputed(verdicts: Sequence[Verdict]) -> list[tuple[str, int, int, float]]:
    """The recording, its items and conditions compared, those with no majority, and mean steps apart."""
    if len(verdicts) == 1:
        return []
    rows = pd.DataFrame(
        {
            "recording": np.concatenate([each.panel.recordings for each in verdicts]),
            "apart": np.concatenate([agreement.disagreement(each.panel) for each in verdicts]),
            "split": np.concatenate([agreement.no_majority(each.panel) for each in verdicts]),
        }
    )
    totals = rows.groupby("recording").agg(
        compared=("apart", "count"), split=("split", "sum"), apart=("apart", "mean")
    )
    return list(totals[totals["apart"] > 0].nlargest(AMPLE.second_looks, "apart").itertuples(name=None))
