import json

import numpy as np
import pandas as pd
import pytest
from conftest import HOSTILE
from scipy import stats
from typer.testing import CliRunner

import kinegrade
from kinegrade.cli.app import app
from kinegrade.core.errors import UsageError

HANDS = """\
recording,subject,exam,side,medication,status,reason,tap_rate_hz,age
a1,A,tapping,left,off,ok,,1.0,60
a2,A,tapping,left,off,ok,,1.2,60
a1,A,tapping,right,OFF,ok,,3.0,60
a3,A,tapping,left,On,ok,,2.1,60
a3,A,Tapping,R,on,ok,,3.2,60
b1,B,tapping,left,off,ok,,2.0,70
b1,B,tapping,right,off,ok,,9.0,70
b2,B,tapping,left,ON,ok,,2.3,70
b2,B,tapping,right,ON,refused,The hand is lost.,,70
c1,C,tapping,right,off,ok,,1.0,65
c2,C,tapping,right,on,ok,,1.9,65
d1,D,tapping,left,off,ok,,2.0,50
d2,D,tapping,right,on,ok,,4.0,50
e1,E,tapping,left,on,ok,,2.0,55
f1,F,tapping,left,n/a,ok,,2.0,55
"""


@pytest.fixture
def compare(tmp_path):
    def run(table, by="medication", **options):
        (tmp_path / "results.csv").write_text(table if isinstance(table, str) else table.to_csv(index=False))
        return kinegrade.compare(tmp_path, by, **options)

    return run


def visits(labels, **columns):
    """Two subjects whose grade is the visit's place in `labels`, listed last first."""
    rows = pd.DataFrame({"visit": labels, "grade": range(len(labels)), **columns})
    return pd.concat([rows.assign(subject=name) for name in "AB"])[::-1]


def off_and_on(count=12, **effects):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"subject": np.arange(count).repeat(2), "medication": ["off", "on"] * count})
    on = table["medication"] == "on"
    return table.assign(
        **{name: 2 + size * on + random.normal(0, 0.1, 2 * count) for name, size in effects.items()}
    )


def test_hands_are_paired_apart_and_each_subject_counts_once(compare):
    found = compare(HANDS)
    (change,) = found.changes
    assert change.subjects["change"].to_dict() == pytest.approx({"A": (1.0 + 0.2) / 2, "B": 0.3, "C": 0.9})
    reference = stats.ttest_1samp([0.6, 0.3, 0.9], 0)
    assert [*change.estimate, change.p] == pytest.approx(
        [0.6, *reference.confidence_interval(), reference.pvalue]
    )
    assert change.error == pytest.approx((0.2 / np.sqrt(2), 1))
    assert change.to_json()["beyond_error"] == ["A", "C"]
    assert {(each.what, each.name) for each in found.omissions} == {
        ("refused", "b2 (right)"),
        ("left out", "b1 (right)"),
        ("left out", "f1 (left)"),
        *(("unpaired", subject) for subject in "DEF"),
    }


def test_a_spreadsheets_copy_gives_the_same(compare):
    saved = "\ufeffTrial 7\n\n" + HANDS.replace(",", ";").replace(".", ",").replace(
        "medication", "Drug State"
    )
    found = compare(saved.replace("\n", "\r\n"), columns={"medication": "drug state"})
    assert found.changes[0].to_json() == compare(HANDS).changes[0].to_json()


def test_only_a_known_direction_improves(compare):
    table = off_and_on(speed_m_per_s=1, turn_time_s=1, cadence_steps_per_min=1, step_length_m=0, own=-1)
    found = compare(table, measures=list(table)[2:])
    verdicts = ["improved", "worsened", "rose", "no clear change", "fell"]
    assert [change.verdict for change in found.changes] == verdicts
    assert min(each.p_holm for each in found.changes) == pytest.approx(
        5 * min(each.p for each in found.changes)
    )
    assert compare(table, baseline="ON").changes[0].measure.name != "own"


@pytest.mark.parametrize("column", ["view", "visit", "exam"])
def test_unlike_recordings_are_never_paired(compare, column):
    table = off_and_on(speed_m_per_s=1).assign(**{column: ["gait", "other"] * 12})
    with pytest.raises(UsageError, match="No subject has a pair"):
        compare(table)
    if column != "exam":
        assert compare(table, ignore=[column]).subject_count == 12


def test_visits_pair_within_a_medication_state(compare):
    rows = "A,1,off,3\nA,1,on,1\nA,2,on,2\nB,1,off,2\nB,2,off,2\nB,2,on,0\n"
    (change,) = compare("subject,visit,medication,grade\n" + rows, "visit").changes
    assert change.subjects["change"].to_dict() == {"A": 1, "B": 0}


def test_models_are_kept_apart_and_are_not_repeats(compare):
    table = off_and_on(3, speed_m_per_s=1).assign(recording=range(6))
    found = compare(pd.concat([table.assign(model="x", grade=[2, 1] * 3), table.assign(model="y", grade=4)]))
    grades = {each.model: each.estimate.value for each in found.changes if each.measure.name == "grade"}
    assert grades == {"x": -1, "y": 0}
    assert not any(each.error for each in found.changes)
    crossed = compare(table.assign(model=["x", "y"] * 3, grade=[2, 1] * 3))
    assert [each.measure.name for each in crossed.changes] == ["speed_m_per_s"]
    assert "several models" in crossed.notes[0]


def test_other_days_and_unnamed_hands_are_not_repeats(compare):
    table = "recording,subject,medication,date,track,tap_rate_hz\n"
    table += "a,A,off,2026-01-01,1,1\nb,A,off,2026-02-01,1,2\nc,A,on,2026-03-01,1,3\n"
    found = compare(table + "d,A,on,2026-03-01,1,8\nd,A,on,2026-03-01,2,9\n")
    assert (found.changes[0].estimate.value, found.changes[0].error) == (1.5, None)
    assert [each.name for each in found.omitted("left out")] == ["d", "d"]


@pytest.mark.parametrize(
    "labels",
    [
        ["V1", "v2", "V10"],
        ["-7", "0", "1.5", "10"],
        ["pre", "post"],
        ["Baseline", "6 months", "12 months"],
        ["A", "B"],
    ],
)
def test_visits_fall_in_their_natural_order(compare, labels):
    found = compare(visits(labels), "visit")
    assert found.levels == labels
    assert [change.estimate.value for change in found.changes] == list(range(1, len(labels)))


@pytest.mark.parametrize("column", ["date", "visit"])
@pytest.mark.parametrize(
    "dates", [["2025-12-01", "2026-01-02"], ["25/12/2025", "01/02/2026"], ["2/13/26", "11/1/26"]]
)
def test_clear_dates_number_the_visits(compare, dates, column):
    (change,) = compare(visits(dates).rename(columns={"visit": column}), "visit").changes
    assert (change.baseline, change.level, change.estimate.value) == ("1", "2", 1)


def test_an_unclear_order_is_never_guessed(compare):
    with pytest.raises(UsageError, match="day or its month first"):
        compare(visits(["01/02/2026", "02/01/2026"]), "visit")
    for table, by in [
        (visits(["week 2", "month 1"]), "visit"),
        (HANDS.lower().replace("off", "low"), "medication"),
    ]:
        with pytest.raises(UsageError, match="--baseline"):
            compare(table, by)
    for months in (["03/2025", "01/2026"], ["03.2025", "01.2026"]):
        with pytest.raises(UsageError, match="--baseline"):
            compare(visits(months), "visit")
    dated = visits(["week 2", "month 1"], date=["2026-01-14", "2026-01-31"])
    assert compare(dated, "visit").levels == ["week 2", "month 1"]
    assert compare(visits([1, 2, 3]), "visit", baseline=2).changes[0].estimate.value == -1


def test_predictions_take_their_subjects_from_a_cohort(compare, tmp_path):
    (tmp_path / "cohort.csv").write_text("recording,subject,medication,grade\n01,A,off,III\n02,A,on,2.0\n")
    predictions = "recording,grade,p_0,p_1,p_2\n02,0,0.6,0.3,0.1\n01,2,0,0.25,0.75\n"
    found = compare(predictions, cohort=tmp_path / "cohort.csv")
    changes = {each.measure.name: each.estimate.value for each in found.changes}
    assert changes == pytest.approx({"grade": -2, "expected_grade": 0.5 - 1.75, "cohort_grade": -1})
    assert {each.verdict for each in found.changes} == {"too few subjects"}
    with pytest.raises(UsageError, match="--cohort"):
        compare(predictions)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (HANDS, {"by": "site"}, "Choose medication or visit"),
        (HANDS, {"by": "visit"}, "at least two values of visit"),
        (HANDS, {"baseline": "half"}, "no medication 'half'"),
        (HANDS, {"measures": ["speed"]}, "no column of numbers named 'speed'"),
        (HANDS, {"ignore": ["subject"]}, "--ignore takes"),
        (HANDS.replace("9.0", "fast"), {}, "row 8: tap_rate_hz 'fast'"),
        (HANDS.replace("tap_rate_hz", "rate"), {}, "--measure"),
        (HANDS.replace(",ok,", ",refused,"), {}, "No subject has a pair"),
        ("subject,medication,grade\nA,off,9\n", {}, "row 2: grade '9' is not on the scale"),
        ("subject,medication,grade\n", {}, "has no rows"),
    ],
)
def test_a_wrong_call_or_table_is_named(compare, table, options, message):
    with pytest.raises(UsageError, match=message):
        compare(table, **options)


def test_the_command_prints_json_and_writes_the_tables(tmp_path):
    (tmp_path / "in.csv").write_text(HANDS.replace(",C,", ",=C,"))
    call = ["compare", str(tmp_path / "in.csv"), "--by", "medication", "-o", str(tmp_path)]
    printed = CliRunner().invoke(app, [*call, "--json"])
    line = json.loads(printed.stdout)
    assert (line["measure"], line["n"], line["pairs"]) == ("tap_rate_hz", 3, 4)
    assert "Subjects lacking a pair (3): D, E, F" in printed.stderr
    assert "+0.60 (-0.15 to +1.35)" in CliRunner().invoke(app, call).stdout
    pairs = pd.read_csv(tmp_path / "changes.csv")[["subject", "side", "change", "beyond_error"]]
    expected = [["'=C", "right", 0.9, 1], ["A", "left", 1, 1], ["A", "right", 0.2, 0], ["B", "left", 0.3, 0]]
    assert pairs.to_numpy().tolist() == expected
    assert pd.read_csv(tmp_path / "summary.csv")["change_low"][0] == pytest.approx(line["change"]["low"])
    with pytest.raises(UsageError, match="replace an input"):
        kinegrade.compare(tmp_path / "changes.csv", "medication", output=tmp_path)


def test_the_page_fits_a_phone_and_names_stay_text(compare, visit, tmp_path):
    table = off_and_on(speed_m_per_s=1).astype({"subject": str}).replace({"0": HOSTILE, "on": HOSTILE})
    extra = pd.DataFrame({"subject": ["1", "<b>"], "medication": "off", "speed_m_per_s": 2})
    extra = extra.assign(status=["ok", "refused"], reason=["", "Cannot read /home/Ann Lee/walk.mp4."])
    found = compare(pd.concat([table, extra]).assign(simulated="TRUE"), output=tmp_path)
    page = visit(found.report, viewport={"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("img, b").count() == 0
    assert page.locator(".axes .pen-0").count() == 12
    assert page.locator(".changes .extra:visible").count() == 0  # so the page's own style sheet is allowed
    text = page.locator("main").text_content()
    assert "Ann Lee" not in text
    assert all(part in text for part in ("Improved: Speed", "simulated", "12 of 12 improved", HOSTILE, "<b>"))
