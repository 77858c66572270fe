"""The pages in a real browser. Every test also fails on a console error or a request for anything else."""

import re
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from conftest import HOSTILE
from playwright.sync_api import expect
from report.samples import EXAM, GRADE, figure, measured, refused

from kinegrade.core.dataset import Input
from kinegrade.core.findings import Bout
from kinegrade.core.grade import Influence
from kinegrade.core.skeleton import Skeleton
from kinegrade.report.index import write_index
from kinegrade.report.recording import write_report

# Where the picked skeleton's left side is painted, as shares of the canvas: left, right, top and bottom.
BLUE_BOX = """canvas => {
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const {data, width, height} = copy.getImageData(0, 0, canvas.width, canvas.height);
  const xs = [], ys = [];
  for (let i = 0; i < width * height; i++) {
    if (data[4 * i + 3] > 128 && data[4 * i + 2] - data[4 * i] > 100) {
      xs.push((i % width) / width);
      ys.push(Math.floor(i / width) / height);
    }
  }
  return xs.length ? [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)] : null;
}"""


@pytest.fixture
def report(visit, tmp_path):
    def open_report(*assessments, stills=(), **options):
        write_report(assessments, EXAM, None, tmp_path / "report.html", stills)
        return visit(tmp_path / "report.html", **options)

    return open_report


def now_s(page):
    return float(page.get_by_role("slider").input_value())


def test_it_plays_to_the_end_and_then_from_the_start(report):
    page = report(measured())
    page.get_by_role("slider").fill("5.8")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#clock")).to_have_text("6.00 s")
    page.get_by_label("Speed").select_option("0.1")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#clock")).to_have_text(re.compile(r"^0\.(?!00)"))
    page.get_by_role("button", name="Pause").click()
    assert 0 < now_s(page) < 3


def test_scrubbing_moves_the_picked_skeleton_and_the_cursor(report):
    walker, bystander = figure("walker"), figure("bystander", start_px=(1200, 50), travel_px=0)
    page = report(measured(walker, motions=(bystander, walker)))
    for time_s in (1.5, 4.5):
        page.get_by_role("slider").fill(str(time_s))
        x_px = 100 + 1000 * time_s / 6
        _, wrist, _, ankle = page.locator(".scene canvas").evaluate(BLUE_BOX)
        assert (wrist, ankle) == pytest.approx(((x_px + 32) / 1280, 500 / 720), abs=0.01)
        expect(page.locator(".cursor")).to_have_attribute("x1", f"{100 * time_s / 6:.0f}%")
    expect(page.locator(".tracks li")).to_contain_text(["Track walker (measured)", "Track bystander:"])


def test_a_small_walker_fills_the_close_up_and_vanishes_when_lost(report):
    walker = figure(height_px=30, travel_px=150)
    walker.positions[30:60] = np.nan
    page = report(measured(walker))
    *_, top, bottom = page.locator(".close-up canvas").evaluate(BLUE_BOX)
    assert bottom - top > 0.5
    page.get_by_role("slider").fill("1.5")
    assert page.locator(".close-up canvas").evaluate(BLUE_BOX) is None


def test_a_walker_who_comes_back_as_another_track_is_still_followed(report):
    out, back = figure("out").between(0, 2), figure("back").between(4, 6)
    bouts = (Bout("walk", "out", 0, 2, measured=True), Bout("walk", "back", 4, 6, measured=True))
    page = report(measured(out, motions=(out, back), bouts=bouts))
    page.get_by_role("slider").fill("5")
    assert page.locator(".close-up canvas").evaluate(BLUE_BOX)
    expect(page.locator(".tracks")).to_contain_text("Track back (measured)")


def test_points_that_no_bone_joins_still_show(report):
    loose = Skeleton("loose", "body", tuple(f"left_{number}" for number in range(17)), ())
    page = report(measured(replace(figure(), skeleton=loose)))
    *_, top, bottom = page.locator(".close-up canvas").evaluate(BLUE_BOX)
    assert bottom - top > 0.5


def test_the_keyboard_and_the_plots_move_the_animation(report):
    page = report(measured())
    slider = page.get_by_role("slider")
    for key, time_s in [("Home", 0), ("ArrowLeft", 0), ("ArrowRight", 1 / 30), ("Shift+ArrowRight", 31 / 30)]:
        slider.press(key)
        assert now_s(page) == pytest.approx(time_s, abs=1e-3)
    expect(slider).to_have_attribute("aria-valuetext", "1.03 seconds")
    page.locator(".axes .border").click(force=True)
    assert now_s(page) == pytest.approx(3, abs=0.03)
    slider.press("Space")
    expect(page.get_by_role("button")).to_have_text("Pause")


def test_print_and_a_browser_without_scripts_get_a_still_pose(report):
    printed, plain = report(measured()), report(measured(), java_script_enabled=False)
    printed.emulate_media(media="print")
    for page in (printed, plain):
        assert page.locator(".close-up .bone.left").bounding_box()["height"] > 50
        assert page.locator("canvas:visible, button:visible").count() == 0


def test_nothing_overflows_a_phone(report):
    two_hands = [measured(figure(side), side, recording="x" * 120) for side in ("left", "right")]
    page = report(*two_hands, viewport={"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_stills_show_and_the_policy_allows_no_host(report):
    jpeg = cv2.imencode(".jpg", np.zeros((30, 40, 3), np.uint8))[1].tobytes()
    page = report(refused(), stills=[(1.0, jpeg)])
    expect(page.locator("img")).to_have_js_property("naturalWidth", 40)
    policy = page.locator("meta[http-equiv=Content-Security-Policy]").get_attribute("content")
    sources = {word for rule in policy.split(";") for word in rule.split()[1:] if "sha256-" not in word}
    assert policy.startswith("default-src 'none'") and sources == {"'none'", "data:"}


def test_hostile_names_stay_text(report, visit, tmp_path):
    assessment = measured(figure(HOSTILE), recording=HOSTILE, source=Path("<b>.mp4"))
    page = report(assessment)
    expect(page.locator("h1")).to_have_text(HOSTILE)
    expect(page.locator(".tracks")).to_contain_text(HOSTILE)
    assert page.title().startswith(HOSTILE)
    assert page.locator(".scene canvas").evaluate(BLUE_BOX)
    write_index([assessment], EXAM, tmp_path / "index.html")
    index = visit(tmp_path / "index.html")
    expect(index.locator("tbody th")).to_have_text(HOSTILE)
    assert page.locator("img, b").count() == index.locator("img, b").count() == 0


def test_index_links_open_after_the_folder_moves(visit, tmp_path):
    names = ["a #1? 100%", "javascript:é&b", "deeper/walk"]
    rows = [replace(refused(recording=name), report=tmp_path / "out" / f"{name}.html") for name in names]
    for row in rows:
        write_report([row], EXAM, None, row.report)
    write_index(rows, EXAM, tmp_path / "out/index.html")
    page = visit((tmp_path / "out").rename(tmp_path / "moved") / "index.html")
    for name in names:
        page.get_by_role("link", name=name).click()
        expect(page.locator("h1")).to_have_text(name)
        page.go_back()


def test_influences_fit_a_phone_and_their_bars_are_to_scale(visit, tmp_path):
    influences = tuple(Influence(Input(HOSTILE, HOSTILE * 2), 1, 0, push) for push in (2.0, -1.0))
    write_report(
        [measured(grade=replace(GRADE, influences=influences))], EXAM, None, tmp_path / "report.html"
    )
    page = visit(tmp_path / "report.html", viewport={"width": 360, "height": 700})
    longer, shorter = (bar.bounding_box()["width"] for bar in page.locator(".influences rect").all())
    assert longer == pytest.approx(2 * shorter, abs=2) and longer > 30
    assert page.evaluate("document.documentElement.scrollWidth") == 360
