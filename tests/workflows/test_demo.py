"""The demo, and the options that need a video, on the walk that the demo downloads."""

import shutil

import av
import numpy as np
import pytest
from workflows.command import run

import kinegrade
from kinegrade.io.keypoints import read_keypoints
from kinegrade.workflows import motions, track


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return folder / "kinegrade-demo", run("demo", cwd=folder)


@pytest.fixture
def no_tracking(monkeypatch):
    def refuse(*arguments, **options):
        raise kinegrade.Refusal("It was tracked again.", "")

    monkeypatch.setattr(track, "track", refuse)


def test_the_demo_prints_results_and_writes_reports_without_pictures(demo):
    folder, done = demo
    assert done.returncode == 0
    for text in ("Cadence", "Grade ", "walk.html", "tapping.html"):
        assert text in done.stdout
    assert "image/jpeg" not in (folder / "walk.html").read_text()


def test_the_demo_keeps_a_users_own_file(tmp_path):
    (tmp_path / "walk.mp4").write_text("a patient's walk")
    assert run("demo", "-o", tmp_path).returncode == 2
    assert (tmp_path / "walk.mp4").read_text() == "a patient's walk"


def test_a_video_is_tracked_once_whatever_its_name(demo, no_tracking, monkeypatch):
    folder, _ = demo
    renamed = shutil.copy(folder / "walk.mp4", folder / "renamed.mp4")
    (again,) = kinegrade.assess(renamed, "gait", output=folder, height_m=1.7)
    assert again.measures["cadence_steps_per_min"] == pytest.approx(97, abs=3)
    assert 0.5 < again.measures["step_length_m"] < 0.9

    monkeypatch.setattr(motions, "VERSION", 0)
    assert "tracked again" in str(kinegrade.assess(renamed, "gait", output=folder)[0].refusal)


def test_the_user_can_pick_another_person(demo, no_tracking):
    folder, _ = demo
    (jumper,) = kinegrade.assess(folder / "walk.mp4", "gait", output=folder, track="1")
    assert {bout.track for bout in jumper.bouts} <= {"1"}
    assert len(jumper.motions) > 1  # the report still shows everyone


def test_overlay_and_frames_are_made_on_request(demo, tmp_path):
    folder, _ = demo
    options = {"start_s": 2, "end_s": 5, "overlay": True, "frames": True}
    (walk,) = kinegrade.assess(folder / "walk.mp4", "gait", output=tmp_path, **options)
    assert walk.findings.motion.track.startswith("s")
    assert walk.report.read_text().count("image/jpeg") == 4
    with av.open(tmp_path / "walk.overlay.mp4") as overlay:
        frames = list(overlay.decode(video=0))
    assert len(frames) == 91
    knee_px = walk.findings.motion.between(3.99, 4.01).point("left_knee")[0] * frames[0].width / 1768
    x, y = knee_px.round().astype(int)
    around = frames[60].to_ndarray(format="rgb24")[y - 3 : y + 4, x - 3 : x + 4].astype(int)
    assert (around[..., 2] - around[..., 0]).max() > 60  # the left leg is drawn in blue


def test_track_writes_the_table_that_the_library_returns(demo, tmp_path):
    folder, _ = demo
    done = run(
        "track", folder / "walk.mp4", "--part", "body", "--start", "3", "--end", "4", "-o", tmp_path / "k.csv"
    )
    assert done.returncode == 0
    tracked = kinegrade.track(folder / "walk.mp4", "body", start_s=3, end_s=4)
    assert len(tracked) == 2
    for written, motion in zip(read_keypoints(tmp_path / "k.csv"), tracked, strict=True):
        assert written.skeleton.name == "mediapipe-pose"
        np.testing.assert_allclose(written.positions, motion.positions, atol=0.006)
