import html
import math
import re
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from report.samples import EXAM, GRADE, figure, measured, refused

from kinegrade.core.dataset import Input
from kinegrade.core.errors import KinegradeError, Refusal
from kinegrade.core.findings import Bout, Check, Measure
from kinegrade.core.grade import Influence
from kinegrade.learn.model import Card
from kinegrade.report.index import write_index
from kinegrade.report.recording import write_report
from kinegrade.report.results import results_table

CARD = Card(
    "Pendulums", True, "Forty clocks.", {"Accuracy": "0.61"}, "A rule of thumb.", ("Not for sundials.",)
)


@pytest.fixture
def page(tmp_path):
    def write(*assessments, card=CARD, stills=()):
        write_report(assessments, EXAM, SimpleNamespace(card=card), tmp_path / "report.html", stills)
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    return write


def words(page):
    visible = re.sub(r"<(style|script)\b.*?</\1>|<[^>]*>", " ", page, flags=re.DOTALL)
    return " ".join(html.unescape(visible).split())


def test_the_grade_comes_first_and_the_rest_in_order(page):
    expected = [
        *("Grade 1 Experimental", "0 to 2", "Grade 1 55%", "Grade 4 <1%", "Unusually slow.", "pendulum-1"),
        *("A rule of thumb.", "Forty clocks.", "Not for sundials.", "Accuracy 0.61", "The string stretched."),
        *("Rate 1.0 Hz 0.8 to 1.2 [1] Swings in a second.", "Drift.", "Twelve pendulums, 1656."),
        *("full swing (6)", "--track NAME", "Swinging 1 0.0 6.0 Yes", "--start", "Frame rate 30 fps"),
        *(EXAM.limits, "research tool, not a medical device"),
    ]
    text = words(page(measured()))
    places = [text.index(phrase) for phrase in expected]
    assert places == sorted(places)
    assert text.count("medical device") == 1


def test_the_measures_that_moved_the_grade_are_named_with_their_direction(page):
    influences = (
        Influence(Input("rate_hz", "rate <b>", "Hz"), 1.04, 0.052, math.log(12)),
        Influence(Input("reach_m", "reach", "m"), -250.4, 2, -math.log(1.5)),
    )
    text = words(page(measured(grade=replace(GRADE, influences=influences))))
    assert "Rate <b> 1.04 Hz (median 0.052) worse \N{MULTIPLICATION SIGN}12.0" in text
    assert "Reach \N{MINUS SIGN}250 m (median 2.00) better \N{MULTIPLICATION SIGN}1.50" in text
    assert "moved the grade" not in words(page(measured()))


def test_the_card_says_whether_a_model_is_experimental(page):
    assert "Experimental" not in words(page(measured(), card=replace(CARD, experimental=False)))


def test_findings_without_a_grade_say_why(page):
    text = words(page(measured(grade=None, why_ungraded="No model ships.")))
    assert "not graded No model ships." in text and "Rate 1.0 Hz" in text
    assert CARD.population not in text


def test_two_hands_stand_side_by_side(page):
    right = measured(figure("2"), "right")
    right.findings.measures.update(rate_hz=2.0, reach_m=None)
    text = words(page(measured(side="left"), right))
    assert "Left hand Right hand" in text
    assert "Rate 1.0 2.0 Hz" in text and "Reach 0.26 \N{EN DASH} m" in text


def test_hands_of_unknown_side_go_by_their_tracks(page):
    assert "Measure Track a Track b Unit" in words(page(measured(figure("a")), measured(figure("b"))))


def test_a_measure_not_given_is_told_from_its_namesake(tmp_path):
    exam = replace(EXAM, measures=(*EXAM.measures, Measure("reach_legs", "Reach", "leg lengths", "")))
    write_report([measured()], exam, None, tmp_path / "report.html")
    assert "Drift; Reach in leg lengths." in words((tmp_path / "report.html").read_text(encoding="utf-8"))


def test_a_strip_longer_than_its_curve_still_names_the_bouts_it_shows(page):
    bouts = (Bout("tremor", "short", 3, 4),)
    short = measured(figure("short", seconds=2), "right", bouts=bouts)
    assert "tremor, not measured" in words(page(measured(side="left"), short))


def test_one_hand_may_be_refused(page):
    text = words(page(refused(side="left"), measured(side="right")))
    assert "Left hand Could not be measured" in text and "Right hand Grade 1" in text


def test_a_refusal_still_shows_what_was_tracked(page):
    text = words(page(refused(motions=(figure("7"),), bouts=(Bout("tremor", "7", 1, 2.5),))))
    for phrase in ("Nothing swings in visit.mp4.", "Give it a push.", "Track 7", "Tremor 7 1.0 2.5 No"):
        assert phrase in text
    assert "Grade" not in text and "Measures" not in text


def test_a_refusal_may_have_no_separate_remedy(page):
    assert "What to do" not in page(refused(refusal=Refusal("The table has no x.", "")))


def test_filming_advice_comes_only_where_something_fell_short(page):
    good = measured()
    poor = replace(good, findings=replace(good.findings, quality=(Check("Light", "dim", "Add a lamp."),)))
    assert [EXAM.filming[0] in page(each) for each in (good, poor, refused())] == [False, True, True]
    assert "Add a lamp." in page(poor)


def test_the_page_names_no_folder(page):
    assert "jane_doe" not in page(refused(recording="jane_doe/visit"))
    assert "<h1>2027/01</h1>" in page(refused(recording="2027/01"))  # a cohort's id, not a path


def test_video_frames_come_only_when_asked(page):
    assert "<img" not in page(measured())
    assert 'src="data:image/jpeg;base64,/9j/"' in page(measured(), stills=[(1.0, b"\xff\xd8\xff")])


def test_a_file_name_need_not_be_unicode(page):
    assert "caf?.mp4" in page(refused(recording="caf\udce9", source=Path("caf\udce9.mp4")))


def test_ten_minutes_of_two_people_at_240_fps_stay_small(page):
    walker, examiner = (figure(track, seconds=600, rate_hz=240) for track in "12")
    text = page(measured(walker, motions=(walker, examiner)))
    assert len(text.encode()) < 3_000_000
    assert "it plays 20 frames a second" in text


def test_an_unwritable_page_is_a_clear_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(KinegradeError, match="Cannot write"):
        write_index([], EXAM, tmp_path / "file/index.html")


def test_the_index_has_a_row_for_each_of_thousands(tmp_path):
    rows = [measured(motions=()), measured(grade=None), refused()] * 1000
    write_index(rows, EXAM, tmp_path / "index.html")
    text = words((tmp_path / "index.html").read_text(encoding="utf-8"))
    assert "2000 measured, 1000 refused." in text and "pendulum-1" in text
    assert text.count("visit track 1 Measured 1 0 to 2 with cautions 1.0 0.26") == 1000
    assert text.count("visit track 1 Measured Not graded 1.0 0.26") == 1000
    assert text.count("visit Refused Nothing swings in visit.mp4.") == 1000


def test_the_results_table_leaves_the_unknown_blank():
    table = results_table([measured(side="left"), measured(grade=None), refused()], EXAM)
    assert table.drop(columns="reason").to_csv(index=False).splitlines() == [
        "recording,exam,side,track,view,status,grade,grade_low,grade_high,p_0,p_1,p_2,p_3,p_4,model,cautions,"
        "rate_hz,reach_m,drift_m",
        "visit,swinging,left,1,,ok,1,0,2,0.2,0.55,0.2,0.046,0.004,pendulum-1,Unusually slow.,1.04,0.256,",
        "visit,swinging,,1,,ok,,,,,,,,,,,1.04,0.256,",
        "visit,swinging,,,,refused,,,,,,,,,,,,,",
    ]
    assert pd.isna(table.reason[0]) and table.reason[2] == str(refused().refusal)
    assert list(results_table([], EXAM)) == list(table)
