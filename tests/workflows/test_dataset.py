import shutil

import numpy as np
import pytest
from evaluation import cohorts

from kinegrade import UsageError, train
from kinegrade.io.grades import Coding
from kinegrade.workflows.dataset import load_dataset
from kinegrade.workflows.demo import TAPPING_KEYPOINTS


def load(folder, cohort, **options):
    """Options whose text has several lines are written as tables."""
    for name, text in {"cohort": cohort, **options}.items():
        if "\n" in str(text):
            options[name] = folder / f"{name}.csv"
            options[name].write_text(text)
    return load_dataset(**{"scale": "updrs", **options})


def test_tables_are_joined_by_id_and_a_blank_is_not_grade_0(tmp_path):
    dataset = load(
        tmp_path,
        "recording,subject,grade,age,sex\n01,a,2.0,70,Male\n1,a,IV,,female\n3,b,,60,male\n4,c,0,50,\n5,c,7,1,male\n",
        features="recording,speed,grade\n1,0.5,4\n01,1.5,2\n9,1,1\n9,1,1\n3,1,1\n4,,0\n5,1,1\n",
        merge="4=3",
        missing="7,8",
        predictors=["Age", "sex"],
    )
    assert [each.name for each in dataset.inputs] == ["speed", "age", "sex=female", "sex=male"]
    np.testing.assert_equal(dataset.values, [[1.5, 70, 0, 1], [0.5, np.nan, 1, 0]])
    assert dataset.grades.tolist() == [2, 3]
    assert dataset.scale.grades == (0, 1, 2, 3)
    assert [(each.recording, each.grade) for each in dataset.refused] == [("4", 0)]
    assert "2 recordings have no grade" in " ".join(dataset.notes)


def test_raters_fill_in_what_the_cohort_leaves_blank(tmp_path):
    tables = {
        "cohort": "recording,subject,grade\na,1,0\nb,2,\n",
        "features": "recording,x\na,1\nb,2\n",
        "ratings": "recording,rater,grade\na,p,3\nb,p,1\nb,q,2\nb,r,2\n",
    }
    dataset = load(tmp_path, **tables)
    assert dataset.grades.tolist() == [0, 2]
    assert dataset.raters == ("p", "q", "r")
    np.testing.assert_equal(dataset.ratings, [[3, np.nan, np.nan], [1, 2, 2]])
    assert load(tmp_path, **tables, consensus="median").grades.tolist() == [3, 2]


def test_one_of_several_items_must_be_chosen(tmp_path):
    tables = {
        "cohort": "recording,subject\na,1\n",
        "features": "recording,x\na,1\n",
        "ratings": "recording,rater,item,grade\na,p,left,3\na,p,right,1\n",
    }
    with pytest.raises(UsageError, match="Choose one with --item"):
        load(tmp_path, **tables)
    assert load(tmp_path, **tables, item="Right").grades.tolist() == [1]


def test_every_problem_is_reported_at_once_by_row(tmp_path):
    with pytest.raises(UsageError) as error:
        load(
            tmp_path,
            "recording,subject,path,grade\na,p1,gone.mp4,1\na,P1,cohort.csv,5\nb,,cohort.csv,1\n",
            exam="gait",
            ratings="recording,rater,grade\na,p,1\nzz,p,1\n",
        )
    for problem in (
        "row 2: there is no file",
        "row 3: recording 'a' is also in row 2",
        "row 3: subject 'P1' differs from 'p1'",
        "row 3: grade '5' is not on the scale",
        "row 4: subject is blank",
        "row 3: recording 'zz' is not in the cohort",
    ):
        assert problem in str(error.value)


def test_a_cohort_may_be_part_of_its_ratings_but_a_slip_is_an_error(tmp_path, caplog):
    part = {"cohort": "recording,subject\na,1\nb,2\n", "features": "recording,x\na,1\nb,2\n"}
    ratings = "recording,rater,grade\na,p,1\na,q,1\nb,p,2\nb,q,2\nc,p,0\nc,r,0\n"
    dataset = load(tmp_path, **part, ratings=ratings)
    assert (dataset.grades.tolist(), dataset.raters) == ([1, 2], ("p", "q"))
    assert "does not list them: 'c'" in caplog.text
    for slip in (ratings.replace("b,q", "bb,q"), ratings.replace("b,", "bb,")):
        with pytest.raises(UsageError, match="'bb' is not in the cohort"):
            load(tmp_path, **part, ratings=slip)


def test_text_among_features_is_reported_at_once_unless_its_row_is_ignored(tmp_path):
    cohort = "recording,subject,grade\na,1,0\nb,2,1\n"
    dataset = load(tmp_path, cohort, features="recording,x,grade\na,1,I\nb,2,II\nc,failed,II\n")
    assert dataset.values.tolist() == [[1], [2]]
    with pytest.raises(UsageError) as error:
        load(tmp_path, cohort, features="recording,date,x\na,2024-01-02,1\nb,2024-01-03,failed\n")
    assert "the column 'date' holds no numbers. Delete it" in str(error.value)
    assert "row 3: x 'failed' is not a number" in str(error.value)


def test_a_cohort_given_as_its_own_features_does_not_leak_the_grade(tmp_path):
    cohort = "recording,subject,grade\na,1,0\nb,2,1\n"
    with pytest.raises(UsageError, match="has no predictors"):
        load(tmp_path, cohort, features=cohort)


@pytest.mark.parametrize("name", ["record_id", "recording"])
def test_one_column_may_be_both_recording_and_subject(tmp_path, name):
    columns = {"subject": name} | ({"recording": name} if name != "recording" else {})
    dataset = load(
        tmp_path,
        f"{name},age\n01,70\n02,60\n",
        features=f"{name},grade\n02,4\n01,3\n",
        ratings=f"{name},Ann,Bob\n01,1,1\n02,2,2\n",
        columns=columns,
    )
    assert dataset.cohort[["recording", "subject"]].to_numpy().tolist() == [["01", "01"], ["02", "02"]]
    assert (dataset.values.tolist(), dataset.grades.tolist()) == ([[3], [4]], [1, 2])


def test_a_mistyped_column_is_not_replaced_by_the_one_with_our_name(tmp_path):
    cohort, features = "recording,subject,patient,grade\na,1,p,0\n", "recording,x,score\na,1,0\n"
    with pytest.raises(UsageError, match="No table has a column 'patinet'"):
        load(tmp_path, cohort, features=features, columns={"subject": "patinet"})
    assert load(tmp_path, cohort, features=features, columns={"grade": "Score"}).values.tolist() == [[1]]


@pytest.mark.parametrize("spellings", [("P 01", "P01"), ("7", "7.0"), ("Zo\u00eb", "Zoe\u0308")])
def test_one_person_spelt_two_ways_cannot_be_split(tmp_path, spellings):
    cohort = "recording,subject,grade\na,{},0\nb,{},1\n".format(*spellings)
    with pytest.raises(UsageError, match="Spell one person one way"):
        load(tmp_path, cohort, features="recording,x\na,1\nb,2\n")


def test_a_model_of_a_simulated_cohort_says_so(tmp_path):
    study = cohorts.tables(subjects=12)
    study["cohort"]["simulated"] = "yes"
    model = train(**cohorts.written(tmp_path, study), method="ordinal-logistic", folds=2)
    assert model.name.startswith("simulated-")
    assert "nothing about patients" in model.card.limits[0]


def test_an_exam_is_measured_and_refusals_keep_their_grade(tmp_path):
    shutil.copy(TAPPING_KEYPOINTS, tmp_path / "tap.csv.gz")
    (tmp_path / "empty.mp4").touch()
    dataset = load(
        tmp_path, "recording,subject,path,grade\nb,2,empty.mp4,4\na,1,tap.csv.gz,2\n", exam="tapping"
    )
    measures = dict(zip((each.name for each in dataset.inputs), dataset.values[0], strict=True))
    assert measures["tap_rate_hz"] == pytest.approx(17 / 9.13, abs=0.15)
    assert not {"tap_count", "duration_s"} & set(measures)  # they tell how long the video was
    assert dataset.cohort[["recording", "source"]].to_numpy().tolist() == [["a", "video"]]
    assert [(each.recording, each.grade) for each in dataset.refused] == [("b", 4)]


@pytest.mark.parametrize(
    ("scale", "typed", "grade"),
    [
        *(("house-brackmann", typed, 2) for typed in ("2", "2.0", "2,0", "II", " ii ", "02")),
        ("none,Mild,severe", "MILD", 1),
        ([-1, 0, 1], "-1", -1),
        ("updrs", "N/A", None),
    ],
)
def test_grades_as_typed(scale, typed, grade):
    assert Coding.of(scale).parse(typed) == grade


def test_merging_gives_the_facial_palsy_papers_classes():
    coding = Coding.of("house-brackmann", ["4=3", "V=VI"])
    assert coding.scale.labels == ("I", "II", "III", "VI")
    assert [coding.parse(str(grade)) for grade in range(1, 7)] == [1, 2, 3, 3, 6, 6]


@pytest.mark.parametrize(
    ("scale", "merge"),
    [
        ("updr", ""),
        ("2,1,0", ""),
        ("0,1,1", ""),
        ("0,a", ""),
        ("updrs", "4=0"),
        ("updrs", "4"),
        ("0,1", "1=0"),
    ],
)
def test_a_wrong_scale_or_merge_is_an_error(scale, merge):
    with pytest.raises(UsageError, match=r"scale|Merge"):
        Coding.of(scale, merge)
