"""How often each consensus method is right, for small panels and for crowds. Prints a Markdown table.

Usage: python benchmarks/consensus_accuracy.py [--priors]
With --priors, the ordinal model with each of its priors halved and doubled.
"""

import os
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from kinegrade.core.ratings import Ratings
from kinegrade.core.scale import UPDRS
from kinegrade.raters import confusion_models
from kinegrade.raters.consensus import consensus

DATA = Path(os.environ.get("KINEGRADE_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
METHODS = ("mode", "median", "rounded-mean", "dawid-skene", "ordinal")
SKEWED, EVEN = (0.3, 0.4, 0.2, 0.08, 0.02), (0.2,) * 5
SIMULATED_RECORDINGS = 6000  # for each row, over as many seeds as that takes


def as_ratings(table):
    ids = table.assign(item="grade", condition="")[["recording", "rater", "item", "condition"]]
    return Ratings(ids.astype(str).astype("category").assign(grade=table["grade"]), UPDRS)


def simulated(recordings, raters, each=None, shares=SKEWED, careless=0):
    """A rater sees the truth plus a bias and noise of their own. A careless one answers at random."""
    for seed in range(SIMULATED_RECORDINGS // recordings):
        random = np.random.default_rng(seed)
        truth = random.choice(5, recordings, p=shares)
        who = random.random((recordings, raters)).argsort(axis=1)[:, :each]
        bias, noise = random.normal(0, 0.3, raters), random.uniform(0.35, 0.8, raters)
        grades = (truth[:, None] + random.normal(bias[who], noise[who])).round().clip(0, 4).astype(int)
        grades = np.where(who < careless, random.integers(0, 5, who.shape), grades)
        table = {"recording": np.indices(who.shape)[0].ravel(), "rater": who.ravel(), "grade": grades.ravel()}
        yield pd.DataFrame(table), pd.DataFrame({"recording": range(recordings), "grade": truth})


def park(size):
    """Each panel of this size among the five raters, against the raters left out."""
    table = pd.read_csv(DATA / "tapping/park/ratings.csv")
    for panel in combinations(table["rater"].unique(), size):
        yield table[table["rater"].isin(panel)], table[~table["rater"].isin(panel)]


def web(each=None, recordings=None):
    table, truth = (pd.read_csv(DATA / f"ratings/web_relevance/{name}.csv") for name in ("ratings", "truth"))
    if each:
        table = table.sample(frac=1, random_state=0).groupby("recording").head(each)
    ids = np.random.default_rng(0).permutation(table["recording"].unique())
    for part in np.array_split(ids, len(ids) // (recordings or len(ids))):
        yield table[table["recording"].isin(part)], truth


CASES = {
    "Simulated: 3 raters, 10 recordings": simulated(10, 3),
    "Simulated: 3 raters, 30 recordings": simulated(30, 3),
    "Simulated: 3 raters, 300 recordings": simulated(300, 3),
    "Simulated: 3 raters, one careless, 300 recordings": simulated(300, 3, careless=1),
    "Simulated: 5 raters, 100 recordings": simulated(100, 5),
    "Simulated: 10 raters, 100 recordings": simulated(100, 10),
    "Simulated: 10 raters, two careless, 100 recordings": simulated(100, 10, careless=2),
    "Simulated: 5 of 60 raters, 12 careless, 1,000 recordings": simulated(1000, 60, 5, careless=12),
    "The same with even grades": simulated(1000, 60, 5, EVEN, careless=12),
    "PARK: 3 raters against the other 2": park(3),
    "PARK: 4 raters against the fifth": park(4),
    "Web relevance: 177 raters": web(),
    "Web relevance: 3 ratings an item": web(each=3),
    "Web relevance: 100 items at a time": web(recordings=100),
}


def accuracy(trials, method):
    right = []
    for ratings, truth in trials:
        both = consensus(ratings, method).merge(truth.astype({"recording": str}), on="recording")
        right.extend(both["grade_x"] == both["grade_y"])
    return np.mean(right)


def with_other_priors(trials):
    for name in ("USUAL_LOG_ODDS", "SHARED_PENALTY", "RATER_PENALTY", "SHARES_POWER"):
        usual = getattr(confusion_models, name)
        for value in (0, 1) if name == "SHARES_POWER" else (usual / 2, usual * 2):
            setattr(confusion_models, name, value)
            yield f"{name} {value:g}: {accuracy(trials, 'ordinal'):.3f}"
        setattr(confusion_models, name, usual)


if __name__ == "__main__":
    if "--priors" in sys.argv:
        for case in ("Simulated: 3 raters, 300 recordings", "Web relevance: 177 raters"):
            print(case, *with_other_priors([(as_ratings(a), b) for a, b in CASES[case]]), sep="\n  ")
    else:
        print(f"| Ratings | {' | '.join(METHODS)} |\n|---|{'---|' * len(METHODS)}")
        for case, made in CASES.items():
            trials = [(as_ratings(table), truth) for table, truth in made]
            print(f"| {case} | {' | '.join(f'{accuracy(trials, each):.3f}' for each in METHODS)} |")
