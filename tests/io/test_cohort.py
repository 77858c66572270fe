import pytest

from kinegrade.core.cohort import Recording
from kinegrade.core.errors import UsageError
from kinegrade.io.cohort import parse_time_s, read_cohort


def read(folder, text):
    (folder / "cohort.csv").write_text(text)
    return read_cohort(folder / "cohort.csv").recordings


def test_reads_recordings_as_people_type_them(tmp_path):
    recordings = read(
        tmp_path,
        "Recording;Subject;Path;Exam;Side;Start (s);End (s);Height (m);Track;Visit;Grade\n"
        "007;NA;videos\\a.mp4;Tapping;L;0:05,5;1:10;1,725 m;2,0;01;0\n"
        "7;;/data/b.mp4;;n/a;;;;;;\n",
    )
    columns = {"visit": "01", "grade": "0"}
    assert recordings == (
        Recording("007", tmp_path / "videos/a.mp4", "NA", "tapping", "left", 5.5, 70, 1.725, "2", columns),
        Recording("7", tmp_path / "/data/b.mp4", columns={"visit": "", "grade": ""}),
    )


def test_every_problem_is_reported_at_once_by_row(tmp_path):
    with pytest.raises(UsageError) as caught:
        read(
            tmp_path,
            "recording,path,side,start_s,end_s,height_m\na,a.mp4\n\na,b.mp4,top\nb,,,9,3\n,c.mp4,,soon,,172\n",
        )
    expected = [
        "row 4: recording 'a' is also in row 2",
        "row 4: side 'top' is not a side",
        "row 5: path is blank",
        "row 5: it ends at 3 s and starts at 9 s",
        "row 6: recording is blank",
        "row 6: start_s 'soon' is not a time",
        "row 6: height_m '172' is not between",
    ]
    for line, start in zip(str(caught.value).splitlines()[1:], expected, strict=True):
        assert line.strip().startswith(start)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("recording,path\n", "lists no recordings"),
        ("recording,subject\na,b\n", "lacks path"),
        ("recording,path\n" + "a,b\n" * 60, "and 9 more$"),
    ],
    ids=["no rows", "no path", "many problems"],
)
def test_unusable_tables(text, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("0", 0),
        (" 12,5 s", 12.5),
        (".5", 0.5),
        ("1E+02", 100),
        ("1:30.5", 90.5),
        ("75:00", 4500),
        ("1:02:03", 3723),
    ],
)
def test_times(text, seconds):
    assert parse_time_s(text) == seconds


@pytest.mark.parametrize(
    "text", ["", "-1", "nan", "inf", "1e999", "1:75", "1:5", "1:75:00", "1,250", "2 min"]
)
def test_what_is_not_plainly_a_time_is_an_error(text):
    with pytest.raises(UsageError, match=f"'{text}'"):
        parse_time_s(text)


def test_a_real_cohort(data):
    recordings = read_cohort(data / "gait/side_view/cohort.csv").recordings
    assert (len(recordings), len({each.subject for each in recordings})) == (90, 46)
    assert all(each.path.is_file() for each in recordings)
