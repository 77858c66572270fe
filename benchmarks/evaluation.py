"""Evaluation's own cost, and how often its test against chance finds a signal in noise.

python benchmarks/evaluation.py speed
python benchmarks/evaluation.py noise [five|two]
python benchmarks/evaluation.py cores PARK_FOLDER
"""

import sys
import tempfile
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import metrics as peer
from threadpoolctl import threadpool_limits

import kinegrade
from kinegrade.core.dataset import Dataset, Input
from kinegrade.core.scale import UPDRS
from kinegrade.evaluation.results import evaluate_run
from kinegrade.evaluation.runs import cross_validate
from kinegrade.evaluation.scores import estimates
from kinegrade.learn.training import Recipe
from kinegrade.report.evaluation import write_evaluation
from kinegrade.stats.intervals import RESAMPLES
from kinegrade.stats.significance import chance_p
from kinegrade.stats.splits import subject_folds

PEER_RESAMPLES = 50


def simulated(subjects, repeats, signal, seed):
    """Ten measures and five raters. A subject's recordings share a severity and a personal signature."""
    random = np.random.default_rng(seed)
    subject = np.arange(subjects).repeat(repeats)
    severity = random.uniform(-0.5, 3.5, subjects)[subject]
    values = random.normal(size=(subjects, 10))[subject] + random.normal(0, 0.3, (len(subject), 10))
    values[:, 0] += signal * severity
    ratings = (severity[:, None] + random.normal(0, 0.5, (len(subject), 5))).round().clip(0, 4)
    cohort = pd.DataFrame({"recording": np.arange(len(subject)), "subject": subject}).astype(str)
    inputs = tuple(Input(f"m{each}", f"m{each}") for each in range(10))
    grades = np.median(ratings, axis=1).astype(int)
    return Dataset(UPDRS, None, inputs, values, grades, cohort, ratings, tuple("abcde"))


def run_on(dataset, decide="median"):
    folds = subject_folds(dataset.subjects, dataset.grades)
    return cross_validate(dataset, Recipe("ordinal-logistic", decide=decide), folds)


def cpu_s(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def everything(run):
    with tempfile.TemporaryDirectory() as folder:
        write_evaluation([evaluate_run(run, "", {}, {}, 0)], "", Path(folder, "report.html"))


def scikit_learn_loop(run):
    """Eight of the metrics, the usual way."""
    random, dataset = np.random.default_rng(0), run.dataset
    names, subject = np.unique(dataset.subjects, return_inverse=True)
    true, given = dataset.grades, run.predictions.grades
    is_grade, scores = true[:, None] == np.arange(4), run.predictions.probabilities[:, :4]
    for _ in range(PEER_RESAMPLES):
        drawn = np.bincount(random.integers(len(names), size=len(names)), minlength=len(names))[subject]
        for metric in (peer.accuracy_score, peer.balanced_accuracy_score, peer.mean_absolute_error):
            metric(true, given, sample_weight=drawn)
        peer.f1_score(true, given, average="macro", sample_weight=drawn)
        for weights in (None, "quadratic"):
            peer.cohen_kappa_score(true, given, weights=weights, sample_weight=drawn)
        for metric in (peer.roc_auc_score, peer.average_precision_score):
            metric(is_grade, scores, sample_weight=drawn)


def speed():
    print("recordings  bootstraps_s  scikit_learn_s  all_but_fitting_s  peak_mb")
    for subjects in (150, 1500, 15000):
        run = run_on(dataset := simulated(subjects, 2, 1, 0))
        ours = cpu_s(estimates, dataset.grades, run.predictions, dataset.subjects, UPDRS)
        theirs = cpu_s(scikit_learn_loop, run) * RESAMPLES / PEER_RESAMPLES
        whole = cpu_s(everything, run)
        tracemalloc.start()
        everything(run)
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"{2 * subjects:10}  {ours:12.2f}  {theirs:14.0f}  {whole:17.2f}  {peak_mb:7.0f}", flush=True)


def five_grades(seed):
    """Ordinal logistic regression on 60 subjects with three recordings each."""
    dataset = simulated(60, 3, 0, seed)
    return dataset.grades, run_on(dataset, "frequency").predictions.grades, dataset.subjects


def two_grades(seed):
    """Ridge regression on 60 subjects with one recording each, and 50 measures."""
    values, subjects = np.random.default_rng(seed).normal(size=(60, 50)), np.arange(60)
    true, given = subjects % 2, np.empty(60, int)
    for train, test in subject_folds(subjects, true, seed=seed):
        x = values[train]
        given[test] = values[test] @ np.linalg.solve(x.T @ x + 20 * np.eye(50), x.T @ (true[train] - 0.5)) > 0
    return true, given, subjects


def noise(only=""):
    print("Share with p < 0.05: recordings shuffled, subjects swapped, and swapped with the null widened")
    for case, cohorts in ((five_grades, 300), (two_grades, 1000)):
        if only in case.__name__:
            found = [
                [
                    chance_p(true, given, units, cross_validated=widened)
                    for units, widened in ((range(len(true)), False), (subjects, False), (subjects, True))
                ]
                for true, given, subjects in map(case, range(cohorts))
            ]
            print(case.__name__, (np.array(found) < 0.05).mean(axis=0).round(3))


def cores(park):
    tables = {name: Path(park, f"{name}.csv") for name in ("features", "ratings")}
    executors = {"warm-up": None, "one thread": ThreadPoolExecutor(1), "threads (default)": None}
    for name, executor in (executors | {"processes": ProcessPoolExecutor()}).items():
        start = time.perf_counter()
        kinegrade.evaluate(Path(park, "cohort.csv"), scale="updrs", executor=executor, **tables)
        print(f"{name}: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    with threadpool_limits(1):
        {"speed": speed, "noise": noise, "cores": cores}[sys.argv[1]](*sys.argv[2:])
