import openpyxl
import pytest

from kinegrade.core.errors import UsageError
from kinegrade.io.grades import Coding
from kinegrade.io.ratings import read_ratings
from kinegrade.raters.consensus import consensus

SAME = [("007", "Ann", 1), ("007", "Dr. B", 2), ("NA", "Ann", 0)]


@pytest.fixture
def read(tmp_path):
    def read(text, missing=(), **options):
        path = tmp_path / "ratings.csv"
        path.write_bytes(text.encode())
        return read_ratings(path, Coding.of("updrs", missing=missing), **options)

    return read


def rows(ratings, columns=("recording", "rater", "grade")):
    return list(ratings.table[list(columns)].itertuples(index=False, name=None))


@pytest.mark.parametrize(
    "text",
    [
        "recording,rater,grade\n007,Ann,1\n007,Dr. B,2\nNA,Ann,0\nNA,Dr. B,\n",
        "\ufeffStudy;;\r\n\r\nGrade;Recording;Rater\r\n1,0;007;Ann\r\nII; 007 ;Dr. B\r\n;;\r\n0;NA;Ann\r\n",
        "recording,rater,score,date,remark\n007,Ann,1,2024-01-02,ok\n007,Dr. B,2,,\nNA,Ann,0,,dark\n",
        "recording,Ann,Dr. B\n007,1,2\nNA,0,N/A\n",
        "Title\nrecording\tsex\tAnn\tDr. B\tMean\tNotes\tfilmed\n"
        "007\t1\t1\t2\t1.5\t2\t3 May\nNA\t0\t0\t\t0\t\t\n",
        "study_id,redcap_event_name,Ann,Dr. B,form_complete\n007,arm_1,1,2,2\n007,arm_2,,,0\nNA,arm_1,0,,1\n",
        "record_id,redcap_repeat_instrument,redcap_repeat_instance,age,aid___1,rater,score,form_complete\n"
        "007,,,61,1,,,\n007,form,1,,0,Ann,1,2\n007,form,2,,0,Dr. B,2,2\nNA,form,1,,0,Ann,0,2\n",
    ],
    ids=["long", "spreadsheet", "one item", "wide", "stray columns", "redcap wide", "redcap repeats"],
)
def test_every_layout_gives_the_same_ratings(read, text):
    ratings = read(text)
    assert rows(ratings) == SAME
    assert set(rows(ratings, ["item", "condition"])) == {("grade", "")}


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Recording", "Ann", "Dr. B"], ["007", 1, 2.0], ["NA", 0, None]]:
        book.active.append(row)
    book.save(tmp_path / "ratings.xlsx")
    assert rows(read_ratings(tmp_path / "ratings.xlsx", Coding.of("updrs"))) == SAME


def test_the_users_own_names(read):
    text = "Video ID,Who,Points\n007,Ann,1\n007,Dr. B,2\nNA,Ann,0\n"
    assert rows(read(text, columns={"recording": "video id", "rater": "Who", "grade": "Points"})) == SAME
    with pytest.raises(UsageError, match="no column 'Whom'"):
        read(text, columns={"recording": "video id", "rater": "Whom"})


def test_a_column_an_item_keeps_unscored_items_and_recordings(read):
    ratings = read("recording,rater,Q1,Q2,Q3,total\na,x,1,8,,1\na,y,3,7,,3\nb,x,,8,,0\n", missing="7,8")
    assert ratings.table.index.tolist() == [2, 3]
    table = consensus(ratings).fillna(-1)
    assert table.to_dict("list") == {"recording": ["a", "b"], "Q1": [2, -1], "Q2": [-1, -1], "Q3": [-1, -1]}


def test_a_column_a_rater_with_items_and_conditions(read):
    ratings = read("recording,item,condition,x,y\na,3.4,on,1,\na,3.4,off,,2\n")
    assert rows(ratings, ["rater", "item", "condition"]) == [("x", "3.4", "on"), ("y", "3.4", "off")]


def test_grades_chooses_columns_and_the_rest_are_named(read, caplog):
    caplog.set_level("INFO")
    ratings = read("recording,hy,rater1,rater2,Group\na,2,1,2,3\n", grades=["Rater*", "group"])
    assert ratings.table["rater"].tolist() == ["rater1", "rater2", "Group"]
    assert "not read as grades: 'hy'" in caplog.text


def test_a_bare_grid_is_named_by_its_rows(read):
    assert rows(read("A,B\n1,2\n1,NA\n")) == [("row 2", "A", 1), ("row 2", "B", 2), ("row 3", "A", 1)]


def test_raters_that_differ_only_in_case_draw_a_warning(read, caplog):
    read("recording,rater,grade\na,Ann,1\nb,ann,1\n")
    assert "different raters: 'Ann', 'ann'" in caplog.text


def test_all_problems_are_reported_at_once_by_row(read):
    with pytest.raises(UsageError) as caught:
        read("recording,rater,grade,condition\na,x,5,on\n\n,x,1,on\nb,,1,on\nc,x,2.5,on\nd,x,5,on\ne,x,1,\n")
    starts = [
        "row 2, row 7: grade '5'",
        "row 4: recording",
        "row 5: rater",
        "row 6: grade '2.5'",
        "row 8: condition",
    ]
    for line, start in zip(str(caught.value).split("\n  ")[1:], starts, strict=True):
        assert line.startswith(start)


def test_a_flood_of_problems_stays_short(read):
    with pytest.raises(UsageError, match="and 2,950 more") as caught:
        read("recording,rater,grade\n" + "".join(f"r{n},x,{n + 5}\n" for n in range(3000)))
    assert len(str(caught.value)) < 10_000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("recording,rater,grade\n", "holds no ratings"),
        ("recording,rater,grade\na,x,\n", "holds no grades"),
        ("video,rater,grade\na,x,1\n", "--column recording=NAME"),
        ("video,x,y\n1,1,1\n2,1,2\n", "--column recording=NAME"),
        ("recording,who,grade\na,x,1\n", "--column rater=NAME"),
        ("recording,rater,score\na,x,mild\n", "none on the scale"),
        ("recording,q1,q2\na,1,2\n", "may not be raters: 'q1', 'q2'"),
        ("recording,reviewer,speech,gait\na,x,1,2\n", "--column rater=reviewer"),
        ("recording,who,speech,gait\na,x,1,2\na,y,1,2\n", "row 3: the recording is also in an earlier row"),
        ("recording,rater1,rater2,rater3\na,1,2,7\n", "row 2: rater3 '7' is not on the scale"),
        ("recording,rater,item,left,right\na,x,q,1,2\n", "--column grade=NAME"),
        ("recording,rater,item,grade\na,x,Recording,1\n", "an item cannot be 'Recording'"),
        ("recording,rater,side,grade\na,x,left,1\na,x,right,2\n", "row 3: side differs"),
        ("id,redcap_event_name,rater,q\n1,a,x,1\n1,b,x,2\n", "--column condition=redcap_event_name"),
        ("record_id,name,smoker,children\n1,Al,1,2\n", "may not be raters: 'smoker', 'children'"),
        ("recording,Ann,Bob,Cy\na,1,2,1.5\n", "row 2: Cy '1.5' is not on the scale"),
        ("recording,stage,rater1,rater2\na,1,2,2\n", "may not be raters: 'stage'"),
    ],
)
def test_what_is_unclear_names_its_cause(read, text, cause):
    with pytest.raises(UsageError, match=cause):
        read(text)


def test_real_forms_of_thirty_questions(data):
    path = data / "ratings/autism/answers.csv"
    with pytest.raises(UsageError, match="118 more: question10 '4' is not on the scale"):
        read_ratings(path, Coding.of("0,1,2,3", missing="7,8"))
    table = consensus(read_ratings(path, Coding.of("0,1,2,3,4", missing="7,8")))
    assert list(table) == ["recording", *(f"question{n}" for n in range(1, 31))]
    assert len(table) == 164


def test_real_redcap_exports_without_raters_are_not_taken_for_ratings(data):
    paths = list(data.glob("formats/redcap/*/data.csv"))
    assert paths
    for path in paths:
        with pytest.raises(UsageError, match=r"no (rater|grade) column"):
            read_ratings(path, Coding.of("updrs"))
