"""The evaluation report in a real browser, where a console error or a request fails the test."""

import numpy as np
import pytest
from conftest import HOSTILE
from evaluation.cohorts import tables, written

import kinegrade


@pytest.fixture(scope="module")
def evaluations(tmp_path_factory):
    folder, study = tmp_path_factory.mktemp("report"), tables()
    study["features"].loc[6, ["a", "b", "c"]] = np.nan
    study["cohort"]["simulated"] = "yes"
    study["cohort"]["side"] = ""
    names = {"r6": HOSTILE, "r7": "=1+1", "x": HOSTILE, "west": HOSTILE}
    options = written(folder, {name: table.replace(names) for name, table in study.items()})
    methods = ["ordinal-logistic", "ordinal-logistic:penalty=50"]
    return kinegrade.evaluate(**options, method=methods, folds=3, by="site", output=folder)


@pytest.fixture
def open_report(visit, evaluations):
    return lambda **options: visit(evaluations[0].report, **options)


def test_the_page_says_what_was_found(open_report, evaluations):
    page, first = open_report(), evaluations[0]
    text = page.inner_text("body")
    assert text.count("not a medical device") == text.count("marked as simulated") == 1
    assert "holds only for the training population" in text
    assert first.run.dataset.notes[0] in text
    assert "side: (blank)" not in text
    assert f"{first.metrics['mae'].value:.2f}" in page.locator("#result tbody td").first.inner_text()
    refused = page.locator("#cohort tr", has_text="Recordings refused").locator("td").all_inner_texts()
    assert refused == ["0", "0", "0", "1", "0", "1"]

    section = page.locator(".method").first
    cells = section.get_by_role("region", name="Confusion matrix").locator("tbody td").all_inner_texts()
    confusion = np.array(cells, int).reshape(5, 5)
    assert confusion.sum(axis=1).tolist() == [20, 20, 20, 19, 0]
    assert confusion.trace() / 79 == pytest.approx(first.metrics["accuracy"].value)
    assert section.locator(".spread .axes .dot").count() == 79
    for title in ("ROC curves", "Precision-recall curves", "Calibration"):
        assert section.get_by_role("img", name=title).locator("path.line").count() >= 3


def test_names_stay_text(open_report, evaluations):
    page = open_report()
    assert page.locator("#refused tbody th").inner_text() == HOSTILE
    assert page.locator("img, script").count() == 0
    assert ",'=1+1," in evaluations[0].report.with_name("predictions.csv").read_text()


def test_the_page_fits_a_phone(open_report):
    page = open_report(viewport={"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
