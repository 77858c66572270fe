"""Print the figures of docs/models.md, and time the ordinal fit beside statsmodels and R.

Usage: OMP_NUM_THREADS=1 python benchmarks/methods.py DATA [accuracy|speed]
DATA holds tapping/park, gait/side_view and reference/r. Times are CPU times.
"""

import json
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from kinegrade.core.dataset import Dataset, Input
from kinegrade.core.scale import UPDRS, Scale
from kinegrade.evaluation.runs import cross_validate
from kinegrade.evaluation.scores import Scorer
from kinegrade.learn.ordinal_logistic import OrdinalLogistic
from kinegrade.learn.training import Recipe, fit_model
from kinegrade.stats.splits import subject_folds
from kinegrade.workflows.dataset import load_dataset

PEER = Path(__file__).parents[1] / "build/benchmarks/statsmodels"
SEEDS = range(5)
METRICS = ("mae", "qwk", "balanced_accuracy", "macro_f1", "auroc", "coverage")


def cpu_s(call, runs=1):
    times_s = []
    for _ in range(runs):
        start = time.process_time()
        call()
        times_s.append(time.process_time() - start)
    return statistics.median(times_s)


def report(title, dataset, recipe, shuffled=False):
    """Each metric's mean over the seeds, and its range."""
    rows, start = [], time.process_time()
    for seed in SEEDS:
        if shuffled:
            dataset = replace(dataset, grades=np.random.default_rng(seed).permutation(dataset.grades))
        folds = subject_folds(dataset.subjects, dataset.grades, seed=seed)
        run = cross_validate(dataset, replace(recipe, seed=seed), folds)
        rows.append(Scorer(dataset.grades, run.predictions, dataset.scale).values())
    table = pd.DataFrame(rows)
    cells = (f"{m} {table[m].mean():.3f} ({table[m].min():.3f} to {table[m].max():.3f})" for m in METRICS)
    each_s = (time.process_time() - start) / len(SEEDS)
    print(f"{title}, {recipe.label}, {recipe.decide}, {each_s:.1f} s a seed:", *cells, sep="\n  ", flush=True)


def accuracy(data):
    cohort, features = data / "tapping/park/cohort.csv", data / "tapping/park/features.csv"
    park, merged = (load_dataset(cohort, features=features, scale=UPDRS, merge=m) for m in ("", "4=3"))
    gait = load_dataset(data / "gait/side_view/cohort.csv", exam="gait", skeleton="body25", scale="0,1,2,3")
    for method in ("auto", "svm", "ordinal-logistic"):
        report("PARK", park, Recipe(method))
        report(f"Side-view gait ({len(gait.refused)} refused)", gait, Recipe(method))
    report("PARK with 4=3", merged, Recipe(decide="frequency"))
    report("PARK shuffled", park, Recipe(), shuffled=True)


def speed(data):
    if not PEER.exists():
        install = ["install", "-q", "--no-deps", "--target", PEER, "statsmodels", "patsy"]
        subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    sys.path.append(str(PEER))
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    folder = data / "reference/r"
    r_s = pd.read_csv(folder / "timings.csv", index_col="call").median_cpu_s
    hearth = pd.read_csv(folder / "polr/hearth_numeric.csv")
    grades = hearth.pop("Class").to_numpy()
    z = ((hearth - hearth.mean()) / hearth.std()).to_numpy()  # statsmodels needs this to converge
    ours = OrdinalLogistic(Scale("hearth", (1, 2, 3, 4, 5), tuple("12345")), penalty=0, clip_percent=0)

    def fit(stepwise=False):
        return replace(ours, stepwise=stepwise).fit(z, grades, np.arange(len(z)))

    def peer():
        return OrderedModel(grades, z, distr="logit").fit(method="bfgs", maxiter=1000, disp=False)

    reached = np.log(fit().predict_proba(z)[np.arange(len(z)), grades - 1]).sum()
    clm = json.loads((folder / "polr/hearth_unweighted.json").read_text())["clm"]["loglik"]
    print(f"hearth log-likelihood: ours {reached:.6f}, statsmodels {peer().llf:.6f}, clm {clm:.6f}")
    print(
        f"One fit: ours {1000 * cpu_s(fit, 21):.1f} ms, statsmodels {1000 * cpu_s(peer, 21):.0f} ms, "
        f"R as recorded {1000 * r_s['polr hearth_unweighted']:.0f} ms\n"
        f"Stepwise: ours {1000 * cpu_s(lambda: fit(stepwise=True), 5):.0f} ms, "
        f"R as recorded {1000 * r_s['stepAIC hearth_unweighted']:.0f} ms"
    )

    random = np.random.default_rng(0)
    values = random.normal(size=(3000, 116))
    grades = np.digitize(values[:, :5].sum(axis=1) + random.logistic(size=3000), [-2, 0, 2, 4])
    cohort = pd.DataFrame({"subject": np.arange(3000) // 2})
    large = Dataset(UPDRS, None, tuple(Input(f"x{i}", "") for i in range(116)), values, grades, cohort)
    for method in ("auto", "svm", "ordinal-logistic", "ordinal-logistic:stepwise"):
        took_s = cpu_s(lambda method=method: fit_model(large, Recipe(method)))
        print(
            f"One calibrated model of 3,000 simulated recordings and 116 features, {method}: {took_s:.1f} s"
        )


if __name__ == "__main__":
    for part in sys.argv[2:] or ("accuracy", "speed"):
        {"accuracy": accuracy, "speed": speed}[part](Path(sys.argv[1]))
