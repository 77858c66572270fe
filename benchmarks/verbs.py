"""Time each verb as a command, start-up included, and as a library call in a warm process.

Usage: python benchmarks/verbs.py
"""

import shutil
import subprocess
import sys
import time

from clips import DATA, FOLDER, clip

import kinegrade

OUT, SIMULATED, MODEL = FOLDER / "verbs", FOLDER / "simulated", FOLDER / "park.kgmodel"
PARK, WALKS = DATA / "tapping/park", DATA / "gait/side_view"
BODY25 = {"exam": "gait", "skeleton": "body25"}
FEATURES = {"features": PARK / "features.csv"}


def jobs():
    """A label, the verb, its input, its options, and the name of its output."""
    body, hand = clip("body", 1080, seconds=10), clip("hand", 1080, seconds=10)
    park, web = PARK / "cohort.csv", DATA / "ratings/web_relevance/ratings.csv"
    yield "10 s of 1080p, body", "track", body, {"part": "body"}, "k.csv"
    yield "10 s of 1080p, gait", "assess", body, {"exam": "gait"}, ""
    yield "10 s of 1080p, tapping", "assess", hand, {"exam": "tapping"}, ""
    yield "one walk's keypoints", "assess", WALKS / "walks/001_NM_01.csv.gz", BODY25, ""
    yield "90 walks' keypoints", "assess", WALKS / "cohort.csv", BODY25, ""
    yield "2,445 ratings", "consensus", PARK / "ratings.csv", {"scale": "updrs"}, "c.csv"
    yield "15,567 ratings", "consensus", web, {"scale": "0,1,2,3,4"}, "c.csv"
    yield "90 walks' keypoints", "evaluate", WALKS / "cohort.csv", BODY25 | {"scale": "0,1,2,3"}, ""
    yield "489 rows of 116 features", "evaluate", park, FEATURES | {"scale": "updrs"}, ""
    yield "489 rows of 116 features", "train", park, FEATURES | {"scale": "updrs"}, MODEL
    yield "489 rows of 116 features", "predict", park, FEATURES | {"model": MODEL}, "g.csv"
    kinegrade.simulate(SIMULATED)
    kinegrade.assess(SIMULATED / "cohort.csv", "gait", output=FOLDER / "assessed")
    yield "150 simulated walks", "compare", FOLDER / "assessed", {"by": "medication"}, ""


def seconds(call, *arguments, **options):
    shutil.rmtree(OUT, ignore_errors=True)  # or kept keypoints would be reused
    started = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - started


def command(*words):
    subprocess.run([sys.executable, "-m", "kinegrade", *map(str, words)], capture_output=True, check=True)


print("| Verb | Input | Command, s | Library, s |\n|---|---|---|---|")
print(f"| `--help` | | {seconds(command, '--help'):.1f} | |")
for label, verb, source, options, name in jobs():
    flags = [word for option, value in options.items() for word in (f"--{option}", value)]
    command_s = seconds(command, verb, source, *flags, "-o", OUT / name)
    library_s = seconds(getattr(kinegrade, verb), source, output=OUT / name, **options)
    print(f"| `{verb}` | {label} | {command_s:.1f} | {library_s:.1f} |", flush=True)
