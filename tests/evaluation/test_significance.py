import numpy as np
import pytest
from evaluation.cohorts import dataset
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from kinegrade.evaluation.columns import covariate_tests
from kinegrade.evaluation.raters import compare_with_raters
from kinegrade.evaluation.runs import Run
from kinegrade.learn.decisions import Predictions
from kinegrade.stats.significance import adjusted_slope, anova_p, chance_p, swapped_rows, wilcoxon_p


@pytest.mark.parametrize("repeats", [1, 20])
def test_filming_the_same_people_again_is_no_evidence(repeats):
    """Six subjects, all right: one of the twenty ways to pick three of six."""
    subjects = np.arange(6).repeat(repeats)
    p = chance_p(subjects % 2, subjects % 2, subjects, cross_validated=False)
    assert p == pytest.approx(1 / 20, abs=0.007)


def test_cross_validated_predictions_need_more_evidence():
    true = np.arange(100) % 2
    answer = np.where(np.arange(100) < 60, true, 1 - true)
    plain, widened = (chance_p(true, answer, range(100), cross_validated=each) for each in (False, True))
    assert plain == pytest.approx(stats.fisher_exact([[30, 20], [20, 30]], "greater").pvalue, abs=0.006)
    assert widened == pytest.approx(stats.norm.sf(2 / np.sqrt(2)), abs=0.02)


def test_worse_than_chance_and_a_constant_are_not_significant():
    true = np.arange(40) % 2
    for answer in (1 - true, 0 * true):
        assert chance_p(true, answer, range(40), cross_validated=True) > 0.99


def test_subjects_swap_whole_even_when_no_two_have_as_many_recordings():
    subjects = np.random.default_rng(0).permutation(np.arange(4).repeat([5, 6, 7, 8]))
    lenders = subjects[next(swapped_rows(subjects))]
    partners = lenders[:, [np.flatnonzero(subjects == each)[0] for each in range(4)]]
    assert (lenders == partners[:, subjects]).all()
    assert len(np.unique(partners, axis=0)) == 24


@given(st.integers(0, 1000), st.sampled_from([8, 30, 300]))
def test_wilcoxon_matches_scipy(seed, count):
    random = np.random.default_rng(seed)
    differences = random.integers(-2, 4, count) / 2 if count == 300 else random.normal(0.3, 1, count)
    assert wilcoxon_p(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)


def test_wilcoxon_is_exact_with_ties_and_zeros():
    assert wilcoxon_p(np.array([1.0] * 8 + [-1] + [0] * 50)) == pytest.approx(stats.binomtest(8, 9).pvalue)
    assert wilcoxon_p(np.array([1 - 2 / 3, -1 / 3])) == wilcoxon_p(np.zeros(5)) == 1


@given(st.integers(0, 1000))
def test_anova_and_the_linear_model_match_references(seed):
    random = np.random.default_rng(seed)
    age, true, groups = random.normal(60, 9, 25), random.integers(0, 4, 25), np.arange(25) % 3
    outcome = true + 0.02 * age + random.normal(size=25)
    assert anova_p(age, groups) == pytest.approx(stats.f_oneway(*(age[groups == g] for g in range(3))).pvalue)

    design = np.c_[age, true, np.ones(25)]
    (slope, *_), (residual,), *_ = np.linalg.lstsq(design, outcome)
    error = np.sqrt(residual / 22 * np.linalg.inv(design.T @ design)[0, 0])
    ours = adjusted_slope(outcome, age, true)
    assert ours.estimate == pytest.approx((slope, *stats.t.interval(0.95, 22, slope, error)))
    assert ours.p == pytest.approx(2 * stats.t.sf(abs(slope) / error, 22))


def test_tests_that_cannot_be_made_are_undefined():
    varied, same = np.array([1.0, 2, 4, 8]), np.array([0.3, 0.3, 0.1 * 3, 0.1 * 3])
    assert np.isnan([anova_p(varied, [0] * 4), anova_p(varied, range(4)), anova_p(same, [0, 0, 1, 1])]).all()
    for outcome, covariate in ((varied, varied**2), (varied**2, same), (varied**2, 3 * varied)):
        assert np.isnan(adjusted_slope(outcome, covariate, varied).p)


@pytest.mark.parametrize(("biased", "share_flagged"), [(False, 0.05), (True, 1)])
def test_age_counts_against_a_model_only_beyond_the_true_grade(biased, share_flagged):
    """Worse grades are older, and each subject is filmed three times."""
    random, subjects, flagged = np.random.default_rng(1), np.arange(80).repeat(3), []
    for _ in range(200):
        true = random.choice(3, 80, p=[0.2, 0.6, 0.2])[subjects]
        own_age, luck = random.normal(0, 8, (2, 80))[:, subjects]
        answer = Predictions(None, true + ((own_age if biased else luck) > 4), None, None)
        age = np.where(subjects == 0, np.nan, 55 + 10 * true + own_age)
        tests = covariate_tests(Run("m", dataset(age, true, subjects), answer, None, {}, ()), "age", age)
        assert (tests.subjects, tests.anova_grade) == (79, 1)
        flagged.append([tests.anova_p < 0.05, tests.slope.p < 0.05])
    assert np.mean(flagged, axis=0) == pytest.approx([share_flagged] * 2, abs=0.04)


def test_the_model_beside_its_raters():
    nan = np.nan
    ratings = [[0, 0, 1], [1, 3, nan], [2, nan, nan], [nan, nan, nan]]
    found = compare_with_raters(dataset([0] * 4, [0, 2, 2, 1], range(4), ratings), np.array([1, 2, 2, 1]))
    assert found.matches_a_rater.value == pytest.approx(2 / 3)  # lying between two raters is no match
    assert found.model["mae"].value == pytest.approx((1 + 1 + 0 + 1 + 1 + 0) / 6)
    assert found.each_other["mae"].value == pytest.approx((0 + 1 + 1 + 2) / 4)
    first = found.by_rater[0]
    assert (first.recordings, first.model["mae"], first.others["mae"]) == pytest.approx((3, 2 / 3, 1))
