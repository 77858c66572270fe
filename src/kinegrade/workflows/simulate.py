"""The verb `simulate`: a cohort to try everything on, without patients."""

import hashlib
import shlex
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from kinegrade.core.errors import UsageError
from kinegrade.core.scale import UPDRS
from kinegrade.exams.registry import exam_named
from kinegrade.io.keypoints import write_keypoints
from kinegrade.io.output import check_outputs, whole_file
from kinegrade.io.tables import write_table
from kinegrade.simulation import cohort

TABLES = COHORT, RATINGS, CONFUSIONS, SITES = "cohort.csv", "ratings.csv", "true_confusions.csv", "sites.csv"
README, KEYPOINTS = "README.txt", "simulated_keypoints"
MOST = {"subjects": 2000, "sites": 100, "raters": 100, "visits": 10}
CHECKSUM = b"Checksum, by which kinegrade knows that it may replace these files: "
ABOUT = """\
SIMULATED DATA. No person was recorded or rated. Results on it say nothing about patients.

Made by: kinegrade simulate {options}

{keypoints}/  a keypoint table for each recording, in pixels
cohort.csv            `grade` is the truth: the continuous `severity`, rounded and kept within 0 to 4
ratings.csv           each rater's grade for each recording
true_confusions.csv   each rater's true chance of giving each grade
sites.csv             each site's camera, tracking noise and mean severity

On average, medication lowers severity by {relief} and each later visit raises it by {progression}.
To try it, run these in this folder:

{commands}

"""


def simulate(
    output: str | Path,
    exam: str = "gait",
    *,
    subjects: int = 30,
    sites: int = 3,
    raters: int = 3,
    visits: int = 2,
    seed: int = 0,
    progress: Callable[[float], None] = lambda share: None,
) -> Path:
    """Write a simulated cohort, keypoints and ratings to the folder `output`. Returns the cohort's path.

    Each subject is recorded off and on medication at every visit, and once more as a repeat.
    Raises `UsageError` rather than replace any table but those of an earlier, unedited simulation.
    """
    folder, exam = Path(output), exam_named(exam).name
    counts = {"subjects": subjects, "sites": sites, "raters": raters, "visits": visits}
    for name, count in counts.items():
        if not 1 <= count <= MOST[name]:
            raise UsageError(f"Cannot simulate {count} {name}. Give --{name} from 1 to {MOST[name]:,}.")
    check_outputs([folder / name for name in (*TABLES, README, f"{KEYPOINTS}/any")], [])
    _clear_earlier_simulation(folder)

    for_sites, for_subjects, for_raters = np.random.default_rng(seed).spawn(3)
    places, rows = cohort.sites(min(sites, subjects), for_sites), []
    for row, motion in cohort.recordings(exam, subjects, places, visits, for_subjects):
        path = f"{KEYPOINTS}/{row['recording']}.csv.gz"
        write_keypoints([motion], folder / path)
        rows.append({**row, "path": path})
        progress(len(rows) / (subjects * (2 * visits + 1)))
    table, names = pd.DataFrame(rows), [f"simulated-rater-{number + 1}" for number in range(raters)]
    confusions = cohort.rater_confusions(raters, for_raters)
    tables = {
        COHORT: table,
        RATINGS: pd.DataFrame(
            {"grade": cohort.rate(table["grade"].to_numpy(), confusions, for_raters).ravel()},
            pd.MultiIndex.from_product([table["recording"], names], names=["recording", "rater"]),
        ).reset_index(),
        CONFUSIONS: pd.DataFrame(
            np.concatenate(list(confusions)).round(6),
            pd.MultiIndex.from_product([names, UPDRS.grades], names=["rater", "true_grade"]),
            [f"p_{grade}" for grade in UPDRS.grades],
        ).reset_index(),
        SITES: pd.DataFrame(places).rename(columns={"name": "site"}),
    }
    for name, each in tables.items():
        # In a ratings table one more column could be an item, so there the raters' names are the mark.
        write_table(each if name == RATINGS else each.assign(simulated="yes"), folder / name)
    about = ABOUT.format(
        options=" ".join(
            f"--{name} {value}" for name, value in {"exam": exam, **counts, "seed": seed}.items()
        ),
        keypoints=KEYPOINTS,
        relief=cohort.MEDICATION_RELIEF[0],
        progression=cohort.PROGRESSION_PER_VISIT[0],
        commands="\n".join(commands(Path(), exam, visits)),
    )
    with whole_file(folder / README) as draft:
        draft.write_bytes(_signed(about.encode(), folder))
    return folder / COHORT


def commands(folder: Path, exam: str, visits: int) -> list[str]:
    """What to try on a simulated cohort, in order."""
    table, ratings, model = folder / COHORT, folder / RATINGS, folder / "simulated.kgmodel"
    calls: list[list[str | Path]] = [
        ["assess", table, "--exam", exam, "-o", folder / "assessed"],
        ["compare", folder / "assessed", "--by", "medication", "-o", folder / "by_medication"],
        ["consensus", ratings, "--scale", "updrs", "-o", folder / "consensus.csv"],
        ["evaluate", table, "--exam", exam, "--ratings", ratings, "-o", folder / "evaluated"],
        ["train", table, "--exam", exam, "-o", model],
        ["predict", table, "--model", model, "-o", folder / "grades.csv"],
    ]
    if visits > 1:
        calls.append(
            ["compare", folder / "grades.csv", "--cohort", table, "--by", "visit", "-o", folder / "by_visit"]
        )
    return [shlex.join(["kinegrade", *map(str, call)]) for call in calls]


def _signed(about: bytes, folder: Path) -> bytes:
    content = about + b"".join((folder / name).read_bytes() for name in TABLES)
    return about + CHECKSUM + hashlib.sha256(content).hexdigest()[:16].encode() + b"\n"


def _clear_earlier_simulation(folder: Path) -> None:
    """Its tables go first, so that an interrupted run never leaves them beside other keypoints."""
    paths = [folder / name for name in (*TABLES, README)]
    if not (present := [path for path in paths if path.exists()]):
        return
    readme = paths[-1].read_bytes() if present == paths else b""
    if not readme or readme != _signed(readme.partition(CHECKSUM)[0], folder):
        raise UsageError(
            f"{present[0]} exists and is not from an unedited simulation. Choose another folder."
        )
    for path in (*paths, *(folder / KEYPOINTS).glob("sim-*_visit*.csv.gz")):
        path.unlink()
