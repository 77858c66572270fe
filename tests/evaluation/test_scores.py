import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as peer

from kinegrade.core.scale import HOUSE_BRACKMANN, UPDRS, Scale
from kinegrade.evaluation.scores import LABELS, Scorer, best_constant, estimates
from kinegrade.learn.decisions import Predictions
from kinegrade.stats.probabilities import Ranking

YES_NO = Scale("no,yes", (0, 1), ("no", "yes"))
THREE = Scale("0,1,2", (0, 1, 2), ("0", "1", "2"))


def predictions(probabilities, grades, low=None, high=None):
    ends = (grades if end is None else end for end in (low, high))
    return Predictions(*map(np.array, (probabilities, grades, *ends)))


def tied_probabilities(random, count, size):
    counts = random.integers(1, 4, (count, size))
    return counts / counts.sum(axis=1, keepdims=True)


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@given(st.integers(0, 1000))
def test_a_resample_scores_as_scikit_learn_scores_its_rows(seed):
    """Grade 2 never occurs, 3 is only given, 4 is never given, and scores tie."""
    random = np.random.default_rng(seed)
    true, answer = np.r_[0, 1, 4, random.choice([0, 1, 4], 37)], random.choice([0, 1, 3], 40)
    probabilities, drawn = tied_probabilities(random, 40, 5), np.r_[1, 1, 1, random.integers(0, 4, 37)]
    ours = Scorer(true, predictions(probabilities, answer), UPDRS)(drawn[None].astype(float))

    true, answer, probabilities = (each.repeat(drawn, axis=0) for each in (true, answer, probabilities))
    one_against_rest = true[:, None] == [0, 1, 4], probabilities[:, [0, 1, 4]]
    expected = {
        "accuracy": peer.accuracy_score(true, answer),
        "balanced_accuracy": peer.balanced_accuracy_score(true, answer),
        "macro_recall": peer.recall_score(true, answer, labels=[0, 1, 4], average="macro"),
        "macro_precision": peer.precision_score(true, answer, average="macro", zero_division=0),
        "macro_f1": peer.f1_score(true, answer, average="macro"),
        "mae": peer.mean_absolute_error(true, answer),
        "kappa": peer.cohen_kappa_score(true, answer),
        "qwk": peer.cohen_kappa_score(true, answer, labels=UPDRS.grades, weights="quadratic"),
        "auroc": peer.roc_auc_score(*one_against_rest),
        "auprc": peer.average_precision_score(*one_against_rest),
        "auroc_4": peer.roc_auc_score(true == 4, probabilities[:, 4]),
    }
    by_grade = peer.precision_recall_fscore_support(true, answer, labels=UPDRS.grades, zero_division=np.nan)
    for name, values in zip(("precision", "recall", "f1"), by_grade, strict=False):
        expected |= {f"{name}_{grade}": value for grade, value in enumerate(values)}
    assert {name: ours[name][0] for name in expected} == pytest.approx(expected, nan_ok=True)


def test_hand_worked_values():
    probabilities = [[0.7, 0.3, 0.0], [0.7, 0.3, 0.0], [0.1, 0.4, 0.5], [0.1, 0.4, 0.5]]
    answer = predictions(probabilities, [0, 0, 2, 2], low=[0, 0, 1, 1], high=[1, 1, 2, 2])
    scores = Scorer(np.array([0, 2, 1, 2]), answer, THREE).values()
    expected = {
        "within_one": 3 / 4,
        "rps": (0.3**2 + (0.7**2 + 1) + (0.1**2 + 0.5**2) * 2) / 2 / 4,
        # "1 or worse": 0.3 came true half the time and 0.9 always. "2": 0 and 0.5 came true half the time.
        "calibration_error": ((0.2 + 0.1) / 2 + (0.5 + 0) / 2) / 2,
        "coverage": 3 / 4,
        "coverage_0": 1,
        "coverage_2": 1 / 2,
        "range_width": 2,
        "sensitivity": np.nan,
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected, nan_ok=True)


def test_two_grades_take_the_worse_as_positive():
    true, yes = np.array([0, 0, 0, 1, 1]), np.array([0.1, 0.2, 0.6, 0.4, 0.9])
    scores = Scorer(true, predictions(np.c_[1 - yes, yes], [0, 0, 1, 0, 1]), YES_NO).values()
    assert (scores["sensitivity"], scores["specificity"]) == pytest.approx((1 / 2, 2 / 3))
    assert (scores["auroc"], scores["auprc"]) == pytest.approx((5 / 6, (1 + 2 / 3) / 2))
    assert scores["rps"] == pytest.approx(peer.brier_score_loss(true, yes))


def test_distances_come_from_the_scale_and_not_from_the_grades_present():
    scores = Scorer(np.array([1, 4]), predictions(np.eye(6)[[3, 0]], [4, 1]), HOUSE_BRACKMANN).values()
    assert (scores["mae"], scores["within_one"], scores["recall_IV"]) == (3, 0, 0)


@given(st.integers(0, 1000))
def test_the_curves_enclose_the_areas(seed):
    random = np.random.default_rng(seed)
    positive, scores = np.r_[True, False, random.random(20) < 0.4], random.integers(0, 6, 22) / 5
    ranking = Ranking(positive, scores)
    curves = ranking.roc_curve(), ranking.precision_recall_curve()
    areas = peer.roc_auc_score(positive, scores), peer.average_precision_score(positive, scores)
    assert [np.trapezoid(up, across) for across, up in curves] == pytest.approx(areas)


def test_the_best_constant_is_the_mode_for_accuracy_and_the_median_for_error():
    best = best_constant(np.array([0, 0, 0, 2, 3, 3, 4]), UPDRS)
    assert best["accuracy"] == pytest.approx((3 / 7, 0))
    assert best["mae"] == pytest.approx((10 / 7, 2))
    assert (best["qwk"], best["auroc"]) == ((0, None), (0.5, None))
    assert best["balanced_accuracy"].value == 0.25


def test_intervals_match_a_plain_bootstrap_of_subjects():
    random = np.random.default_rng(0)
    subjects = np.arange(60).repeat(random.integers(1, 5, 60))
    true = subjects % 2
    yes = (0.3 * true + 0.6 * random.random(60)[subjects] + 0.1 * random.random(len(true))).round(2)
    ours = estimates(true, predictions(np.c_[1 - yes, yes], (yes > 0.5) * 1), subjects, YES_NO)
    plain = []
    for _ in range(2000):
        rows = np.concatenate([np.flatnonzero(subjects == each) for each in random.integers(60, size=60)])
        signs = np.sign(yes[rows][true[rows] == 1][:, None] - yes[rows][true[rows] == 0])
        plain.append(0.5 + signs.mean() / 2)
    assert ours["auroc"][1:] == pytest.approx(np.percentile(plain, [2.5, 97.5]), abs=0.012)
    assert all(ours[name].low <= ours[name].value <= ours[name].high for name in LABELS)


def test_one_subject_gives_no_interval():
    scores = estimates(np.array([0, 1]), predictions(np.eye(2), [0, 1]), ["a", "a"], YES_NO)
    assert scores["accuracy"] == pytest.approx((1, np.nan, np.nan), nan_ok=True)
