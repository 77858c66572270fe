"""`train`, `predict` and `assess --model`, from tables to tables."""

import numpy as np
import pandas as pd
import pytest
from learn.cohorts import proportional
from workflows.command import run

import kinegrade
from kinegrade import UsageError
from kinegrade.io.keypoints import write_keypoints
from kinegrade.simulation.walker import Walker, film


@pytest.fixture
def tables(tmp_path):
    values, grades = proportional(60)
    grades = np.digitize(values[:, 0] - 0.3 * values[:, 1], [-1, -0.3, 0.3, 1])
    names = [f"r{number}" for number in range(60)]
    site = np.where(values[:, 1] > 0, "north", "south")
    cohort = pd.DataFrame({"recording": names, "subject": np.arange(60) // 2, "grade": grades, "site": site})
    cohort.to_csv(tmp_path / "cohort.csv", index=False)
    pd.DataFrame({"recording": names, "size": values[:, 0]}).to_csv(tmp_path / "features.csv", index=False)
    return tmp_path


def train(folder, **options):
    options = {"features": folder / "features.csv", "scale": "updrs", "folds": 2} | options
    return kinegrade.train(folder / "cohort.csv", **options)


@pytest.fixture(scope="module")
def walks(tmp_path_factory):
    """Twelve side-view walks whose steps shorten with the grade, and a model of them."""
    folder, rows = tmp_path_factory.mktemp("walks"), ["recording,subject,path,grade,age"]
    for number in range(12):
        walker = Walker(step_m=0.65 - 0.15 * (number % 3) + 0.003 * number).walk(10)
        write_keypoints([film(walker.motion(), seed=number)], folder / f"w{number}.csv")
        rows.append(f"w{number},s{number},w{number}.csv,{number % 3},{60 + number}")
    (folder / "cohort.csv").write_text("\n".join(rows))
    kinegrade.train(folder / "cohort.csv", exam="gait", folds=2, output=folder / "model")
    return folder


def test_from_a_cohort_to_a_model_to_grades(tables):
    common = ["--features", "features.csv", "--column", "recording=id"]
    trained = run(
        "train",
        "cohort.csv",
        *common,
        *["--scale", "updrs", "--folds", "3", "--method", "svm:cost=2", "-o", "m"],
        cwd=tables,
    )
    assert trained.returncode == 0, trained.stderr
    for phrase in (
        "by svm:cost=2",
        "60 recordings of 30 subjects",
        "Coverage by true grade",
        "hold only for people",
    ):
        assert phrase in trained.stdout

    (tables / "new.csv").write_text("id\nsmall\nblank\n=large\n")
    (tables / "features.csv").write_text("id,size\n=large,2\nsmall,-2\nblank,\n")
    predicted = run("predict", "new.csv", *common, "--model", "m", "-o", "grades.csv", cwd=tables)
    assert (predicted.returncode, predicted.stdout) == (1, "2 graded, 1 refused. Grades: grades.csv\n")
    table = pd.read_csv(tables / "grades.csv", dtype=str, keep_default_na=False)
    assert list(table)[:7] == ["recording", "grade", "p_0", "p_1", "p_2", "p_3", "p_4"]
    assert table[["recording", "grade", "status"]].to_numpy().tolist() == [
        ["small", "0", "ok"],
        ["blank", "", "refused"],
        ["'=large", "4", "ok"],
    ]
    assert set(table.model) == {trained.stdout.splitlines()[0]}


def test_the_same_seed_gives_the_same_file(tables):
    for name in "ab":
        train(tables, output=tables / name, seed=3)
    assert (tables / "a").read_bytes() == (tables / "b").read_bytes()


def test_a_covariate_is_read_again_where_the_new_cohort_has_one_level_of_it(tables):
    model = train(tables, predictors=["Site"], method="ordinal-logistic")
    everyone = kinegrade.predict(tables / "cohort.csv", model, features=tables / "features.csv")
    pd.read_csv(tables / "cohort.csv").head(1).to_csv(tables / "one.csv", index=False)
    alone = kinegrade.predict(tables / "one.csv", model, features=tables / "features.csv")
    assert model.covariates == ("site=north", "site=south")
    assert alone.p_0[0] == pytest.approx(everyone.p_0[0])


def test_wrong_calls_are_named_and_no_input_is_replaced(tables, walks):
    train(tables, output=tables / "m", method="ordinal-logistic")
    cohort, features = tables / "cohort.csv", tables / "features.csv"
    for call, message in [
        (lambda: train(tables, output=features), "replace an input"),
        (lambda: train(tables, targets="soft"), "--ratings"),
        (lambda: train(tables, folds=1), "two folds"),
        (
            lambda: kinegrade.train(walks / "cohort.csv", exam="gait", output=walks / "w3.csv"),
            "replace an input",
        ),
        (
            lambda: kinegrade.predict(cohort, tables / "m", features=features, output=tables / "m"),
            "replace an",
        ),
        (lambda: kinegrade.predict(cohort, tables / "m"), "--features"),
        (lambda: kinegrade.predict(cohort, walks / "model", features=features), "which these data lack"),
        (lambda: kinegrade.predict(cohort, walks / "model", exam="tapping"), "grades gait, not tapping"),
        (lambda: kinegrade.assess(walks / "w0.csv", "gait", model=tables / "m"), "reads size"),
    ]:
        with pytest.raises(UsageError, match=message):
            call()


def test_assess_and_predict_agree_and_refuse_a_frontal_walk(walks, tmp_path):
    write_keypoints([film(Walker(step_m=0.36).walk(10).motion())], tmp_path / "side.csv")
    write_keypoints([film(Walker().walk(10).motion(heading_deg=90))], tmp_path / "front.csv")
    (tmp_path / "new.csv").write_text(
        "recording,path,exam\nside,side.csv,\nfront,front.csv,gait\nhand,side.csv,tapping\n"
    )
    side, front = kinegrade.assess(tmp_path / "new.csv", "gait", model=walks / "model", output=tmp_path)
    table = kinegrade.predict(tmp_path / "new.csv", walks / "model")
    assert side.grade.value == table.grade[0] == 2
    assert side.to_json()["grade"]["influences"]["step_length_legs"] > 0
    assert front.measures["cadence_steps_per_min"] and not front.grade
    assert (side.status, front.status) == ("ok", "refused")
    assert str(front.refusal) == table.reason[1] and "frontal view" in table.reason[1]
    assert "another exam" in table.reason[2]


def test_a_model_with_a_covariate_grades_through_predict_and_assess_says_so(walks, tmp_path):
    kinegrade.train(walks / "cohort.csv", exam="gait", predictors=["age"], folds=2, output=tmp_path / "m")
    assert kinegrade.predict(walks / "cohort.csv", tmp_path / "m").grade.tolist() == [0, 1, 2] * 4
    with pytest.raises(UsageError, match=r"reads age from a cohort table.*kinegrade predict"):
        kinegrade.assess(walks / "w0.csv", "gait", model=tmp_path / "m")
