import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from raters.made import blurred, drawn, panel_of, ratings_of, rows_of

from kinegrade.core.errors import UsageError
from kinegrade.core.scale import UPDRS, Scale
from kinegrade.io.grades import Coding
from kinegrade.io.ratings import read_ratings
from kinegrade.raters import confusion_models
from kinegrade.raters.consensus import RULES, consensus, default_method

ANSWERS = st.lists(
    st.tuples(st.integers(0, 5), st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=40
)


def grades(grid, method, **options):
    return consensus(ratings_of(rows_of(grid), **options), method)["grade"].to_numpy()


@pytest.mark.parametrize(
    ("method", "expected"),
    [("mode", [0, 4]), ("median", [1, 4]), ("rounded-mean", [2, 3]), ("mean", [1.6, 3])],
)
def test_counting(method, expected):
    assert grades([[0, 0, 1, 3, 4], [4, 4, 1, np.nan, np.nan]], method) == pytest.approx(expected)


def test_the_median_of_two_is_the_grade_between_them():
    assert grades([[1, 3], [0, 4]], "median").tolist() == [2, 2]


def test_means_use_the_grades_own_values():
    scale = Scale("uneven", (0, 1, 10), ("0", "1", "10"))
    assert grades([[0, 10, 10]], "mean", scale=scale) == pytest.approx([20 / 3])
    assert grades([[0, 10, 10]], "rounded-mean", scale=scale).tolist() == [10]


@pytest.mark.parametrize("method", ["mode", "median", "rounded-mean"])
def test_ties_are_fair_seeded_and_blind_to_other_recordings(method):
    rows = rows_of([[1, 2]] * 1000)
    first, again, other = (consensus(ratings_of(rows), method, seed)["grade"] for seed in (0, 0, 1))
    assert set(first) == {1, 2}
    assert first.mean() == pytest.approx(1.5, abs=0.05)
    assert first.equals(again)
    assert (first != other).mean() == pytest.approx(0.5, abs=0.06)
    assert consensus(ratings_of(rows[-100:]), method)["grade"].tolist() == first[-50:].tolist()


@pytest.mark.parametrize("method", RULES)
@given(rows=ANSWERS)
def test_row_order_and_copied_rows_change_nothing(method, rows):
    expected = consensus(ratings_of(rows), method)
    assert expected["grade"].between(0, 4).all()
    pd.testing.assert_frame_equal(consensus(ratings_of(rows[::-1]), method), expected)
    of_one_rater = [row for row in rows if row[1] == 0]
    pd.testing.assert_frame_equal(consensus(ratings_of(rows + 2 * of_one_rater), method), expected)


@pytest.mark.parametrize("method", RULES)
def test_one_rater_one_grade_or_one_recording(method):
    assert grades([[0], [4], [2], [2]], method).tolist() == [0, 4, 2, 2]
    assert grades([[3, 3, 3]] * 4, method).tolist() == [3] * 4
    assert grades([[1, 1, 1]], method).tolist() == [1]


@pytest.mark.parametrize("method", RULES)
def test_items_and_conditions_are_kept_apart(method):
    rows = [("a", "blur", "q1", 0), ("a", "clear", "q1", 4), ("a", "clear", "q2", 1), ("b", "clear", "q2", 2)]
    table = pd.DataFrame(rows, columns=["recording", "condition", "item", "grade"])
    found = consensus(ratings_of(table.merge(pd.Series(list("xyz"), name="rater"), how="cross")), method)
    assert list(found) == ["recording", "condition", "q1", "q2"]
    expected = [["a", "blur", 0, -1], ["a", "clear", 4, 1], ["b", "clear", -1, 2]]
    assert found.fillna(-1).to_numpy().tolist() == expected


def test_an_unknown_method_lists_the_known():
    with pytest.raises(UsageError, match=r"'best' is not a consensus method.*dawid-skene"):
        grades([[1, 2]], "best")


def test_the_default_is_the_median_for_a_panel_and_ordinal_for_a_crowd():
    assert [default_method(ratings_of(rows_of([[1] * n]))) for n in (10, 11)] == ["median", "ordinal"]


def test_a_round_of_dawid_skene_matches_the_equations_written_out(monkeypatch):
    monkeypatch.setattr(confusion_models, "MAX_ROUNDS", 1)
    monkeypatch.setattr(confusion_models, "PSEUDO_COUNT", 1e-12)
    _, grid = drawn([blurred(1)] * 3, 40)
    chose = np.eye(5)[grid]
    shares = chose.mean(axis=1)
    rates = np.einsum("it,irg->rtg", shares, chose) / shares.sum(axis=0)[:, None]
    joint = shares.mean(axis=0) * np.einsum("rtg,irg->irt", rates, chose).prod(axis=1)
    model = confusion_models.dawid_skene(panel_of(grid))
    assert model.confusions == pytest.approx(rates, abs=1e-8)
    assert model.probabilities == pytest.approx(joint / joint.sum(axis=1, keepdims=True), abs=1e-8)


@pytest.mark.parametrize("fit", [confusion_models.dawid_skene, confusion_models.ordinal])
def test_models_learn_who_is_biased_and_who_guesses(fit):
    confusions = np.array([blurred(0.45), blurred(0.45), blurred(0.55, 0.6), *[blurred(100)] * 3])
    truth, grid = drawn(confusions, 1500)
    model = fit(panel_of(grid))
    assert np.abs(model.confusions - confusions).mean() < 0.04
    assert (model.probabilities.argmax(axis=1) == truth).mean() > (
        grades(grid, "mode") == truth
    ).mean() + 0.08


@pytest.mark.parametrize("method", ["dawid-skene", "ordinal"])
def test_thousands_of_raters_do_not_underflow(method):
    truth, grid = drawn([blurred(0.6)] * 3000, 6)
    assert grades(grid, method).tolist() == truth.tolist()


@pytest.mark.parametrize("recordings", [5, 30])
def test_ordinal_holds_up_with_few_ratings_and_skewed_grades(recordings):
    raters, right = [blurred(0.5, -0.3), blurred(0.6), blurred(0.6, 0.3)], []
    for seed in range(600 // recordings):
        truth, grid = drawn(raters, recordings, (0.3, 0.4, 0.2, 0.08, 0.02), seed)
        ordinal, unanimous = grades(grid, "ordinal"), np.ptp(grid, axis=1) == 0
        assert (ordinal == grid[:, 0])[unanimous].all()
        right.append([(ordinal == truth).mean(), (grades(grid, "median") == truth).mean()])
    ordinal, median = np.mean(right, axis=0)
    assert ordinal > median - 0.02


@pytest.mark.parametrize(("method", "least"), [(None, 0.85), ("dawid-skene", 0.82)])
def test_accuracy_on_a_real_crowd(data, method, least):
    folder = data / "ratings/web_relevance"
    found = consensus(read_ratings(folder / "ratings.csv", Coding.of(UPDRS)), method)
    both = found.merge(pd.read_csv(folder / "truth.csv", dtype={"recording": str}), on="recording")
    assert (both["grade_x"] == both["grade_y"]).mean() >= least
