"""`assess` as users call it, on the real tapping keypoints that ship with the demo."""

import csv
import json
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pandas as pd
import pytest
from video.films import film, noise, silence
from workflows.command import run

import kinegrade
from kinegrade import UsageError
from kinegrade.io.keypoints import read_keypoints
from kinegrade.workflows import assessor, track
from kinegrade.workflows.demo import TAPPING_KEYPOINTS


def sample(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(TAPPING_KEYPOINTS, path)


def test_the_json_line_has_the_fixed_keys(tmp_path):
    done = run(
        "assess", sample(tmp_path / "p 1.é.csv.gz"), "--exam", "Tapping", "-o", tmp_path / "out", "--json"
    )
    (line,) = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 0
    assert [line[key] for key in ("recording", "exam", "side", "status", "reason")] == [
        *("p 1.é", "tapping", "right", "ok", None)
    ]
    assert line["measures"]["tap_count"] == sum(event["kind"] == "opening" for event in line["events"])
    grade = line["grade"]
    assert grade["range"][0] <= grade["value"] <= grade["range"][1]
    assert list(grade["probabilities"]) == ["0", "1", "2", "3", "4"]
    assert sum(grade["probabilities"].values()) == pytest.approx(1)
    assert grade["model"] in next((tmp_path / "out").glob("*.html")).read_text()


def test_bad_files_are_refused_by_name_and_the_rest_is_done(tmp_path):
    sample(tmp_path / "in/good.csv.gz")
    (tmp_path / "in/empty.mp4").touch()
    (tmp_path / "in/text.MOV").write_text("not a film")
    (tmp_path / "in/broken.csv").write_text("time_s,point,x,y\n0,wrist,one,2\n")
    (tmp_path / "in/._good.mp4").write_text("what macOS leaves beside a file")
    silence(tmp_path / "in/sound.mp4")
    film(tmp_path / "in/nobody.mp4", noise(10) // 20)
    out = tmp_path / "in/out"
    for _ in range(2):  # the second run finds the first one's outputs among its inputs
        done = run("assess", tmp_path / "in", "--exam", "tapping", "-o", out)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert "1 measured, 5 refused" in done.stdout
    reasons = {row["recording"]: row["reason"] for row in csv.DictReader((out / "results.csv").open())}
    causes = {
        "empty": "is empty",
        "text": "not a video",
        "broken": "row 2",
        "sound": "audio",
        "nobody": "No hand",
    }
    assert reasons.pop("good") == ""
    assert {
        name: causes[name] in reason and name in reason for name, reason in reasons.items()
    } == dict.fromkeys(causes, True)
    assert (out / "index.html").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--exam", "dance"], "no exam 'dance'"),
        (["--exam", "tapping", "--start", "5", "--end", "0:02"], "Put --end after --start"),
        (["--exam", "tapping", "--start", "soon"], "not a time"),
        (["--exam", "tapping", "--side", "up"], "not a side"),
        (["--exam", "gait", "--height", "172"], "Give metres"),
        (["--exam", "tapping", "--skeleton", "fish"], "no skeleton"),
        (["--exam", "tapping", "missing.mp4"], "no file or folder missing.mp4"),
    ],
)
def test_a_wrong_call_exits_with_2_and_writes_nothing(tmp_path, options, message):
    done = run("assess", TAPPING_KEYPOINTS, "-o", tmp_path / "out", *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert not (tmp_path / "out").exists()


def test_repeated_names_get_their_folder_and_reports_of_their_own(tmp_path):
    for name in ("a/tap.csv.gz", "b/tap.csv.gz", "b/TAP.csv.gz", "Index.csv.gz", "a_tap.csv.gz"):
        sample(tmp_path / "in" / name)
    assessments = kinegrade.assess(tmp_path / "in", "tapping", output=tmp_path / "out")
    assert {each.recording for each in assessments} == {"a/tap", "b/tap", "TAP", "Index", "a_tap"}
    assert len({path.name.lower() for path in (tmp_path / "out").glob("*.html")}) == 6


def test_a_cohort_gives_spans_and_carries_its_columns(tmp_path):
    sample(tmp_path / "tap.csv.gz")
    (tmp_path / "cohort.csv").write_text(
        "id;subject;path;exam;start_s;end_s;grade;visit\n"
        "early;007;tap.csv.gz;tapping;;0:05;2;=1+1\n"
        "late;007;tap.csv.gz;;5;;3;b\n"
        "lost;008;gone.mp4;tapping;;;;\n"
        "walk;008;walk.mp4;gait;;;;\n"
    )
    early, late, lost = kinegrade.assess(
        tmp_path / "cohort.csv", "tapping", output=tmp_path, columns={"recording": "id"}
    )
    assert (
        max(event.time_s for event in early.findings.events) < 5 < min(e.time_s for e in late.findings.events)
    )
    assert "gone.mp4 cannot be read" in str(lost.refusal)
    first = next(csv.DictReader((tmp_path / "results.csv").open()))
    assert (first["subject"], first["cohort_grade"], first["visit"]) == ("007", "2", "'=1+1")


def test_an_output_never_replaces_an_input(tmp_path):
    sample(tmp_path / "tap.csv.gz")
    (tmp_path / "results.csv").write_text("recording,path\na,tap.csv.gz\n")
    with pytest.raises(UsageError, match="would replace an input"):
        kinegrade.assess(tmp_path / "results.csv", "tapping", output=tmp_path)
    with pytest.raises(UsageError, match="would replace an input"):
        kinegrade.track(tmp_path / "results.csv", "hand", output=tmp_path / "results.csv")


def test_a_track_or_span_that_is_not_there_is_refused():
    (no_track,) = kinegrade.assess(TAPPING_KEYPOINTS, "tapping", track="7")
    (no_span,) = kinegrade.assess(TAPPING_KEYPOINTS, "tapping", start_s=60)
    assert "Choose --track from 1" in str(no_track.refusal)
    assert "in that span" in str(no_span.refusal)


def test_an_unforeseen_failure_costs_one_file(tmp_path, monkeypatch):
    def fail_on_a(motions, recording):
        return motions if recording.name == "b" else 1 / 0

    monkeypatch.setattr(assessor, "_chosen", fail_on_a)
    a, b = kinegrade.assess([sample(tmp_path / "a.csv.gz"), sample(tmp_path / "b.csv.gz")], "tapping")
    assert "ZeroDivisionError" in str(a.refusal)
    assert b.grade


def test_other_processes_give_the_same_results(tmp_path):
    (tmp_path / "b.mp4").touch()
    inputs = [sample(tmp_path / "a.csv.gz"), tmp_path / "b.mp4"]
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        elsewhere = kinegrade.assess(inputs, "tapping", executor=pool)
    assert [each.to_json() for each in elsewhere] == [
        each.to_json() for each in kinegrade.assess(inputs, "tapping")
    ]


def test_help_loads_no_heavy_library():
    code = "import sys, kinegrade.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "pandas", "av"} & set(loaded.split())


def test_a_table_whose_clock_starts_below_zero_is_measured_whole(tmp_path):
    table = pd.read_csv(TAPPING_KEYPOINTS)
    table.assign(time_s=table.time_s - 5).to_csv(tmp_path / "early.csv", index=False)
    early, usual = kinegrade.assess([tmp_path / "early.csv", TAPPING_KEYPOINTS], "tapping", output=tmp_path)
    assert early.measures["tap_count"] == usual.measures["tap_count"]


@pytest.mark.parametrize("bytes_left", [0, 2000])
def test_damaged_kept_keypoints_are_tracked_again(tmp_path, monkeypatch, bytes_left):
    monkeypatch.setattr(track, "track", lambda *arguments, **options: read_keypoints(TAPPING_KEYPOINTS))
    video = film(tmp_path / "a.mp4", noise(3))
    (first,) = kinegrade.assess(video, "tapping", output=tmp_path)
    (kept,) = (tmp_path / "keypoints").iterdir()
    kept.write_bytes(kept.read_bytes()[:bytes_left])
    assert kinegrade.assess(video, "tapping", output=tmp_path)[0].measures == first.measures != {}
