"""Time Dawid-Skene beside crowd-kit 1.4.2, and the whole command on a million ratings of several shapes.

Usage: OMP_NUM_THREADS=1 python benchmarks/consensus_speed.py
"""

import json
import os
import statistics
import subprocess
import sys
import time
import venv
from pathlib import Path

import numpy as np
import pandas as pd
from consensus_accuracy import DATA, as_ratings

from kinegrade.raters.consensus import consensus

FOLDER = Path(__file__).parents[1] / "build/benchmarks"
WEB = DATA / "ratings/web_relevance/ratings.csv"
RUNS = 5
# Recordings, raters, raters for each recording, items.
SHAPES = [
    (333_334, 3, 3, 1),
    (200_000, 1000, 5, 1),
    (200_000, 100_000, 5, 1),
    (100, 10_000, 10_000, 1),
    (11_112, 200, 3, 30),
    (200, 50, 5, 1000),
]


def peer_python():
    """crowd-kit also asks for transformers and pyarrow, which Dawid-Skene does not import."""
    python = FOLDER / "crowd-kit/bin/python"
    if not python.exists():
        venv.create(python.parents[1], with_pip=True)
    for packages in (["--no-deps", "crowd-kit==1.4.2"], ["attrs", "nltk", "pandas", "scikit-learn", "tqdm"]):
        subprocess.run([python, "-m", "pip", "install", "-q", *packages], check=True, capture_output=True)
    return python


def beside_crowd_kit():
    """Both go from a data frame in memory to a grade for each item."""
    script = Path(__file__).with_name("consensus_crowd_kit.py")
    peer = json.loads(subprocess.check_output([peer_python(), script, WEB, str(RUNS)]))
    table, seconds = pd.read_csv(WEB), []
    for _ in range(RUNS):
        started = time.process_time()
        ours = consensus(as_ratings(table), "dawid-skene")
        seconds.append(time.process_time() - started)
    ours_s, theirs_s = statistics.median(seconds), statistics.median(peer["seconds"])
    same = (ours["recording"].map(peer["labels"]) == ours["grade"]).mean()
    print(f"Dawid-Skene, CPU: {ours_s:.3f} s; crowd-kit {theirs_s:.3f} s; {theirs_s / ours_s:.0f} times")
    print(f"The same grade for {same:.1%} of items")


def write_million(path, recordings, raters, each, items):
    random = np.random.default_rng(0)
    recording, place, item = np.indices((recordings, each, items)).reshape(3, -1)
    rater = (random.integers(raters, size=recordings)[recording] + place) % raters
    truth = random.integers(5, size=(recordings, items))[recording, item]
    seen = random.normal(
        truth + random.normal(0, 0.3, raters)[rater], random.uniform(0.3, 1.2, raters)[rater]
    )
    table = pd.DataFrame({"recording": recording, "rater": rater, "item": item}).astype(str)
    ("id" + table).assign(grade=seen.round().clip(0, 4).astype(int)).to_csv(path, index=False)


def whole_command(shape):
    source, output = FOLDER / "million.csv", FOLDER / "million-consensus.csv"
    # In a process of its own, since a child's peak memory starts from its parent's.
    subprocess.run([sys.executable, __file__, source, *map(str, shape)], check=True)
    command = [sys.executable, "-m", "kinegrade", "consensus", source, "--scale", "updrs", "-o", output]
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    print(
        f"{shape}: wall {time.perf_counter() - started:.1f} s, CPU {usage.ru_utime + usage.ru_stime:.1f} s, "
        f"{usage.ru_maxrss / 1024:.0f} MB, report {output.with_suffix('.html').stat().st_size / 1e3:.0f} kB"
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        write_million(sys.argv[1], *map(int, sys.argv[2:]))
    else:
        beside_crowd_kit()
        for shape in SHAPES:
            whole_command(shape)
