import json
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from raters.made import blurred, drawn, panel_of, ratings_of, rows_of
from sklearn.metrics import cohen_kappa_score, precision_recall_fscore_support

from kinegrade.io.grades import Coding
from kinegrade.io.ratings import read_ratings
from kinegrade.raters.agreement import agreement, confusions, disagreement, pairs, retests
from kinegrade.raters.panel import panels

GRIDS = st.lists(st.lists(st.sampled_from([0, 1, 2, 4, np.nan]), min_size=3, max_size=3), max_size=8)
R_SCALES = {"anxiety": "1,2,3,4,5,6", "video": "2,3,4,5", "vision": "1,2,3,4", "shrout_fleiss": range(1, 11)}
R_ICCS = {"ICC1": "1,1", "ICC2": "2,1", "ICC3": "3,1", "ICC1k": "1,k", "ICC2k": "2,k", "ICC3k": "3,k"}


def near(value):
    return pytest.approx(value, abs=1e-9)


@pytest.fixture
def reference(data):
    """The panel of one of R's tables, and R's results."""
    folder = data / "reference/r/agreement"

    def load(name, results="agreement", key=None):
        labels = R_SCALES.get(name) or np.unique(pd.read_csv(folder / f"{name}.csv").stack().dropna())
        panel = next(panels(read_ratings(folder / f"{name}.csv", Coding.of(labels))))
        return panel, json.loads((folder / f"{results}.json").read_text())[key or name]

    return load


@pytest.mark.parametrize(
    ("name", "key"), [("vision", None), ("anxiety", "anxiety_r1_r2"), ("diagnoses", "diagnoses_r1_r2")]
)
def test_kappas_match_r(reference, name, key):
    panel, expected = reference(name, key=key)
    scores = pairs(panel, np.arange(2))[0].scores
    ours = {"unweighted": "kappa", "equal": "linear_kappa", "squared": "quadratic_kappa"}
    for theirs in expected.keys() - {"psych_cohen_kappa"}:
        assert scores[ours[theirs.removeprefix("irr_kappa2_")]] == near(expected[theirs]["value"])


@pytest.mark.parametrize("name", ["diagnoses", "anxiety", "video"])
def test_fleiss_kappa_matches_r(reference, name):
    panel, expected = reference(name)
    assert agreement(panel).fleiss_kappa == near(expected["fleiss"]["value"])


@pytest.mark.parametrize("name", ["anxiety", "video", "krippendorff_example"])
def test_alpha_matches_the_krippendorff_package(reference, name):
    panel, expected = reference(name, "krippendorff_python")
    ours = agreement(panel)
    theirs = [expected[level] for level in ("ordinal", "nominal", "interval")]
    assert [ours.alpha, ours.alpha_nominal, ours.alpha_interval] == near(theirs)


@pytest.mark.parametrize("name", ["anxiety", "video", "shrout_fleiss"])
def test_iccs_and_their_limits_match_r(reference, name):
    panel, expected = reference(name)
    for row in expected["psych_ICC"]:
        assert agreement(panel).icc[R_ICCS[row["type"]]] == near(
            (row["ICC"], row["lower bound"], row["upper bound"])
        )


def test_a_table_small_enough_to_do_by_hand():
    ours = agreement(panel_of([[0, 0], [1, 1], [0, 1], [1, 1], [4, np.nan]]))
    assert (ours.recordings, ours.compared, ours.complete, ours.no_majority) == (5, 4, 4, 1)
    assert ours.agreement == 0.75
    assert ours.fleiss_kappa == near((0.75 - 34 / 64) / (1 - 34 / 64))
    assert ours.alpha == ours.alpha_nominal == near(1 - 7 * 2 / 30)


def test_a_constant_offset_spoils_absolute_agreement_but_not_consistency():
    icc = agreement(panel_of([[0, 1], [1, 2], [2, 3], [3, 4]])).icc
    assert [icc[form].value for form in ("1,1", "2,1", "3,1")] == near([17 / 23, 10 / 13, 1])
    assert agreement(panel_of([[0, 0], [1, 1], [3, 3]])).icc["2,1"] == near((1, 1, 1))


def test_one_way_icc_recovers_its_value_from_a_table_with_gaps():
    _, grid = drawn([blurred(1)] * 6, 3000)
    gappy = np.where(np.random.default_rng(0).random(grid.shape) < 0.5, grid, np.nan)
    _, low, high = agreement(panel_of(gappy)).icc["1,1"]
    assert low < agreement(panel_of(grid)).icc["1,1"].value < high < low + 0.05


@given(GRIDS)
def test_alpha_follows_its_definition_and_nothing_warns(grid):
    grid = [[0, 1, np.nan], *grid]
    units = [unit for row in grid if len(unit := [grade for grade in row if grade == grade]) > 1]
    values = [grade for unit in units for grade in unit]
    observed = sum((a - b) ** 2 / (len(unit) - 1) for unit in units for a, b in permutations(unit, 2))
    expected = sum((a - b) ** 2 for a, b in permutations(values, 2)) / (len(values) - 1)
    ours = agreement(panel_of(grid))
    assert ours.alpha_interval == near(1 - observed / expected)
    assert not any(each.value > 1 + 1e-9 for each in ours.icc.values())


@pytest.mark.parametrize("grid", [[[2, 2, 2]] * 4, [[1], [2]], [[1, np.nan], [np.nan, 2]]])
def test_what_is_undefined_is_null(grid):
    ours = agreement(panel_of(grid)).to_json()
    assert ours["alpha"] is ours["fleiss_kappa"] is ours["icc"]["1,1"]["value"] is None


def test_pairs_match_scikit_learn():
    first, second = [0, 0, 1, 1, 2, 2, 4, 0], [0, 1, 1, 3, 2, 1, 2, 0]
    (pair,) = pairs(panel_of([*zip(first, second, strict=True), (3, np.nan)]), np.arange(2))
    expected = precision_recall_fscore_support(first, second, average="macro", zero_division=0)[:3]
    assert pair.shared == 8
    assert [pair.scores[name] for name in ("precision", "recall", "f1")] == near(expected)
    assert pair.scores["quadratic_kappa"] == near(cohen_kappa_score(first, second, weights="quadratic"))


def test_repeats_count_for_test_retest_and_not_between_raters():
    rows = rows_of([[0, 0], [1, 2], [3, 3]])
    again = [("r00001", "j000", 2), ("r00002", "j000", 3), ("r00001", "j000", 4)]
    once, repeated = (next(panels(ratings_of(each))) for each in (rows, rows + again))
    assert agreement(repeated).alpha == agreement(once).alpha
    assert np.argwhere(retests(repeated)).tolist() == [[0, 1, 2], [0, 3, 3]]
    assert np.argwhere(confusions(repeated, np.array([0, 2, 3]))[0]).tolist() == [[0, 0], [2, 1], [3, 3]]


def test_disagreement_is_the_mean_distance_between_votes():
    apart = disagreement(panel_of([[0, 1, 4], [2, 2, 2], [1, np.nan, np.nan]]))
    assert apart == pytest.approx([8 / 3, 0, np.nan], nan_ok=True)
