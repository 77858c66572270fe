"""Datasets whose truth is known."""

import numpy as np
import pandas as pd

from kinegrade.core.dataset import Dataset, Input
from kinegrade.core.findings import Findings
from kinegrade.core.motion import Motion
from kinegrade.core.scale import UPDRS
from kinegrade.core.skeleton import MEDIAPIPE_HAND


def dataset(values, grades, names=None, per_subject=1, exam=None, ratings=None, view="side"):
    names = names or [f"x{column}" for column in range(values.shape[1])]
    inputs = tuple(name if isinstance(name, Input) else Input(name, name) for name in names)
    rows = np.arange(len(grades))
    cohort = pd.DataFrame({"recording": rows, "subject": rows // per_subject}).astype(str)
    cohort = cohort.assign(view=view, source="video") if exam else cohort
    return Dataset(UPDRS, exam, inputs, values, np.asarray(grades), cohort, ratings)


def proportional(count=200, seed=0, noise_columns=0):
    """Values and grades: the first measure weighs 1.5, the second -0.5 and any others nothing."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(count, 2 + noise_columns))
    return values, np.digitize(values[:, :2] @ [1.5, -0.5] + random.logistic(size=count), [-2, -0.5, 1, 2.5])


def findings(units="px", view="side", **measures):
    motion = Motion(np.zeros(1), np.zeros((1, 21, 2)), np.ones((1, 21)), MEDIAPIPE_HAND, units)
    return Findings(motion, measures, (), (), (), view=view)
