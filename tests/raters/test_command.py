"""The verb, the command and its report, the last in a real browser."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import HOSTILE
from playwright.sync_api import expect
from raters.made import blurred, drawn, rows_of

import kinegrade

TABLE = "recording,rater,grade\n" + "".join(
    f"{recording},{rater},{grade}\n"
    for recording, grades in {"007": "I I II", "far": "I III VI", "=1+1": "IV IV IV", "none": "9 9 9"}.items()
    for rater, grade in zip("xyz", grades.split(), strict=True)
)


@pytest.fixture
def source(tmp_path):
    (tmp_path / "ratings.csv").write_text(TABLE + "007,x,I\nfar,x,II\n")
    return tmp_path / "ratings.csv"


def run(source, *options):
    call = ["consensus", source.name, "--scale", "house-brackmann", "-o", "out/consensus.csv", *options]
    return subprocess.run(
        [sys.executable, "-m", "kinegrade", *call], cwd=source.parent, capture_output=True, text=True
    )


def report_of(table, folder, **options):
    table.to_csv(folder / "ratings.csv", index=False)
    return kinegrade.consensus(folder / "ratings.csv", "updrs", output=folder / "out.csv", **options).report


def test_the_command_writes_a_table_of_numbers_and_a_report(source):
    done = run(source, "--missing", "9", "--json")
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout).items() >= {"method": "median", "raters": 3, "no_majority": 1}.items()
    assert (
        source.parent / "out/consensus.csv"
    ).read_text() == "recording,grade\n007,1\nfar,3\n'=1+1,4\nnone,\n"
    assert (source.parent / "out/consensus.html").exists()


def test_a_wrong_table_exits_2_and_writes_nothing(source):
    done = run(source)
    assert done.returncode == 2
    assert "row 11, row 12, row 13: grade '9'" in done.stderr
    assert not (source.parent / "out").exists()


@pytest.mark.parametrize(
    ("name", "cause"), [("ratings.csv", "replace an input"), ("out.html", "end in .csv")]
)
def test_bad_outputs(source, name, cause):
    with pytest.raises(kinegrade.UsageError, match=cause):
        kinegrade.consensus(source, "house-brackmann", missing="9", output=source.with_name(name))


def test_the_library_needs_no_output(source):
    result = kinegrade.consensus(source, "house-brackmann", method="mean", missing=[9], merge=["VI=V"])
    assert result.table["grade"].tolist() == pytest.approx([4 / 3, 9.5 / 3, 4, np.nan], nan_ok=True)
    assert list(source.parent.iterdir()) == [source]


def test_the_report_shows_every_part(source, visit):
    result = kinegrade.consensus(source, "house-brackmann", missing="9", output=source.with_name("out.csv"))
    page = visit(result.report)

    def first_row(name):
        return page.get_by_role("region", name=name, exact=True).locator("tbody tr").first.locator("th, td")

    expect(page.locator("body")).to_contain_text("Nobody scored 1 recording.")
    expect(page.locator("body")).to_contain_text("No grade had a majority in 1 of 3")
    assert first_row("Each pair of raters").all_inner_texts()[:4] == ["x", "y", "3", "67%"]
    assert first_row("Test-retest").all_inner_texts()[:4] == ["x", "2", "50%", "100%"]
    assert first_row("Most worth a second look").all_inner_texts()[:4] == ["far", "0.5", "0.5", "1"]
    assert first_row("z").all_inner_texts() == ["I", "0", "1", "0", "0", "0", "0"]
    assert first_row("Raters by recordings, part 1").all_inner_texts() == ["x", "I", "I", "IV"]


def test_names_stay_text_and_the_page_fits_a_phone(tmp_path, visit):
    table = pd.MultiIndex.from_product(
        [[HOSTILE, "b"]] * 4, names=["recording", "rater", "item", "condition"]
    )
    report = report_of(table.to_frame().assign(grade=np.arange(16) % 5), tmp_path)
    page = visit(report, viewport={"width": 360, "height": 700})
    page.locator("summary").first.click()
    expect(page.locator(".matrices strong").first).to_have_text(HOSTILE)
    assert page.locator("img, script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("grid", [[[1]], [[2, 2]] * 3, [[1, np.nan], [np.nan, 2]], [[0, 4]]])
def test_the_smallest_tables_get_a_report_without_nan(tmp_path, grid):
    report = report_of(pd.DataFrame(rows_of(grid), columns=["recording", "rater", "grade"]), tmp_path)
    assert "nan" not in report.read_text().partition("<main>")[2].lower()


def test_a_crowds_report_is_small_and_says_what_it_leaves_out(tmp_path):
    table = pd.DataFrame(rows_of(drawn([blurred(1)] * 250, 400)[1]), columns=["recording", "rater", "grade"])
    page = report_of(table, tmp_path).read_text()
    assert len(page) < 400_000
    for words in ("leave out 238", "200 have a matrix", "230 of 400 recordings"):
        assert words in page


def test_of_many_items_the_least_agreed_get_a_section(tmp_path):
    rows = [
        (n, rater, f"q{item}", (n + rater * (item > 4)) % 5)
        for item in range(45)
        for n in range(5)
        for rater in (0, 1)
    ]
    page = report_of(
        pd.DataFrame(rows, columns=["recording", "rater", "item", "grade"]), tmp_path
    ).read_text()
    assert "the 40 with the lowest alpha" in page
    assert "<summary>q5<" in page
    assert "<summary>q4<" not in page
