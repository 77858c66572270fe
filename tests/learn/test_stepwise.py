import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from learn.cohorts import dataset, proportional

from kinegrade.core.scale import Scale
from kinegrade.learn import stepwise
from kinegrade.learn.odds import Odds
from kinegrade.learn.stepwise import stepwise_path
from kinegrade.learn.targets import target_counts
from kinegrade.learn.training import Recipe, fit_model


def moves(path, names):
    changed = [np.flatnonzero(a.kept != b.kept)[0] for a, b in pairwise(path)]
    return [
        "-+"[int(step.kept[column])] + names[column] for step, column in zip(path[1:], changed, strict=True)
    ]


@pytest.mark.parametrize("every_level", [False, True])
@pytest.mark.parametrize(
    "case",
    [
        "housing",
        "wine",
        "hearth_unweighted",
        "hearth_w_1_over_count",
        "hearth_w_balanced",
        "hearth_w_n_over_count",
    ],
)
def test_takes_the_path_that_r_takes(data, case, every_level):
    folder = data / "reference/r/polr"
    reference = json.loads((folder / f"stepaic_{case}.json").read_text())
    source, response = {"housing": ("housing_long", "Sat"), "wine": ("wine", "rating")}.get(
        case, ("hearth_numeric", "Class")
    )
    table = pd.read_csv(folder / f"{source}.csv", dtype={"judge": str})
    levels = ["Low", "Medium", "High"] if case == "housing" else [1, 2, 3, 4, 5]
    grades = table[response].map(levels.index).to_numpy()
    predictors = table[reference["upper"].lstrip("~ ").replace(" ", "").split("+")]
    columns = pd.get_dummies(predictors, prefix_sep="=", drop_first=not every_level).astype(float)
    names = [name.partition("=")[0] for name in columns]
    scale = Scale(case, tuple(range(len(levels))), tuple(map(str, levels)))
    counts = target_counts(scale, grades, None, "balanced" if "_w_" in case else "none")
    counts *= 1 if "balanced" in case else reference["sum_weights"] / len(grades)
    z = ((columns - columns.mean()) / columns.std()).to_numpy()
    path = stepwise_path(z, counts, 0, pd.factorize(pd.Series(names))[0])
    assert moves(path, names) == [step["step"].replace(" ", "") for step in reference["path"][1:]]
    np.testing.assert_allclose([step.aic for step in path], [s["aic"] for s in reference["path"]], atol=1e-4)


def proxy_first(noise_columns=0):
    """The first measure is a noisy sum of the next two: the best single one, and useless beside them."""
    random = np.random.default_rng(1)
    causes = random.normal(size=(400, 2))
    grades = np.digitize(causes @ [2, 1.5] + random.logistic(size=400), [-2, -0.5, 1, 2.5])
    z = np.c_[
        causes.sum(axis=1) + random.normal(0, 0.6, 400), causes, random.normal(size=(400, noise_columns))
    ]
    return z, np.eye(5)[grades]


def test_a_term_leaves_when_later_ones_make_it_useless():
    z, counts = proxy_first()
    path = stepwise_path(z, counts, 0, np.arange(3))
    assert moves(path, ["proxy", "a", "b"]) == ["+proxy", "+a", "+b", "-proxy"]
    likelihoods = Odds.fit(z[:, 1:], counts, 0).probabilities(z[:, 1:])[counts == 1]
    assert path[-1].aic == pytest.approx(-2 * np.log(likelihoods).sum() + 2 * (2 + 4))


def test_the_shortlist_finds_the_path_of_an_exhaustive_search(monkeypatch):
    z, counts = proxy_first(noise_columns=37)
    quick = moves(stepwise_path(z, counts, 0, np.arange(40)), [str(column) for column in range(40)])
    monkeypatch.setattr(stepwise, "SHORTLIST", 40)
    assert quick == moves(stepwise_path(z, counts, 0, np.arange(40)), [str(column) for column in range(40)])
    assert "-0" in quick


def test_training_keeps_a_factor_whole_and_one_of_two_twins():
    values, grades = proportional(300)
    site = np.eye(3)[np.where(values[:, 1] > 0, 0, 1 + np.arange(300) % 2)]
    names = ["size", "twin", "site=a", "site=b", "site=c"]
    cohort = dataset(np.c_[values[:, [0, 0]], site], grades, names)
    card = fit_model(cohort, Recipe("ordinal-logistic:stepwise,penalty=0")).card
    assert "kept size, site=a, site=b, site=c." in card.method
