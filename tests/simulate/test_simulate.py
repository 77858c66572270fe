import shlex

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import kinegrade
from kinegrade.cli.app import app
from kinegrade.core.errors import UsageError
from kinegrade.simulation.cohort import rate, rater_confusions

SMALL = {"exam": "tapping", "subjects": 2, "visits": 1}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("exam", "measure"), [("gait", "speed_m_per_s"), ("tapping", "amplitude_palms")])
def test_measures_track_the_truth_without_giving_it_away(tmp_path, exam, measure):
    path = kinegrade.simulate(tmp_path, exam, subjects=12, sites=4, visits=1)
    assessments, cohort = kinegrade.assess(path, exam), pd.read_csv(path)
    assert [each.refusal for each in assessments] == [None] * 36
    values = pd.Series([each.measures[measure] for each in assessments])
    assert -0.95 < values.corr(cohort["severity"], "spearman") < -0.5
    ends = values.groupby(cohort["grade"]).agg(["min", "max"])
    assert (ends["max"] > ends["min"].shift()).sum() >= 2  # neighbouring grades overlap
    assert (cohort["grade"] == cohort["severity"].round().clip(0, 4)).all()
    assert cohort.groupby("subject")["site"].nunique().max() == 1
    assert len({round(np.diff(each.findings.motion.times_s).mean(), 3) for each in assessments}) == 4


def test_ratings_follow_the_true_confusions():
    random = np.random.default_rng(0)
    confusions, grades = rater_confusions(3, random), np.arange(5).repeat(4000)
    given = rate(grades, confusions, random).reshape(5, -1, 3)
    assert np.eye(5)[given].mean(axis=1).swapaxes(0, 1) == pytest.approx(confusions, abs=0.03)
    biases = np.sort(confusions[:, 2] @ np.arange(5)) - 2
    assert biases == pytest.approx([-0.45, 0, 0.45], abs=0.05)


def test_the_saved_confusions_belong_to_the_saved_raters(tmp_path):
    cohort = pd.read_csv(kinegrade.simulate(tmp_path, "tapping", subjects=10, raters=12, visits=1))
    ratings = pd.read_csv(tmp_path / "ratings.csv").merge(cohort, on="recording", suffixes=("", "_true"))
    true = pd.read_csv(tmp_path / "true_confusions.csv", index_col=[0, 1]).filter(like="p_") @ np.arange(5)
    ratings["expected"] = true[pd.MultiIndex.from_frame(ratings[["rater", "grade_true"]])].to_numpy()
    means = ratings.groupby("rater")[["grade", "expected"]].mean()
    assert means["grade"].corr(means["expected"]) > 0.85


def test_the_seed_decides_every_byte_and_all_is_marked(tmp_path):
    first, again, other = (
        contents(kinegrade.simulate(tmp_path / name, **SMALL, seed=seed).parent)
        for name, seed in [("a", 1), ("b", 1), ("c", 2)]
    )
    assert first == again
    assert all(first[path] != other[path] for path in first)
    assert all("simulated" in str(path) or b"simulated" in content for path, content in first.items())


def test_only_an_unedited_simulation_is_replaced(tmp_path):
    kinegrade.simulate(tmp_path, **SMALL | {"subjects": 3})
    path = kinegrade.simulate(tmp_path, **SMALL)
    assert len(list(tmp_path.rglob("*.gz"))) == 6
    path.write_text(path.read_text() + "mine,patient\n")
    (tmp_path / "own").mkdir()
    (tmp_path / "own/ratings.csv").write_text("recording,rater,grade\n")
    before = contents(tmp_path)
    for folder in (tmp_path, tmp_path / "own"):
        with pytest.raises(UsageError, match="Choose another folder"):
            kinegrade.simulate(folder, **SMALL)
    with pytest.raises(UsageError, match="--raters from 1"):
        kinegrade.simulate(tmp_path / "new", raters=0)
    assert contents(tmp_path) == before


def test_the_printed_commands_run_and_find_the_medications_effect(tmp_path):
    folder = tmp_path / "with space"
    printed = CliRunner().invoke(app, ["simulate", "-o", str(folder), "--exam", "tapping", "--subjects", "8"])
    commands = [
        shlex.split(line)[1:] for line in printed.stdout.splitlines() if line.startswith("  kinegrade")
    ]
    assert {call[0] for call in commands} == {
        "assess",
        "compare",
        "consensus",
        "evaluate",
        "train",
        "predict",
    }
    for call in commands:
        assert CliRunner().invoke(app, call, catch_exceptions=False).exit_code == 0
    summary = pd.read_csv(folder / "by_medication/summary.csv", index_col="measure")
    assert summary.at["tap_rate_hz", "verdict"] == "improved"
    assert summary.at["tap_rate_hz", "sem"] > 0
    assert "worsened" not in set(summary["verdict"])
